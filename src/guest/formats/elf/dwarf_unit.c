#include "guest/formats/elf/dwarf_unit.h"

#include "util/bounds.h"

#include <errno.h>
#include <stdlib.h>

enum {
    DEEPEST_DIE = 512,
    NO_CALL = -1
};

struct decoder {
    const struct module *module;
    struct unit *unit;
    Dwarf_Files *files;
    const char *compile_dir;
    struct source_functions *functions;
    struct dwarf_loss *loss;
    bool is_split;
};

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

static const char *file_path(const struct decoder *decoder, size_t file)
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

static bool read_lines(const struct decoder *decoder, Dwarf_Die *die)
{
    Dwarf_Lines *lines;
    size_t count;
    if (dwarf_getsrclines(die, &lines, &count) != 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        struct guest_line row = {0};
        Dwarf_Files *files;
        size_t file;
        int number;
        bool ends;
        if (dwarf_lineaddr(line, &row.address) || dwarf_lineno(line, &number) ||
            dwarf_lineendsequence(line, &ends) || dwarf_linebeginstatement(line, &row.statement))
            return false;
        if (!ends && dwarf_line_file(line, &files, &file) == 0) {
            row.file = file_path(decoder, file);
            row.line = row.file ? number : 0;
        }
        if (!jitsym__discarded_has_row(decoder->functions, &row, ends))
            vector_push(&decoder->unit->lines, row);
    }
    return true;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name, Dwarf_Word otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? value : otherwise;
}

static const char *name_attribute(const struct decoder *decoder, Dwarf_Die *die, unsigned attribute)
{
    const char *name = text_attribute(die, attribute);
    if (!name && dwarf_hasattr_integrate(die, attribute))
        note_libdw_loss(decoder->loss, "the name of an inlined function cannot be read");
    if (!name || !*name || strlen(name) > LIMIT_NAME_LENGTH)
        return NULL;
    if (!decoder->is_split)
        return name;
    /* libdw maps a .dwo file, which a rebuild would pull from under us. */
    string_vector *owned = &decoder->unit->names;
    char *copy = vector_reserve(owned, 1) ? strdup(name) : NULL;
    owned->failed |= !copy;
    if (copy)
        vector_push(owned, copy);
    return copy;
}

static struct inlined_call named_call(const struct decoder *decoder, Dwarf_Die *die)
{
    const char *linkage = name_attribute(decoder, die, DW_AT_linkage_name);
    if (!linkage)
        linkage = name_attribute(decoder, die, DW_AT_MIPS_linkage_name);
    struct inlined_call call = {.short_name = name_attribute(decoder, die, DW_AT_name), .depth = 1};
    call.name.symbol = linkage && is_mangled(linkage) ? linkage : call.short_name;
    return call;
}

/* Returns the call's index, or NO_CALL if it is left out. Its entry is that of its first range. */
static ptrdiff_t add_call(const struct decoder *decoder, Dwarf_Die *die, ptrdiff_t caller)
{
    struct unit *unit = decoder->unit;
    ptrdiff_t index = unit->calls.count;
    struct inlined_call call = named_call(decoder, die);
    if (caller != NO_CALL) {
        call.caller = index - caller;
        call.depth += unit->calls.items[caller].depth;
    }
    if (!call.name.symbol || call.depth > LIMIT_INLINE_DEPTH || !vector_reserve(&unit->calls, 1))
        return NO_CALL;

    struct inlined_range range = {.call = index};
    bool has_code = false;
    Dwarf_Addr base;
    ptrdiff_t at = 0;
    while ((at = dwarf_ranges(die, at, &base, &range.start, &range.end)) > 0) {
        if (range.start >= range.end)
            continue;
        if (!has_code)
            call.entry = range.start;
        has_code = true;
        vector_push(&unit->ranges, range);
    }
    if (at < 0)
        note_libdw_loss(decoder->loss, "the addresses of an inlined call cannot be read");
    if (!has_code)
        return NO_CALL;
    call.call_file = file_path(decoder, number_attribute(die, DW_AT_call_file, SIZE_MAX));
    call.call_line = number_attribute(die, DW_AT_call_line, 0);
    vector_push(&unit->calls, call);
    return index;
}

