#include "guest/formats/elf/dwarf_lines.h"

/* libdw leaves a path relative where the compiler's directory entry is. NULL without memory. */
static char *full_path(const char *dir, const char *path)
{
    struct buffer joined = {0};
    size_t dir_length = dir ? strlen(dir) : 0;
    bool has_dir = dir_length && strncmp(path, dir, dir_length) == 0 && path[dir_length] == '/';
    if (*path != '/' && dir_length && !has_dir) {
        put_text(&joined, dir);
        put_u8(&joined, '/');
    }
    put_string(&joined, path);
    if (joined.failed)
        buffer_free(&joined);
    return (char *)joined.data;
}

bool jitsym__dwarf_lines_read_files(struct decoder *decoder, Dwarf_Die *unit)
{
    size_t count;
    if (dwarf_getsrcfiles(unit, &decoder->files, &count) != 0)
        return false;
    for (size_t i = 0; i < count; i++)
        vector_push(&decoder->unit->paths, NULL);
    return true;
}

static const char *own_path(const struct decoder *decoder, size_t file)
{
    string_vector *paths = &decoder->unit->paths;
    if (file >= paths->count)
        return NULL;
    char **path = &paths->items[file];
    const char *name = *path ? NULL : dwarf_filesrc(decoder->files, file, NULL, NULL);
    if (name) {
        *path = full_path(decoder->compile_dir, name);
        paths->failed |= !*path;
    }
    return *path;
}

/* DWARF 5 lists the unit's own file as number 0, and compilers list it once more. */
const char *jitsym__dwarf_lines_path(const struct decoder *decoder, size_t file)
{
    const char *path = own_path(decoder, file);
    const char *first = own_path(decoder, 0);
    return path && first && strcmp(path, first) == 0 ? first : path;
}

static bool read_row(const struct decoder *decoder, Dwarf_Line *line, struct guest_line *row)
{
    int number;
    unsigned discriminator;
    if (dwarf_lineaddr(line, &row->address) || dwarf_lineno(line, &number) ||
        dwarf_lineendsequence(line, &row->ends_sequence) ||
        dwarf_linebeginstatement(line, &row->statement) ||
        dwarf_lineprologueend(line, &row->ends_prologue) ||
        dwarf_linediscriminator(line, &discriminator))
        return false;
    row->address = without_mode_bit(decoder->module, row->address);
    row->has_discriminator = discriminator;
    Dwarf_Files *files;
    size_t file;
    if (!row->ends_sequence && dwarf_line_file(line, &files, &file) == 0) {
        row->file = jitsym__dwarf_lines_path(decoder, file);
        row->line = row->file ? number : 0;
    }
    return true;
}

bool jitsym__dwarf_lines_read_rows(const struct decoder *decoder, Dwarf_Die *unit)
{
    Dwarf_Lines *lines;
    size_t count;
    if (dwarf_getsrclines(unit, &lines, &count) != 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        struct guest_line row = {0};
        if (!read_row(decoder, dwarf_onesrcline(lines, i), &row))
            return false;
        if (!jitsym__discarded_has_row(&decoder->functions, &row))
            vector_push(&decoder->unit->lines, row);
    }
    return true;
}
