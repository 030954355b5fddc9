#include "api/check.h"

#include "api/fields.h"
#include "api/switches.h"
#include "guest/listing.h"
#include "util/bounds.h"

#include <errno.h>
#include <string.h>

enum {
    LARGEST_REGISTER = 64,
    ALL_BLOCK_FLAGS = JITSYM_BLOCK_PERMANENT | JITSYM_BLOCK_CONTINUES | JITSYM_BLOCK_PREAMBLE |
                      JITSYM_BLOCK_FRAME_POINTER | JITSYM_BLOCK_UNKNOWN_FRAME | JITSYM_BLOCK_CALLED,
    ALL_INSN_FLAGS = JITSYM_INSN_NO_PC | JITSYM_INSN_STALE_REGISTERS | JITSYM_INSN_CONTINUES,
    ALL_GUEST_FLAGS = JITSYM_GUEST_FD | JITSYM_GUEST_MAPPING | JITSYM_GUEST_TEXT,
    ALL_REGISTER_FLAGS = JITSYM_REGISTER_SIGNED | JITSYM_REGISTER_FLOAT | JITSYM_REGISTER_ABSOLUTE
};

/* An instruction may be empty, at the very end too, but the entry point needs a byte. */
static int check_offset(const char *array, size_t i, uint32_t offset, uint32_t previous,
                        size_t code_size, const struct logger *log)
{
    if (offset < previous)
        return INVALID(log, "%s[%zu].host_offset decreases, from %u to %u", array, i, previous,
                       offset);
    if (offset > code_size || (i == 0 && offset == code_size))
        return INVALID(log, "%s[%zu].host_offset is %u, past the end of %zu bytes", array, i,
                       offset, code_size);
    return 0;
}

static int check_frame(const struct jitsym_frame *given, size_t code_size, const struct logger *log)
{
    if (!given)
        return 0;
    struct jitsym_frame frame;
    int error = jitsym__fields_take(&frame, sizeof frame, SMALLEST_FRAME, given, "frame", log);
    if (!error)
        error = jitsym__fields_array("frame.steps", frame.steps, "frame.step_count",
                                     frame.step_count, LIMIT_FRAME_STEPS, log);
    for (size_t i = 0; !error && i < frame.step_count; i++) {
        const struct jitsym_frame_step *step = &frame.steps[i];
        if (step->rule < JITSYM_FRAME_CFA || step->rule > JITSYM_FRAME_STORED_BASE)
            return INVALID(log, "frame.steps[%zu].rule is %u, which is no rule", i, step->rule);
        if (step->rule == JITSYM_FRAME_CFA && step->offset < 0)
            return INVALID(log, "frame.steps[%zu].offset puts the CFA below its register", i);
        if ((step->rule == JITSYM_FRAME_SAVED || step->rule == JITSYM_FRAME_STORED_BASE) &&
            step->offset % (int)sizeof(void *))
            return INVALID(log, "frame.steps[%zu].offset is not a multiple of a word", i);
        error = check_offset("frame.steps", i, step->host_offset, i ? step[-1].host_offset : 0,
                             code_size, log);
    }
    return error;
}

const char *jitsym__check_register(const struct jitsym_register *reg)
{
    if (reg->flags & ~ALL_REGISTER_FLAGS)
        return "flags has unknown bits";
    if (!reg->size || reg->size > LARGEST_REGISTER || reg->size & (reg->size - 1))
        return "size is not a power of two up to 64";
    return NULL;
}

static int check_registers(const struct jitsym_options *options, const struct logger *log)
{
    int error =
        jitsym__fields_array("options.registers", options->registers, "options.register_count",
                             options->register_count, LIMIT_REGISTERS, log);
    for (size_t i = 0; !error && i < options->register_count; i++) {
        const struct jitsym_register *reg = &options->registers[i];
        if (!reg->name || !*reg->name)
            return INVALID(log, "options.registers[%zu].name is missing", i);
        if (jitsym__check_register(reg))
            return INVALID(log, "options.registers[%zu].%s", i, jitsym__check_register(reg));
        error = jitsym__fields_text("the length of a register's name", reg->name, log);
    }
    return error;
}

