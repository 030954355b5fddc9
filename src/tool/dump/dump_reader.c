#include "tool/dump/dump_reader.h"

#include "tool/common/tool.h"
#include "util/sorted.h"

#include <inttypes.h>

enum {
    LINE_SHIFT = 0x40, /* V8 and LLVM add this to line addresses, as perf once needed */
    /* Erlang's first entry lies before the code. One that is further off is garbage. */
    FURTHEST_EARLY_LINE = 0x10000,
    LOADS_TO_JUDGE_BY = 256
};
static const uint32_t v8_mark = 0xdeadbeef;

static bool finds_lines_shifted(struct dump_reader reader);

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
    reader->shifts_lines = header->pad == v8_mark || finds_lines_shifted(*reader);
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
    if (tail.magic != TAIL_MAGIC || !tail.version || tail.version > TAIL_VERSION)
        return;
    struct dump_load read = *load;
    if (tail.version > 1)
        read.instructions = take_part(&rest, take_u32(&rest));
    if (tail.flags & TAIL_HAS_TEXTS)
        read.texts = take_part(&rest, take_u32(&rest));
    if (tail.flags & TAIL_HAS_MODULE) {
        read.module.id = take_u64(&rest);
        read.module.bias = take_u64(&rest);
        read.module.function_offset = take_u32(&rest);
        read.module_name = take_string(&rest);
    }
    read.tail = tail;
    read.linkage = take_string(&rest);
    read.calls = rest;
    if (!rest.overrun)
        *load = read;
}

bool take_instruction(struct dump_load *load, struct jitsym_insn *insn)
{
    uint64_t step = take_leb128(&load->instructions, false);
    insn->flags = step & 1 ? JITSYM_INSN_NO_PC : 0;
    insn->guest_pc += insn->flags ? 0 : take_leb128(&load->instructions, true);
    if (load->instructions.overrun || step >> 1 > load->fields.code_size - insn->host_offset)
        return false;
    insn->host_offset += step >> 1;
    return true;
}

const char *take_instruction_text(struct dump_load *load, struct jitsym_insn *insn)
{
    if (!bytes_left(&load->texts))
        return "";
    insn->flags |= take_u8(&load->texts) & JITSYM_INSN_CONTINUES;
    return take_string(&load->texts);
}

bool is_flush_record(const struct dump_record *record)
{
    struct cursor body = record->body;
    take_u64(&body);
    if (record->prefix.id != JIT_CODE_DEBUG_INFO || take_u64(&body) != 1)
        return false;
    take_line(&body);
    return take_u32(&body) == TAIL_MAGIC && take_u16(&body) == TAIL_VERSION &&
           take_u16(&body) & TAIL_FLUSH;
}

bool read_source_part(const struct dump_record *record, struct source_part *part)
{
    struct cursor body = record->body;
    take_u64(&body);
    if (record->prefix.id != JIT_CODE_DEBUG_INFO || take_u64(&body) != 1)
        return false;
    part->name = take_line(&body).file;
    if (take_u32(&body) != SOURCE_MAGIC)
        return false;
    part->offset = take_u32(&body);
    part->text = take_part(&body, take_u32(&body));
    return !body.overrun;
}

/* The offsets of a load's line entries. Without any, `lowest` is above `highest`. */
struct line_span {
    int64_t lowest, highest;
};

static struct line_span take_lines(struct cursor *lines, uint64_t count, uint64_t code_address)
{
    struct line_span span = {INT64_MAX, INT64_MIN};
    for (uint64_t i = 0; i < count && !lines->overrun; i++) {
        int64_t offset = (int64_t)(take_line(lines).address - code_address);
        span.lowest = offset < span.lowest ? offset : span.lowest;
        span.highest = offset > span.highest ? offset : span.highest;
    }
    return span;
}

/* Nothing in LLVM's header tells. A writer that shifts nothing closes lines at the code's end. */
static bool finds_lines_shifted(struct dump_reader reader)
{
    size_t loads = 0;
    size_t beginning_at_shift = 0;
    size_t closed = 0;
    struct dump_record record;
    while (loads < LOADS_TO_JUDGE_BY && next_record(&reader, &record)) {
        if (record.prefix.id != JIT_CODE_LOAD || !reader.debug)
            continue;
        struct dump_load load = read_load(&reader, claim_load(&reader, &record));
        struct line_span span = take_lines(&load.lines, load.line_count, load.fields.code_addr);
        if (load.tail.magic || span.lowest < LINE_SHIFT)
            return false;
        loads += load.line_count != 0;
        beginning_at_shift += span.lowest == LINE_SHIFT;
        closed += span.highest == (int64_t)load.fields.code_size;
    }
    return closed < loads && 2 * beginning_at_shift > loads;
}

static void read_debug(const struct dump_reader *reader, struct cursor body, struct dump_load *load)
{
    uint64_t start = load->fields.code_addr;
    take_u64(&body); /* code_addr, which perf ignores too */
    uint64_t count = take_u64(&body);
    struct cursor lines = body;
    struct line_span span = take_lines(&body, count, start);
    load->has_bad_lines = body.overrun || span.lowest < -FURTHEST_EARLY_LINE ||
                          span.highest > (int64_t)load->fields.code_size + LINE_SHIFT;
    read_tail(body, load);
    /* Our lines end with a closing entry, so a lone one only keeps the record from being empty. */
    if (load->has_bad_lines || (load->tail.magic && count == 1))
        return;
    load->lines = lines;
    load->line_count = count;
    load->line_base = start + (reader->shifts_lines && span.lowest >= LINE_SHIFT ? LINE_SHIFT : 0);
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
    struct dump_load load = {.lines = empty,
                             .instructions = empty,
                             .texts = empty,
                             .linkage = "",
                             .calls = empty,
                             .eh_frame = empty};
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
        say("%s: warning: %zu block%s no source lines, because the runtime wrote lines that are "
            "cut short or lie outside the code",
            path, bad_line_blocks, bad_line_blocks == 1 ? " has" : "s have");
    if (reader->damage)
        say("%s: damaged at offset %" PRIu64 " (0x%" PRIx64 "): %s%s", path, reader->damage_offset,
            reader->damage_offset, reader->damage,
            reader->damage_offset ? "; all before it is used" : "");
    return reader->damage;
}
