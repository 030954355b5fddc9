#include "tool/dump/dump_reader.h"

#include "elf/cfi.h"
#include "tool/common/tool.h"
#include "util/bounds.h"

static bool read_tail_steps(const struct dump_load *load, step_vector *steps)
{
    struct cursor rest = load->calls;
    for (uint32_t i = 0; i < load->tail.call_count && !rest.overrun; i++) {
        take_bytes(&rest, sizeof(struct jitdump_call));
        for (int string = 0; string < 3; string++)
            take_string(&rest); /* its name, mangled name and call file */
    }
    if (load->tail.step_count > LIMIT_FRAME_STEPS)
        return false;
    for (uint32_t i = 0; i < load->tail.step_count && !rest.overrun; i++) {
        struct jitsym_frame_step step;
        step.host_offset = take_u32(&rest);
        step.rule = take_u16(&rest);
        step.reg = take_u16(&rest);
        step.offset = (int32_t)take_u32(&rest);
        append(steps, step);
    }
    return !rest.overrun;
}

bool read_frame_steps(const struct dump_load *load, step_vector *steps)
{
    if (load->tail.flags & TAIL_HAS_FRAME)
        return read_tail_steps(load, steps);
    if (!load->eh_frame.at)
        return false;
    /* The record has one FDE, whose address is meant for a file that perf would write. */
    const char *fault =
        jitsym__cfi_reader_read(load->eh_frame, UINT64_MAX, load->fields.code_size, steps);
    require_memory(!steps->failed);
    return !fault;
}