int jitsym__check_options(struct jitsym_options *out, const struct jitsym_options *given,
                          struct logger *log)
{
    int error = jitsym__fields_take(out, sizeof *out, SMALLEST_OPTIONS, given, "options", log);
    if (error)
        return error;
    log->callback = out->log;
    log->data = out->log_data;
    if (out->flags & JITSYM_IGNORE_ENV)
        log->to_stderr = false;

    if (out->flags & ~ALL_OPTION_FLAGS)
        return INVALID(log, "options.flags has unknown bits: %#x", out->flags);
    if (!!out->frame + !!(out->flags & JITSYM_FRAME_POINTER) +
            !!(out->flags & JITSYM_UNKNOWN_FRAME) >
        1)
        return INVALID(log, "options.frame and options.flags give more than one frame");
    struct jitsym_observer observer;
    if (out->observer) {
        out->outputs |= JITSYM_OBSERVER;
        error = jitsym__fields_take(&observer, sizeof observer, SMALLEST_OBSERVER, out->observer,
                                    "options.observer", log);
    }
    if (!error)
        error = jitsym__check_outputs("options.outputs", out->outputs, out->observer, log);
    if (!error && out->prefix)
        error = jitsym__fields_text("the length of options.prefix", out->prefix, log);
    if (!error)
        error = check_frame(out->frame, LIMIT_BLOCK_SIZE, log);
    return error ? error : check_registers(out, log);
}

int jitsym__check_outputs(const char *field, uint32_t outputs, bool has_observer,
                          const struct logger *log)
{
    if (outputs & ~ALL_OUTPUTS)
        return INVALID(log, "%s has unknown bits: %#x", field, outputs);
    if (outputs & JITSYM_OBSERVER && !has_observer)
        return INVALID(log, "%s has JITSYM_OBSERVER, but options.observer is NULL", field);
    return 0;
}

int jitsym__check_guest(struct jitsym_guest *out, const struct jitsym_guest *given,
                        const struct logger *log)
{
    if (!given)
        return INVALID(log, "guest is NULL");
    int error = jitsym__fields_take(out, sizeof *out, SMALLEST_GUEST, given, "guest", log);
    if (error)
        return error;
    if (out->flags & ~ALL_GUEST_FLAGS || out->reserved)
        return INVALID(log, "guest.flags or guest.reserved has unknown bits");
    if (out->bytes && out->flags & JITSYM_GUEST_FD)
        return INVALID(log, "guest.bytes and JITSYM_GUEST_FD are both set");
    if (!out->path && !out->bytes && !(out->flags & JITSYM_GUEST_FD))
        return INVALID(log, "guest.path is NULL, and there are no bytes and no descriptor");
    if (out->flags & JITSYM_GUEST_MAPPING && (out->flags & JITSYM_GUEST_TEXT || out->bias))
        return INVALID(log, "JITSYM_GUEST_MAPPING goes with neither guest.bias nor a text file");
    if (out->flags & JITSYM_GUEST_MAPPING &&
        (!out->map_size || out->map_size > UINT64_MAX - out->map_offset))
        return INVALID(log, "guest.map_size is 0, or passes the end of any file");
    return 0;
}

int jitsym__check_source(const char *name, const char *text, size_t size, const struct logger *log)
{
    if (!name || !*name)
        return INVALID(log, "jitsym_add_source: name is missing");
    if (strcmp(name, LISTING_NAME) == 0)
        return INVALID(log, "jitsym_add_source: name is %s, which the library writes", name);
    int error = jitsym__fields_text("the length of a source's name", name, log);
    return error ? error
                 : jitsym__fields_array("jitsym_add_source: text", text, "size", size,
                                        LIMIT_SOURCE_SIZE, log);
}

int jitsym__check_symbols(const struct jitsym_symbol *symbols, size_t count,
                          const struct logger *log)
{
    int error = jitsym__fields_array("symbols", symbols, "count", count, LIMIT_SYMBOLS, log);
    for (size_t i = 0; !error && i < count; i++) {
        if (!symbols[i].name || !*symbols[i].name)
            return INVALID(log, "symbols[%zu].name is missing", i);
        if (symbols[i].reserved)
            return INVALID(log, "symbols[%zu].reserved is not 0", i);
        if (symbols[i].size > UINT64_MAX - symbols[i].address)
            return INVALID(log, "symbols[%zu].size passes the end of the address space", i);
        error = jitsym__fields_text("the length of a symbol's name", symbols[i].name, log);
    }
    return error;
}

