#include "perf/records.h"

#include "elf/cfi.h"
#include "perf/jitdump_format.h"

enum {
    RECORD_ALIGNMENT = 8
};

struct load {
    const struct block *block;
    struct stretch stretch;
    uint64_t address;
    uint32_t size;
    const struct record_stamp *stamp;
};

static size_t begin_record(struct buffer *out, uint32_t id, const struct load *load)
{
    const struct jitdump_prefix prefix = {.id = id, .timestamp = load->stamp->timestamp};
    size_t record = out->size;
    put_bytes(out, &prefix, sizeof prefix);
    return record;
}

static void end_record(struct buffer *out, size_t record)
{
    patch_u32(out, record + offsetof(struct jitdump_prefix, total_size), out->size - record);
}

static void pad_record(struct buffer *out, size_t record)
{
    put_zeros(out, align_up(out->size - record, RECORD_ALIGNMENT) - (out->size - record));
}

static void put_line(struct buffer *out, uint64_t address, uint32_t line, const char *file)
{
    const struct jitdump_line entry = {.code_addr = address, .line = line};
    put_bytes(out, &entry, sizeof entry);
    put_string(out, file);
}

/* Returns the number of entries. */
static uint64_t put_lines(struct buffer *out, const struct load *load)
{
    const struct row *previous = NULL;
    const char *file = "";
    uint64_t count = 0;
    for (size_t i = 0; i < load->stretch.row_count; i++) {
        const struct row *row = &load->stretch.rows[i];
        if (previous && previous->line == row->line && previous->file == row->file)
            continue;
        if (row->line)
            file = block_string(load->block, row->file);
        put_line(out, load->block->start + row->offset, row->line, file);
        previous = row;
        count++;
    }
    /* perf ends the line table at the last entry, which would lose the last line. */
    if (previous)
        put_line(out, load->address + load->size, previous->line, file);
    return count + (previous != NULL);
}

static void put_call(struct buffer *out, const struct load *load, const struct scope *scope)
{
    uint32_t origin = load->stretch.scope->start;
    const struct jitdump_call call = {scope->start - origin, scope->end - origin, scope->depth,
                                      scope->call_line};
    put_bytes(out, &call, sizeof call);
    put_string(out, block_string(load->block, scope->name));
    put_string(out, block_string(load->block, scope->linkage));
    put_string(out, block_string(load->block, scope->call_file));
}

static void put_tail(struct buffer *out, const struct load *load)
{
    const struct stretch *stretch = &load->stretch;
    struct jitdump_tail tail = {
        .magic = TAIL_MAGIC,
        .version = TAIL_VERSION,
        .flags = (stretch->scope->flags & SCOPE_CONTINUES ? TAIL_CONTINUES : 0) |
                 (load->stamp->repeats ? TAIL_REPEATS : 0),
        .guest_offset = stretch->scope->guest_offset,
        .identity = stretch->scope->identity,
        .call_count = stretch->inline_count,
    };
    for (size_t i = 0; i < stretch->insn_count && !(tail.flags & TAIL_HAS_GUEST_PC); i++) {
        if (!(stretch->insns[i].flags & JITSYM_INSN_NO_PC)) {
            tail.flags |= TAIL_HAS_GUEST_PC;
            tail.guest_pc = stretch->insns[i].guest_pc;
        }
    }
    put_bytes(out, &tail, sizeof tail);
    put_string(out, block_string(load->block, stretch->scope->linkage));
    for (size_t i = 1; i <= stretch->inline_count; i++)
        put_call(out, load, &stretch->scope[i]);
}

/* Without a tail, readers take a name such as `fn+0x18` for a part of `fn`. */
static bool needs_tail(const struct load *load)
{
    return load->block->insn_count || load->stamp->repeats || strchr(block_name(load->block), '+');
}

static void put_debug_record(struct buffer *out, const struct load *load)
{
    size_t record = begin_record(out, JIT_CODE_DEBUG_INFO, load);
    struct jitdump_debug debug = {.code_addr = load->address};
    size_t debug_offset = out->size;
    put_bytes(out, &debug, sizeof debug);
    debug.nr_entry = put_lines(out, load);
    patch_bytes(out, debug_offset, &debug, sizeof debug);
    if (needs_tail(load))
        put_tail(out, load);
    pad_record(out, record);
    end_record(out, record);
}

/*
 * perf puts the tables right after the code. A mapped_size of 0 stops it from claiming that memory,
 * which holds the next block.
 */
static void put_unwinding_record(struct buffer *out, const struct load *load)
{
    size_t record = begin_record(out, JIT_CODE_UNWINDING_INFO, load);
    struct jitdump_unwinding unwinding = {0};
    size_t unwinding_offset = out->size;
    put_bytes(out, &unwinding, sizeof unwinding);

    const struct frame_range range = {block_frame(load->block), load->stretch.scope->start,
                                      load->size, load->address};
    size_t tables = out->size;
    unwinding.eh_frame_hdr_size =
        jitsym__put_eh_frame(out, load->address + align_up(load->size, 8), &range, 1);
    unwinding.unwinding_size = out->size - tables;
    patch_bytes(out, unwinding_offset, &unwinding, sizeof unwinding);
    pad_record(out, record);
    end_record(out, record);
    if (!unwinding.unwinding_size)
        out->size = record; /* a host without frames */
}

/* No padding: perf finds the code by counting back from the record's end. */
static void put_load_record(struct buffer *out, const struct load *load, const unsigned char *code,
                            struct record_stamp *stamp)
{
    size_t record = begin_record(out, JIT_CODE_LOAD, load);
    const struct jitdump_load fields = {
        .pid = stamp->pid,
        .tid = stamp->tid,
        .vma = load->address,
        .code_addr = load->address,
        .code_size = load->size,
        .code_index = stamp->next_index++,
    };
    put_bytes(out, &fields, sizeof fields);
    jitsym__put_scope_name(out, load->block, load->stretch.scope);
    put_u8(out, 0);
    put_bytes(out, code + load->stretch.scope->start, load->size);
    end_record(out, record);
}

void jitsym__put_records(struct buffer *out, const struct block *block, const unsigned char *code,
                         struct record_stamp *stamp)
{
    struct load load = {.block = block, .stamp = stamp};
    while (jitsym__next_stretch(block, &load.stretch)) {
        load.address = block->start + load.stretch.scope->start;
        load.size = load.stretch.scope->end - load.stretch.scope->start;
        if (load.stretch.row_count || needs_tail(&load))
            put_debug_record(out, &load);
        put_unwinding_record(out, &load);
        put_load_record(out, &load, code, stamp);
    }
}
