#include "perf/jitdump/dump_records.h"

#include "elf/cfi.h"
#include "elf/encoding.h"
#include "perf/jitdump/jitdump_format.h"
#include "util/host.h"

enum {
    RECORD_ALIGNMENT = 8
};

struct load {
    const struct block *block;
    struct stretch stretch;
    uint64_t address;
    uint32_t size;
    struct record_options options;
    struct record_stamp stamp;
};

/* Leaves room for the prefix and the fixed fields, which end_record() fills in. */
static inline size_t begin_record(struct buffer *out, size_t fields_size)
{
    size_t record = out->size;
    if (buffer_reserve(out, sizeof(struct jitdump_prefix) + fields_size))
        out->size += sizeof(struct jitdump_prefix) + fields_size;
    return record;
}

static inline void end_record(struct buffer *out, size_t record, uint32_t id,
                              const struct record_stamp *stamp, const void *fields,
                              size_t fields_size)
{
    const struct jitdump_prefix prefix = {id, out->size - record, stamp->timestamp};
    if (!out->failed)
        store_bytes(store_bytes(out->data + record, &prefix, sizeof prefix), fields, fields_size);
}

struct text {
    const char *start;
    size_t size; /* with the terminator */
};

static inline void put_line(struct buffer *out, uint64_t address, uint32_t line, struct text file)
{
    size_t size = sizeof(struct jitdump_line) + file.size;
    unsigned char *at = buffer_room(out, size);
    if (!at)
        return;
    out->size += size;
    at = store_u32(store_u32(store_u64(at, address), line), 0); /* with no discriminator */
    memcpy(at, file.start, file.size);
}

/* Returns the number of entries. */
static uint64_t put_lines(struct buffer *out, const struct load *load)
{
    const struct row *row = load->stretch.rows;
    const struct row *end = row + load->stretch.row_count;
    const uint64_t start = load->block->start;
    struct text file = {"", 1};
    uint64_t count = 0;
    for (const struct row *first = row; row < end; row++) {
        if (row == first || row->file != row[-1].file) {
            /* A row without a line repeats the file before it. */
            if (row->line)
                file = (struct text){block_file(load->block, row->file),
                                     block_file_size(load->block, row->file)};
        } else if (row->line == row[-1].line) {
            continue;
        }
        put_line(out, start + row->offset, row->line, file);
        count++;
    }
    /* perf ends the line table at the last entry, which would lose the last line. */
    if (count)
        put_line(out, load->address + load->size, end[-1].line, file);
    return count + !!count;
}

static inline void put_linkage(struct buffer *out, const struct block *block,
                               const struct scope_detail *detail)
{
    if (detail->linkage)
        put_text(out, block_string(block, detail->linkage));
    put_u8(out, 0);
}

static void put_call(struct buffer *out, const struct load *load, size_t index)
{
    const struct block *block = load->block;
    const struct scope *scope = &load->stretch.scope[index];
    const struct scope_detail *detail = &load->stretch.detail[index];
    uint32_t origin = load->stretch.scope->start;
    const struct jitdump_call call = {scope->start - origin, scope->end - origin, scope->depth,
                                      detail->call_line};
    put_bytes(out, &call, sizeof call);
    put_string(out, block_string(block, scope->name));
    put_linkage(out, block, detail);
    put_bytes(out, block_file(block, detail->call_file), block_file_size(block, detail->call_file));
}

/* The steps that hold in the stretch. */
static struct frame frame_of(const struct load *load)
{
    struct frame frame = block_frame(load->block);
    while (frame.count && frame.steps[frame.count - 1].host_offset >= load->stretch.scope->end)
        frame.count--;
    return frame;
}

static void put_frame(struct buffer *out, struct frame frame, uint32_t origin)
{
    for (size_t i = 0; i < frame.count; i++) {
        struct jitsym_frame_step step = frame.steps[i];
        step.host_offset = step.host_offset > origin ? step.host_offset - origin : 0;
        put_bytes(out, &step, sizeof step);
    }
}

/* Their size in bytes, then the steps from one to the next, which mostly take two bytes. */
static void put_instructions(struct buffer *out, const struct stretch *stretch, uint64_t pc)
{
    unsigned char *start =
        buffer_room(out, sizeof(uint32_t) + stretch->insn_count * 2 * LEB128_MAX_SIZE);
    if (!start)
        return;
    unsigned char *at = start + sizeof(uint32_t);
    uint32_t offset = stretch->scope->start;
    for (const struct jitsym_insn *insn = stretch->insns, *end = insn + stretch->insn_count;
         insn < end; insn++) {
        const struct jitsym_insn next = *insn;
        bool has_pc = !(next.flags & JITSYM_INSN_NO_PC);
        at = store_uleb(at, (uint64_t)(next.host_offset - offset) << 1 | !has_pc);
        if (has_pc)
            at = store_sleb(at, (int64_t)(next.guest_pc - pc));
        offset = next.host_offset;
        pc = has_pc ? next.guest_pc : pc;
    }
    store_u32(start, at - start - sizeof(uint32_t));
    buffer_end_at(out, at);
}