/* A quick look that passes most blocks. It does not say what is wrong with the others. */
static bool has_usual_insns(const struct jitsym_block *block)
{
    uint32_t flags = 0;
    uint32_t previous = 0;
    for (const struct jitsym_insn *insn = block->insns, *end = insn + block->insn_count; insn < end;
         previous = insn++->host_offset) {
        flags |= insn->flags;
        if (insn->host_offset < previous)
            return false;
    }
    return previous < block->code_size && !(flags & (~ALL_INSN_FLAGS | JITSYM_INSN_NO_PC));
}

static int check_insns(const struct jitsym_block *block, const struct logger *log)
{
    int error = jitsym__fields_array("block.insns", block->insns, "block.insn_count",
                                     block->insn_count, LIMIT_INSNS, log);
    if (!error && block->insn_count && has_usual_insns(block))
        return 0;
    bool has_pc = false;
    uint32_t previous = 0;
    for (size_t i = 0; !error && i < block->insn_count; i++) {
        const struct jitsym_insn *insn = &block->insns[i];
        if (insn->flags & ~ALL_INSN_FLAGS)
            return INVALID(log, "block.insns[%zu].flags has unknown bits", i);
        has_pc |= !(insn->flags & JITSYM_INSN_NO_PC);
        if (insn->host_offset < previous || insn->host_offset >= block->code_size)
            error =
                check_offset("block.insns", i, insn->host_offset, previous, block->code_size, log);
        previous = insn->host_offset;
    }
    if (!error && !block->name && !has_pc)
        return INVALID(log, "block.name is NULL, and block.insns has no guest PC to name it by");
    return error;
}

static int check_lines(const struct jitsym_block *block, const struct logger *log)
{
    int error = jitsym__fields_array("block.lines", block->lines, "block.line_count",
                                     block->line_count, LIMIT_INSNS, log);
    for (size_t i = 0; !error && i < block->line_count; i++) {
        const struct jitsym_line *line = &block->lines[i];
        error = check_offset("block.lines", i, line->host_offset, i ? line[-1].host_offset : 0,
                             block->code_size, log);
        if (!error && line->file && (i == 0 || line->file != line[-1].file))
            error = jitsym__fields_text("the length of a file in block.lines", line->file, log);
    }
    return error;
}

int jitsym__check_block(struct jitsym_block *out, const struct jitsym_block *given,
                        const struct logger *log)
{
    if (!given)
        return INVALID(log, "block is NULL");
    int error = 0;
    if (given->struct_size == sizeof *out)
        *out = *given;
    else
        error = jitsym__fields_take(out, sizeof *out, SMALLEST_BLOCK, given, "block", log);
    if (error)
        return error;

    if (!out->code)
        return INVALID(log, "block.code is NULL");
    if (!out->bytes)
        out->bytes = out->code;
    if (!out->code_size)
        return INVALID(log, "block.code_size is 0");
    if (out->code_size > UINTPTR_MAX - (uintptr_t)out->code)
        return INVALID(log, "block.code_size passes the end of the address space");
    if (out->name && !*out->name)
        return INVALID(log, "block.name is empty");
    if (out->flags & ~ALL_BLOCK_FLAGS)
        return INVALID(log, "block.flags has unknown bits: %#x", out->flags);
    if (out->insn_count && out->line_count)
        return INVALID(log, "block.insns and block.lines are both set");
    const uint32_t frame_flags = JITSYM_BLOCK_FRAME_POINTER | JITSYM_BLOCK_UNKNOWN_FRAME;
    bool has_cfi = out->cfi || out->cfi_size;
    if (out->frame || has_cfi ? (out->frame && has_cfi) || out->flags & frame_flags
                              : (out->flags & frame_flags) == frame_flags)
        return INVALID(log, "block.frame, block.cfi and block.flags give more than one frame");

    if (out->code_size > LIMIT_BLOCK_SIZE)
        return jitsym__fields_limit("block.code_size", out->code_size, LIMIT_BLOCK_SIZE, log);
    return out->frame ? check_frame(out->frame, out->code_size, log) : 0;
}

int jitsym__check_block_contents(const struct jitsym_block *block, const struct logger *log)
{
    int error = block->name ? jitsym__fields_text("the length of block.name", block->name, log) : 0;
    if (!error && block->line_count)
        error = check_lines(block, log);
    return error ? error : check_insns(block, log);
}
