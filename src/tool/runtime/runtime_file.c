#include "tool/runtime/runtime_file.h"

#include "tool/common/hex.h"
#include "tool/common/tool.h"
#include "util/bounds.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";

static struct cursor from_offset(const struct runtime_file *file, size_t offset)
{
    return (struct cursor){.at = file->bytes + offset, .end = file->bytes + file->size};
}

/* In a perf map, a name reaches to the last visible character of its line. */
static struct cursor name_of(const struct piece *piece)
{
    struct cursor name = from_offset(piece->file, piece->name);
    const unsigned char *end = memchr(name.at, piece->file->is_dump ? 0 : '\n', bytes_left(&name));
    name.end = end ? end : name.at;
    while (name.end > name.at && strchr(" \t\r", name.end[-1]))
        name.end--;
    return name;
}

static bool have_one_name(const struct piece *a, const struct piece *b)
{
    struct cursor first = name_of(a);
    struct cursor second = name_of(b);
    return bytes_left(&first) == bytes_left(&second) &&
           memcmp(first.at, second.at, bytes_left(&first)) == 0;
}

/* Counts the entry in. Returns whether the other kind of file has had it already. */
static bool is_repeated(struct runtime_files *files, const struct piece *piece, bool *is_latest)
{
    uint64_t address = piece->entry.start;
    int step = piece->file->is_dump ? 1 : -1;
    int64_t lead = (int64_t)jitsym__map_get(&files->lead_of_dumps, address) + step;
    if (lead)
        require_memory(jitsym__map_set(&files->lead_of_dumps, address, lead));
    else
        jitsym__map_remove(&files->lead_of_dumps, address);
    *is_latest = !lead;
    return lead * step <= 0;
}

static void add_entry(struct runtime_files *files, struct piece piece)
{
    piece.range = piece.entry;
    if (piece.entry.start >= piece.entry.end)
        return;
    const struct piece *older = code_map_first_in(&files->code, piece.range);
    bool is_at_same_place = older && older->entry.start == piece.entry.start;
    bool is_latest;
    if (files->has_both_kinds && is_repeated(files, &piece, &is_latest)) {
        /* The jitdump knows more of it. */
        if (!(piece.file->is_dump && is_latest && is_at_same_place && piece_is_whole(older)))
            return;
        piece.is_withdrawn = older->is_withdrawn;
    } else if (older && piece.file->is_later_than_memory) {
        piece.is_withdrawn =
            older->is_withdrawn || !is_at_same_place || !have_one_name(older, &piece);
    }
    code_map_add(&files->code, piece);
}

static void say_lag(struct runtime_file *file)
{
    if (!file->has_said_lag)
        say("%s %s, so the newest code has no names: the runtime has not flushed its buffer",
            file->path, file->size ? "ends in the middle of an entry" : "is empty");
    file->has_said_lag = true;
}

/* Returns whether there were any. */
static bool skip_blanks(struct cursor *line)
{
    const unsigned char *start = line->at;
    while (bytes_left(line) && *line->at && strchr(" \t\r", *line->at))
        line->at++;
    return line->at > start;
}

static uint64_t take_map_number(struct cursor *line)
{
    if (bytes_left(line) > 2 && strncasecmp((const char *)line->at, "0x", 2) == 0)
        line->at += 2;
    uint64_t number = take_hex_number(line);
    line->overrun |= !skip_blanks(line);
    return number;
}

static void read_line(struct runtime_files *files, struct runtime_file *file, struct cursor line)
{
    size_t mark_size = strlen(byte_order_mark);
    if (bytes_left(&line) >= mark_size && memcmp(line.at, byte_order_mark, mark_size) == 0)
        line.at += mark_size;
    skip_blanks(&line);
    if (!bytes_left(&line))
        return;
    uint64_t start = take_map_number(&line);
    uint64_t size = take_map_number(&line);
    if (!line.overrun && size <= UINT32_MAX && start + size >= start) {
        add_entry(files, (struct piece){.entry = {start, start + size},
                                        .file = file,
                                        .name = line.at - file->bytes});
    } else if (!file->has_said_damage) {
        say("%s:%zu: this line is left out, as is any other that is not START SIZE NAME in UTF-8, "
            "with numbers in hex",
            file->path, file->line_count);
        file->has_said_damage = true;
    }
}

static void read_map(struct runtime_files *files, struct runtime_file *file)
{
    struct cursor rest = from_offset(file, file->read_size);
    for (const unsigned char *end; (end = memchr(rest.at, '\n', bytes_left(&rest)));) {
        file->line_count++;
        read_line(files, file, (struct cursor){.at = rest.at, .end = end});
        rest.at = end + 1;
    }
    file->read_size = rest.at - file->bytes;
}

static struct load_records records_at(const struct runtime_file *file, struct load_place place)
{
    return (struct load_records){file->bytes + place.load,
                                 place.debug ? file->bytes + place.debug : NULL,
                                 place.unwinding ? file->bytes + place.unwinding : NULL};
}

static void add_load(struct runtime_files *files, struct runtime_file *file, uint64_t offset)
{
    struct load_place place = file->waiting;
    file->waiting = (struct load_place){0};
    place.load = offset;
    struct dump_load load =
        read_load(&file->reader, (struct load_records){.load = file->bytes + offset});
    uint64_t start = load.fields.code_addr;
    place.code = load.code - file->bytes;
    if (start)
        require_memory(jitsym__map_set(&file->addresses, load.fields.code_index, start));
    add_entry(files, (struct piece){.entry = {start, start + load.fields.code_size},
                                    .file = file,
                                    .name = (const unsigned char *)load.name - file->bytes,
                                    .place = place});
}