static const char *skip_texts(const char *texts, size_t count)
{
    while (count--)
        texts += 1 + strlen(texts + 1) + 1;
    return texts;
}

static void put_texts(struct buffer *out, const struct load *load)
{
    size_t size = skip_texts(load->options.texts, load->stretch.insn_count) - load->options.texts;
    put_u32(out, size);
    put_bytes(out, load->options.texts, size);
}

static void put_module(struct buffer *out, const struct load *load,
                       const struct scope_detail *detail)
{
    const struct module_label label = block_module_label(load->block, detail->module_name);
    const struct jitdump_module module = {
        label.id, label.bias,
        load->stretch.scope->flags & SCOPE_UNNAMED ? detail->function_offset : 0};
    put_bytes(out, &module, sizeof module);
    put_string(out, block_string(load->block, detail->module_name));
}

static void find_guest_pc(struct jitdump_tail *tail, const struct load *load)
{
    const struct stretch *stretch = &load->stretch;
    const struct jitsym_insn *first = block_insns(load->block) + stretch->detail->first_insn;
    for (const struct jitsym_insn *insn = first > stretch->insns ? first : stretch->insns;
         insn < stretch->insns + stretch->insn_count; insn++) {
        if (!(insn->flags & JITSYM_INSN_NO_PC)) {
            tail->flags |= TAIL_HAS_GUEST_PC;
            tail->guest_pc = insn->guest_pc;
            return;
        }
    }
}

static void put_tail(struct buffer *out, const struct load *load)
{
    const struct stretch *stretch = &load->stretch;
    const struct scope_detail *detail = stretch->detail;
    struct jitdump_tail tail = {
        .magic = TAIL_MAGIC,
        .version = TAIL_VERSION,
        .flags = (stretch->scope->flags & SCOPE_CONTINUES ? TAIL_CONTINUES : 0) |
                 (stretch->scope->flags & SCOPE_UNNAMED ? TAIL_UNNAMED : 0) |
                 (stretch->scope->flags & SCOPE_CALLED ? TAIL_CALLED : 0) |
                 (load->block->flags & BLOCK_TOKEN ? TAIL_TOKEN : 0) |
                 (detail->module_name ? TAIL_HAS_MODULE : 0) |
                 (load->options.repeats ? TAIL_REPEATS : 0),
        .guest_offset = detail->guest_offset,
        .identity = detail->identity,
        .call_count = stretch->inline_count,
    };
    if (stretch->insn_count) {
        find_guest_pc(&tail, load);
        tail.flags |= load->options.texts ? TAIL_HAS_TEXTS : 0;
    }
    struct frame frame = {0};
    if (!load->options.has_unwinding && jitsym__host() &&
        !(load->block->flags & BLOCK_UNKNOWN_FRAME)) {
        frame = frame_of(load);
        tail.flags |= TAIL_HAS_FRAME;
        tail.step_count = frame.count;
    }
    put_bytes(out, &tail, sizeof tail);
    if (stretch->insn_count) {
        put_instructions(out, stretch, tail.guest_pc);
        if (load->options.texts)
            put_texts(out, load);
    } else {
        put_u32(out, 0);
    }
    if (detail->module_name)
        put_module(out, load, detail);
    put_linkage(out, load->block, detail);
    for (size_t i = 1; i <= stretch->inline_count; i++)
        put_call(out, load, i);
    put_frame(out, frame, stretch->scope->start);
}

/* Without a tail, readers take a name such as `fn+0x18` for a part of `fn`. */
static bool needs_tail(const struct block *block, struct record_options options)
{
    return !options.has_unwinding || block->insn_count || block->scope_count > 1 ||
           options.repeats || options.follows_flush || strchr(block_name(block), '+');
}

static void put_debug_record(struct buffer *out, const struct load *load, bool with_tail)
{
    struct jitdump_debug debug = {.code_addr = load->address};
    size_t record = begin_record(out, sizeof debug);
    debug.nr_entry = put_lines(out, load);
    /* samply gives no name to a load whose debug record is empty. */
    if (!debug.nr_entry) {
        put_line(out, load->address, 0, (struct text){"", 1});
        debug.nr_entry = 1;
    }
    if (with_tail)
        put_tail(out, load);
    put_padding(out, record, RECORD_ALIGNMENT);
    end_record(out, record, JIT_CODE_DEBUG_INFO, &load->stamp, &debug, sizeof debug);
}

