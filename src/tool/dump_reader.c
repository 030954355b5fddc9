#include "tool/dump_reader.h"

#include "tool/tool.h"
#include "util/sorted.h"

#include <inttypes.h>

enum {
    /* V8 marks its header so, and adds this to line addresses, as perf once needed. */
    V8_LINE_OFFSET = 0x40
};
static const uint32_t v8_mark = 0xdeadbeef;

void begin_dump(struct dump_reader *reader, struct cursor contents)
{
    *reader = (struct dump_reader){.start = contents.at, .rest = contents};
    struct jitdump_header *header = &reader->header;
    header->magic = take_u32(&contents);
    contents.swapped = reader->rest.swapped = header->magic == __builtin_bswap32(JITDUMP_MAGIC);
    header->version = take_u32(&contents);
    header->total_size = take_u32(&contents);
    header->elf_mach = take_u32(&contents);
    header->pad = take_u32(&contents);
    header->pid = take_u32(&contents);
    header->timestamp = take_u64(&contents);
    header->flags = take_u64(&contents);

    if (header->magic != JITDUMP_MAGIC && !contents.swapped && bytes_left(&reader->rest) >= 4)
        reader->damage = "bad header: not a jitdump, by its magic number";
    else if (contents.overrun)
        reader->damage = "bad header: the file is too short for one";
    else if (header->version != JITDUMP_VERSION)
        reader->damage = "bad header: its version is not 1";
    else if (header->total_size < sizeof *header || !take_bytes(&reader->rest, header->total_size))
        reader->damage = "bad header: its size is impossible";
}

static struct jitdump_prefix take_prefix(struct cursor *cursor)
{
    struct jitdump_prefix prefix;
    prefix.id = take_u32(cursor);
    prefix.total_size = take_u32(cursor);
    prefix.timestamp = take_u64(cursor);
    return prefix;
}

static void take_load(struct cursor *body, struct dump_load *load)
{
    load->fields.pid = take_u32(body);
    load->fields.tid = take_u32(body);
    load->fields.vma = take_u64(body);
    load->fields.code_addr = take_u64(body);
    load->fields.code_size = take_u64(body);
    load->fields.code_index = take_u64(body);
    load->name = take_string(body);
    load->code = take_bytes(body, load->fields.code_size);
}

static bool holds_its_fields(const struct dump_record *record)
{
    struct cursor body = record->body;
    struct dump_load load;
    switch (record->prefix.id) {
    case JIT_CODE_LOAD:
        take_load(&body, &load);
        return !body.overrun;
    case JIT_CODE_MOVE:
        return bytes_left(&body) >= sizeof(struct jitdump_move);
    case JIT_CODE_DEBUG_INFO:
        return bytes_left(&body) >= sizeof(struct jitdump_debug);
    case JIT_CODE_UNWINDING_INFO:
        return bytes_left(&body) >= sizeof(struct jitdump_unwinding);
    default:
        return true;
    }
}

static bool only_zeros(struct cursor cursor)
{
    while (cursor.at < cursor.end && !*cursor.at)
        cursor.at++;
    return cursor.at == cursor.end;
}

bool next_record(struct dump_reader *reader, struct dump_record *record)
{
    if (reader->damage)
        return false;
    struct cursor cursor = reader->rest;
    record->start = cursor.at;
    record->offset = cursor.at - reader->start;
    record->prefix = take_prefix(&cursor);
    uint32_t size = record->prefix.total_size;
    if (cursor.overrun || (!size && only_zeros(reader->rest)))
        return false;

    if (size >= sizeof record->prefix && size <= JITDUMP_LARGEST_RECORD) {
        record->body = take_part(&cursor, size - sizeof record->prefix);
        if (cursor.overrun)
            return false;
        if (holds_its_fields(record)) {
            reader->rest = cursor;
            if (record->prefix.id == JIT_CODE_DEBUG_INFO)
                reader->debug = record->start;
            if (record->prefix.id == JIT_CODE_UNWINDING_INFO)
                reader->unwinding = record->start;
            return true;
        }
    }
    reader->damage = "impossible record size";
    reader->damage_offset = record->offset;
    return false;
}

struct load_records claim_load(struct dump_reader *reader, const struct dump_record *record)
{
    struct load_records records = {record->start, reader->debug, reader->unwinding};
    reader->debug = reader->unwinding = NULL;
    return records;
}

static struct cursor body_at(const struct dump_reader *reader, const unsigned char *record)
{
    struct cursor cursor = {record, reader->rest.end, reader->rest.swapped, false};
    uint32_t size = take_prefix(&cursor).total_size;
    return take_part(&cursor, size - sizeof(struct jitdump_prefix));
}

