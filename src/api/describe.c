#include "api/describe.h"

#include "api/source_files.h"
#include "guest/resolve.h"
#include "util/locks.h"

#include <errno.h>

static void draft_callers_lines(struct draft *draft, const struct jitsym_block *given)
{
    const char *file = NULL;
    for (size_t i = 0; i < given->line_count; i++) {
        const struct jitsym_line *line = &given->lines[i];
        if (line->line && line->file != file)
            jitsym__draft_file(draft, file = line->file);
        jitsym__draft_line(draft, line->host_offset, line->line, true);
    }
}

static bool lists_instructions(struct jitsym *js, const struct jitsym_block *given)
{
    if (js->lists_instructions)
        return true;
    size_t pc_count = 0;
    for (size_t i = 0; i < given->insn_count; i++)
        pc_count += !(given->insns[i].flags & JITSYM_INSN_NO_PC);
    if (pc_count > 1)
        js->lists_instructions = true;
    return pc_count > 1;
}

int jitsym__describe(struct jitsym *js, const struct jitsym_block *given, struct block **out)
{
    struct block head = {
        .start = (uintptr_t)given->code,
        .size = given->code_size,
        .insn_count = given->insn_count,
        .step_count = given->frame ? given->frame->step_count : 0,
        .flags = (given->flags & JITSYM_BLOCK_PERMANENT ? BLOCK_PERMANENT : 0) |
                 (given->flags & JITSYM_BLOCK_CONTINUES ? BLOCK_CONTINUES : 0) |
                 (given->flags & JITSYM_BLOCK_PREAMBLE ? BLOCK_PREAMBLE : 0) |
                 (given->frame ? BLOCK_OWN_FRAME : 0),
        .space = given->space,
        .owner = &js->settings.owner,
    };
    struct draft draft;
    jitsym__draft_init(&draft);
    if (given->insn_count || given->line_count)
        head.entry = given->insn_count ? given->insns->host_offset : given->lines->host_offset;
    if (given->name) {
        const struct scope whole = {
            .start = head.entry,
            .name = jitsym__draft_prefixed(&draft, js->settings.guest.prefix, given->name),
            .flags = head.flags & BLOCK_CONTINUES ? SCOPE_CONTINUES : 0,
        };
        jitsym__draft_open(&draft, &whole);
    }
    draft_callers_lines(&draft, given);
    if (given->insn_count) {
        jitsym__locks_take(LOCK_GUESTS_SHARED);
        jitsym__resolve(&js->guests, given, lists_instructions(js, given), &draft,
                        &js->settings.guest);
        jitsym__locks_release(LOCK_GUESTS_SHARED);
    }

    int error = jitsym__draft_finish(&draft, &head, given->insns,
                                     given->frame ? given->frame->steps : NULL, out);
    if (error == -E2BIG)
        jitsym__log(&js->settings.log, JITSYM_LOG_ERROR,
                    "the block's names and lines are past the record size limit of %d bytes",
                    LIMIT_RECORD_SIZE);
    if (!error && js->settings.flags & JITSYM_SOURCE_FILES) {
        jitsym__locks_take(LOCK_OUTPUTS);
        error = jitsym__source_files_redirect(&js->settings, out);
        jitsym__locks_release(LOCK_OUTPUTS);
    }
    return error;
}