/*
 * perf puts the tables right after the code. A mapped_size of 0 stops it from claiming that memory,
 * which holds the next block.
 */
static void put_unwinding_record(struct buffer *out, const struct load *load)
{
    struct jitdump_unwinding unwinding = {0};
    size_t record = begin_record(out, sizeof unwinding);
    const struct frame_range range = {block_frame(load->block), load->stretch.scope->start,
                                      load->size, load->address};
    size_t tables = out->size;
    unwinding.eh_frame_hdr_size =
        jitsym__cfi_put_eh_frame(out, load->address + align_up(load->size, 8), &range, 1);
    unwinding.unwinding_size = out->size - tables;
    put_padding(out, record, RECORD_ALIGNMENT);
    end_record(out, record, JIT_CODE_UNWINDING_INFO, &load->stamp, &unwinding, sizeof unwinding);
    if (!unwinding.unwinding_size)
        out->size = record; /* a host without frames */
}

/* No padding: perf finds the code by counting back from the record's end. */
static void put_load_record(struct buffer *out, const struct load *load, const unsigned char *code)
{
    size_t record = begin_record(out, sizeof(struct jitdump_load));
    if (load->stretch.scope->flags & SCOPE_CONTINUES)
        jitsym__block_put_scope_name(out, load->block, load->stretch.scope);
    else
        put_string(out, block_string(load->block, load->stretch.scope->name));
    put_bytes(out, code + load->stretch.scope->start, load->size);
    const struct jitdump_load fields = {
        .pid = load->stamp.pid,
        .tid = load->stamp.tid,
        .code_index = load->stamp.next_index,
        .vma = load->address,
        .code_addr = load->address,
        .code_size = load->size,
    };
    end_record(out, record, JIT_CODE_LOAD, &load->stamp, &fields, sizeof fields);
}

uint64_t jitsym__dump_records_put(struct buffer *out, const struct block *block,
                                  const unsigned char *code, struct record_options options,
                                  const struct record_stamp *stamp)
{
    bool with_tail = needs_tail(block, options);
    struct load load; /* zeroing all of it would take longer than filling it */
    load.block = block;
    load.stretch.scope = NULL;
    load.options = options;
    load.stamp = *stamp;
    for (; next_stretch(block, &load.stretch); load.stamp.next_index++) {
        load.address = block->start + load.stretch.scope->start;
        load.size = load.stretch.scope->end - load.stretch.scope->start;
        if (load.stretch.row_count || with_tail)
            put_debug_record(out, &load, with_tail);
        if (options.has_unwinding && !(block->flags & BLOCK_UNKNOWN_FRAME))
            put_unwinding_record(out, &load);
        put_load_record(out, &load, code);
        if (options.texts)
            load.options.texts = skip_texts(load.options.texts, load.stretch.insn_count);
    }
    return load.stamp.next_index;
}

void jitsym__dump_records_put_flush(struct buffer *out, const struct record_stamp *stamp)
{
    const struct jitdump_debug debug = {0, 1};
    const struct jitdump_tail tail = {TAIL_MAGIC, TAIL_VERSION, .flags = TAIL_FLUSH};
    size_t record = begin_record(out, sizeof debug);
    put_line(out, 0, 0, (struct text){"", 1});
    put_bytes(out, &tail, sizeof tail);
    put_u32(out, 0); /* no instructions */
    put_u8(out, 0);  /* nor a mangled name */
    put_padding(out, record, RECORD_ALIGNMENT);
    end_record(out, record, JIT_CODE_DEBUG_INFO, stamp, &debug, sizeof debug);
}

void jitsym__dump_records_put_source(struct buffer *out, uint64_t address,
                                     const struct source *source, size_t offset,
                                     const struct record_stamp *stamp)
{
    const struct jitdump_debug debug = {address, 1};
    const struct jitdump_source part = {SOURCE_MAGIC, offset, source->text.size - offset};
    size_t record = begin_record(out, sizeof debug);
    put_line(out, address, 0, (struct text){source->name, strlen(source->name) + 1});
    put_bytes(out, &part, sizeof part);
    put_bytes(out, source->text.data + offset, part.size);
    put_padding(out, record, RECORD_ALIGNMENT);
    end_record(out, record, JIT_CODE_DEBUG_INFO, stamp, &debug, sizeof debug);
}