struct dump_line take_line(struct cursor *lines)
{
    struct dump_line line;
    line.address = take_u64(lines);
    line.line = take_u32(lines);
    take_u32(lines); /* the discriminator */
    line.file = take_string(lines);
    return line;
}

static void read_tail(struct cursor rest, struct dump_load *load)
{
    struct jitdump_tail tail;
    tail.magic = take_u32(&rest);
    tail.version = take_u16(&rest);
    tail.flags = take_u16(&rest);
    tail.guest_pc = take_u64(&rest);
    tail.guest_offset = take_u32(&rest);
    tail.identity = take_u32(&rest);
    tail.call_count = take_u32(&rest);
    tail.step_count = take_u32(&rest);
    const char *linkage = take_string(&rest);
    if (!rest.overrun && tail.magic == TAIL_MAGIC && tail.version == TAIL_VERSION) {
        load->tail = tail;
        load->linkage = linkage;
        load->calls = rest;
    }
}

static void read_debug(const struct dump_reader *reader, struct cursor body, struct dump_load *load)
{
    uint64_t start = load->fields.code_addr;
    take_u64(&body); /* code_addr, which perf ignores too */
    uint64_t count = take_u64(&body);
    struct cursor lines = body;
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
    for (uint64_t i = 0; i < count && !body.overrun; i++) {
        uint64_t offset = take_line(&body).address - start;
        lowest = offset < lowest ? offset : lowest;
        highest = offset > highest ? offset : highest;
    }
    uint64_t shift = reader->header.pad == v8_mark && lowest >= V8_LINE_OFFSET ? V8_LINE_OFFSET : 0;
    load->has_bad_lines = body.overrun || highest > load->fields.code_size + V8_LINE_OFFSET;
    if (!load->has_bad_lines) {
        load->lines = lines;
        load->line_count = count;
        load->line_base = start + shift;
    }
    read_tail(body, load);
}

/* Other writers name the later blocks of a function `fn+0x18` too. */
static void split_name(struct dump_load *load)
{
    load->function_length = strlen(load->name);
    if (load->tail.magic && !(load->tail.flags & TAIL_CONTINUES))
        return;
    const char *plus = strrchr(load->name, '+');
    if (!plus || plus == load->name || strncmp(plus, "+0x", 3) != 0 || !plus[3] ||
        plus[3 + strspn(plus + 3, "0123456789abcdef")])
        return;
    load->function_length = plus - load->name;
    load->tail.guest_offset = strtoull(plus + 3, NULL, 16);
}

struct dump_load read_load(const struct dump_reader *reader, struct load_records records)
{
    struct cursor body = body_at(reader, records.load);
    const struct cursor empty = take_part(&body, 0);
    struct dump_load load = {.lines = empty, .linkage = "", .calls = empty, .eh_frame = empty};
    take_load(&body, &load);
    load.code = body.end - load.fields.code_size; /* as perf finds it */
    if (records.debug)
        read_debug(reader, body_at(reader, records.debug), &load);
    if (records.unwinding) {
        body = body_at(reader, records.unwinding);
        uint64_t size = take_u64(&body);
        uint64_t table_size = take_u64(&body);
        take_u64(&body);
        load.eh_frame = take_part(&body, size - table_size);
    }
    split_name(&load);
    return load;
}

struct jitdump_move read_move(const struct dump_record *record)
{
    struct cursor body = record->body;
    struct jitdump_move move;
    move.pid = take_u32(&body);
    move.tid = take_u32(&body);
    move.vma = take_u64(&body);
    move.old_code_addr = take_u64(&body);
    move.new_code_addr = take_u64(&body);
    move.code_size = take_u64(&body);
    move.code_index = take_u64(&body);
    return move;
}

int compare_functions(struct function_key a, struct function_key b)
{
    int order = memcmp(a.name, b.name, a.length < b.length ? a.length : b.length);
    if (!order)
        order = compare_u64(a.length, b.length);
    return order ? order : compare_u64(a.identity, b.identity);
}

bool report_dump(const struct dump_reader *reader, const char *path, size_t bad_line_blocks)
{
    if (bad_line_blocks)
        say("%s: warning: bad line entries cost %zu block%s the lines", path, bad_line_blocks,
            bad_line_blocks == 1 ? "" : "s");
    if (reader->damage)
        say("%s: damaged at offset %" PRIu64 " (0x%" PRIx64 "): %s%s", path, reader->damage_offset,
            reader->damage_offset, reader->damage,
            reader->damage_offset ? "; all before it is used" : "");
    return reader->damage;
}