/* Returns whether the linker kept it. */
static bool add_function(const struct decoder *decoder, Dwarf_Die *die)
{
    struct source_function function = {0};
    Dwarf_Addr base;
    if (dwarf_ranges(die, 0, &base, &function.start, &function.end) <= 0)
        return true;
    function.is_live =
        jitsym__discarded_is_live_range(decoder->module, function.start, function.end);
    Dwarf_Attribute attribute;
    Dwarf_Word file = SIZE_MAX;
    dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &file);
    function.file = file_path(decoder, file);
    dwarf_decl_line(die, &function.line);
    jitsym__discarded_add_function(decoder->functions, function);
    return function.is_live;
}

/* Whether the children can hold code. *caller becomes the inlined call that they are in. */
static bool enter(const struct decoder *decoder, Dwarf_Die *die, ptrdiff_t *caller)
{
    switch (dwarf_tag(die)) {
    case DW_TAG_inlined_subroutine:
        *caller = add_call(decoder, die, *caller);
        return *caller != NO_CALL;
    case DW_TAG_subprogram:
        *caller = NO_CALL;
        return !dwarf_hasattr(die, DW_AT_declaration) && add_function(decoder, die);
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        return true;
    default:
        return false;
    }
}

/* Takes the result of dwarf_child() or dwarf_siblingof(). */
static bool is_found(const struct decoder *decoder, int status)
{
    if (status < 0)
        note_libdw_loss(decoder->loss, "the entries of a compilation unit cannot be read");
    return status == 0;
}

/* Without recursion: the depth is the guest's to choose. */
static void read_calls(const struct decoder *decoder, Dwarf_Die *unit_die)
{
    struct level {
        Dwarf_Die die;
        ptrdiff_t caller;
    } levels[DEEPEST_DIE];
    levels[0].caller = NO_CALL;
    if (!is_found(decoder, dwarf_child(unit_die, &levels[0].die)))
        return;

    for (size_t depth = 0;;) {
        ptrdiff_t caller = levels[depth].caller;
        if (enter(decoder, &levels[depth].die, &caller) && depth + 1 < DEEPEST_DIE &&
            is_found(decoder, dwarf_child(&levels[depth].die, &levels[depth + 1].die))) {
            levels[++depth].caller = caller;
            continue;
        }
        while (!is_found(decoder, dwarf_siblingof(&levels[depth].die, &levels[depth].die))) {
            if (depth-- == 0)
                return;
        }
    }
}

/* A skeleton has the lines. Its functions are in a .dwo file, if libdw finds that. */
static Dwarf_Die find_functions(struct decoder *decoder, Dwarf_Die *die)
{
    Dwarf_Die split = {0};
    uint8_t type = DW_UT_compile;
    dwarf_cu_info(die->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    decoder->is_split = type == DW_UT_skeleton && split.addr;
    if (type == DW_UT_skeleton && !split.addr && !decoder->loss->what) {
        const char *name = text_attribute(die, DW_AT_dwo_name);
        *decoder->loss = (struct dwarf_loss){"a .dwo file is missing, or from another build",
                                             name ? name : text_attribute(die, DW_AT_GNU_dwo_name)};
    }
    return decoder->is_split ? split : *die;
}

int jitsym__dwarf_unit_decode(Dwarf_Die *die, const struct module *module, struct unit *unit,
                              struct dwarf_loss *loss)
{
    static const char bad_lines[] = "a line table cannot be read";
    if (!dwarf_hasattr(die, DW_AT_stmt_list))
        return 0;
    struct source_functions functions = {0};
    struct decoder decoder = {.module = module,
                              .unit = unit,
                              .compile_dir = text_attribute(die, DW_AT_comp_dir),
                              .functions = &functions,
                              .loss = loss};
    size_t file_count;
    if (dwarf_getsrcfiles(die, &decoder.files, &file_count) != 0) {
        note_libdw_loss(loss, bad_lines);
        return 0;
    }
    for (size_t i = 0; i < file_count; i++)
        vector_push(&unit->paths, NULL);
    Dwarf_Die parent = find_functions(&decoder, die);
    read_calls(&decoder, &parent);

    int error = jitsym__discarded_finish_functions(&functions);
    if (!error && !read_lines(&decoder, die)) {
        note_libdw_loss(loss, bad_lines);
        unit->lines.count = 0;
    }
    vector_free(&functions);
    return error ? error : jitsym__unit_finish(unit);
}
