#include "api/describe/parts.h"

#include "api/fields.h"
#include "block/machine_code.h"
#include "elf/cfi.h"
#include "util/bounds.h"

static int read_callers_cfi(const struct jitsym_block *given, step_vector *steps,
                            const struct logger *log)
{
    int error = jitsym__fields_array("block.cfi", given->cfi, "block.cfi_size", given->cfi_size,
                                     LIMIT_CFI_SIZE, log);
    if (error)
        return error;
    const struct cursor entries = {.at = given->cfi,
                                   .end = (const unsigned char *)given->cfi + given->cfi_size};
    const char *fault =
        jitsym__cfi_reader_read(entries, (uintptr_t)given->code, given->code_size, steps);
    if (fault)
        return LOG_FAILURE(log, steps->count > LIMIT_FRAME_STEPS ? -E2BIG : -EINVAL, "block.cfi %s",
                           fault);
    return 0;
}

/* Returns the block's flag: its own frame, an unknown one, or 0 for the context's. */
static uint16_t frame_by_flags(const struct jitsym *js, const struct jitsym_block *given,
                               step_vector *steps)
{
    const struct settings *settings = &js->settings;
    if (given->flags & JITSYM_BLOCK_UNKNOWN_FRAME)
        return BLOCK_UNKNOWN_FRAME;
    if (!given->bytes) /* a token has no code */
        return 0;
    if (given->flags & JITSYM_BLOCK_FRAME_POINTER || settings->flags & JITSYM_FRAME_POINTER) {
        bool is_known =
            jitsym__machine_code_read_frame(given->bytes, given->code_size, steps) >= 0 ||
            jitsym__machine_code_finished_frame(steps);
        return is_known ? BLOCK_OWN_FRAME : BLOCK_UNKNOWN_FRAME;
    }
    if (settings->flags & JITSYM_UNKNOWN_FRAME)
        return BLOCK_UNKNOWN_FRAME;
    /* Nothing was said. But a whole function with a frame pointer is surely no leaf without one. */
    bool may_read_code =
        outputs_of(js) & (JITSYM_GDB | JITSYM_JITDUMP | JITSYM_IMAGE | JITSYM_UNWIND);
    return !settings->has_frame && may_read_code &&
                   jitsym__machine_code_read_frame(given->bytes, given->code_size, steps) > 0
               ? BLOCK_OWN_FRAME
               : 0;
}

static struct block head_of(const struct jitsym *js, const struct jitsym_block *given)
{
    return (struct block){
        .start = (uintptr_t)given->code,
        .size = given->code_size,
        .entry_point = given->insn_count   ? given->insns->host_offset
                       : given->line_count ? given->lines->host_offset
                                           : 0,
        .insn_count = given->insn_count,
        .flags = (given->flags & JITSYM_BLOCK_PERMANENT ? BLOCK_PERMANENT : 0) |
                 (given->flags & JITSYM_BLOCK_CONTINUES ? BLOCK_CONTINUES : 0) |
                 (given->flags & JITSYM_BLOCK_PREAMBLE ? BLOCK_PREAMBLE : 0),
        .space = given->space,
        .owner = &js->settings.owner,
    };
}

int jitsym__frames_outline(const struct jitsym *js, const struct jitsym_block *given,
                           struct block_outline *outline)
{
    struct block *head = &outline->head;
    step_vector *steps = &outline->own_steps;
    *head = head_of(js, given);
    vector_start_in(steps, outline->step_storage);
    if (given->frame) {
        head->flags |= BLOCK_OWN_FRAME;
        head->step_count = given->frame->step_count;
        outline->steps = given->frame->steps;
        return 0;
    }
    bool has_cfi = given->cfi || given->cfi_size;
    int error = has_cfi ? read_callers_cfi(given, steps, &js->settings.log) : 0;
    head->flags |= has_cfi ? BLOCK_OWN_FRAME : frame_by_flags(js, given, steps);
    head->step_count = head->flags & BLOCK_OWN_FRAME ? steps->count : 0;
    outline->steps = steps->items;
    return !error && steps->failed ? -ENOMEM : error;
}