static void add_move(struct runtime_files *files, struct runtime_file *file,
                     struct jitdump_move move)
{
    struct piece *old =
        code_map_at(&files->code, jitsym__map_get(&file->addresses, move.code_index));
    if (!old || old->file != file ||
        read_load(&file->reader, records_at(file, old->place)).fields.code_index != move.code_index)
        return;
    old->is_withdrawn = true;
    if (!move.new_code_addr) /* as `jitsym record --gdb-objects` says that code has gone */
        return;
    require_memory(jitsym__map_set(&file->addresses, move.code_index, move.new_code_addr));
    uint64_t size = old->entry.end - old->entry.start;
    add_entry(files, (struct piece){.entry = {move.new_code_addr, move.new_code_addr + size},
                                    .file = file,
                                    .name = old->name,
                                    .place = old->place});
}

/*
 * Whether a runtime shifts its lines is judged by its first loads, which may not all have come. So
 * that is done again whenever the file has doubled. False if the verdict has changed.
 */
static bool resume_dump(struct runtime_file *file)
{
    struct dump_reader *reader = &file->reader;
    if (file->size >= 2 * file->judged_size) {
        bool has_shifted_lines = reader->shifts_lines;
        begin_dump(reader, from_offset(file, 0));
        file->judged_size = file->size;
        if (file->read_size && has_shifted_lines != reader->shifts_lines)
            return false;
        if (!file->read_size)
            file->read_size = reader->rest.at - reader->start;
    }
    reader->start = file->bytes;
    reader->rest.at = file->bytes + file->read_size;
    reader->rest.end = file->bytes + file->size;
    return true;
}

static void read_dump(struct runtime_files *files, struct runtime_file *file)
{
    for (struct dump_record record; next_record(&file->reader, &record);) {
        if (record.prefix.id == JIT_CODE_DEBUG_INFO)
            file->waiting.debug = record.offset;
        else if (record.prefix.id == JIT_CODE_UNWINDING_INFO)
            file->waiting.unwinding = record.offset;
        else if (record.prefix.id == JIT_CODE_LOAD)
            add_load(files, file, record.offset);
        else if (record.prefix.id == JIT_CODE_MOVE)
            add_move(files, file, read_move(&record));
    }
    file->read_size = file->reader.rest.at - file->bytes;
    file->has_said_damage = report_dump(&file->reader, file->path, 0);
}

static size_t remembered_size(const struct runtime_file *file)
{
    return file->read_size < REMEMBERED_BYTES ? file->read_size : REMEMBERED_BYTES;
}

/* Maps the file as it is now. False if it has not merely grown. */
static bool map_anew(struct runtime_file *file)
{
    struct stat status;
    if (fstat(file->descriptor, &status) != 0 || (uint64_t)status.st_size < file->size)
        return false;
    if ((uint64_t)status.st_size > file->size) {
        void *bytes = file->size
                          ? mremap((void *)file->bytes, file->size, status.st_size, MREMAP_MAYMOVE)
                          : mmap(NULL, status.st_size, PROT_READ, MAP_SHARED, file->descriptor, 0);
        if (bytes == MAP_FAILED)
            die(EXIT_FAILURE, "cannot read %s: %s", file->path, strerror(errno));
        file->bytes = bytes;
        file->size = status.st_size;
    }
    size_t size = remembered_size(file);
    return !size || (memcmp(file->first_bytes, file->bytes, size) == 0 &&
                     memcmp(file->last_bytes, file->bytes + file->read_size - size, size) == 0);
}

/* A writer that maps its file leaves zeros after the last entry. */
static bool ends_in_mid_entry(const struct runtime_file *file)
{
    size_t left = file->size - file->read_size;
    static const struct jitdump_prefix zeros;
    return memcmp(file->bytes + file->read_size, &zeros, left < sizeof zeros ? left : sizeof zeros);
}

static bool read_file(struct runtime_files *files, struct runtime_file *file)
{
    if (!map_anew(file))
        return false;
    if (file->size < (file->is_dump ? sizeof(struct jitdump_header) : 1)) {
        say_lag(file);
        return true;
    }
    if (file->is_dump && !resume_dump(file))
        return false;
    if (!file->is_dump)
        read_map(files, file);
    else if (!file->has_said_damage)
        read_dump(files, file);
    if (!file->has_said_damage && ends_in_mid_entry(file))
        say_lag(file);
    size_t size = remembered_size(file);
    memcpy(file->first_bytes, file->bytes, size);
    memcpy(file->last_bytes, file->bytes + file->read_size - size, size);
    return true;
}

bool runtime_files_read(struct runtime_files *files)
{
    FOR_EACH (file, files)
        files->has_both_kinds |= file->is_dump != files->items->is_dump;
    FOR_EACH (file, files) {
        if (!read_file(files, file))
            return false;
    }
    return true;
}

struct dump_load runtime_file_load_of(const struct piece *piece)
{
    if (piece->file->is_dump && piece_is_whole(piece))
        return read_load(&piece->file->reader, records_at(piece->file, piece->place));

    static struct buffer text;
    struct cursor name = name_of(piece);
    size_t length = bytes_left(&name) < LIMIT_NAME_LENGTH ? bytes_left(&name) : LIMIT_NAME_LENGTH;
    text.size = 0;
    put_bytes(&text, name.at, length);
    if (piece->range.start != piece->entry.start)
        put_format(&text, "+0x%" PRIx64, piece->range.start - piece->entry.start);
    append_bytes(&text, "", 1);
    return (struct dump_load){.fields.code_size = piece->range.end - piece->range.start,
                              .name = (const char *)text.data,
                              .function_length = strnlen((const char *)text.data, length),
                              .linkage = ""};
}
