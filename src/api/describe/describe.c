#include "api/describe/describe.h"

#include "api/describe/parts.h"
#include "gdb/link/thread_cpus.h"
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

static struct block head_of(const struct jitsym *js, const struct jitsym_block *given)
{
    struct block head = {
        .start = (uintptr_t)given->code,
        .size = given->code_size,
        .insn_count = given->insn_count,
        .flags = (given->flags & JITSYM_BLOCK_PERMANENT ? BLOCK_PERMANENT : 0) |
                 (given->flags & JITSYM_BLOCK_CONTINUES ? BLOCK_CONTINUES : 0) |
                 (given->flags & JITSYM_BLOCK_PREAMBLE ? BLOCK_PREAMBLE : 0),
        .space = given->space,
        .owner = &js->settings.owner,
    };
    if (given->insn_count || given->line_count)
        head.entry_point =
            given->insn_count ? given->insns->host_offset : given->lines->host_offset;
    return head;
}

static int fill_draft(struct jitsym *js, const struct jitsym_block *given, const struct block *head,
                      struct draft *draft)
{
    if (given->name) {
        const struct scope whole = {
            .start = head->entry_point,
            .name = jitsym__draft_prefixed(draft, js->settings.guest.prefix, given->name),
            .flags = head->flags & BLOCK_CONTINUES ? SCOPE_CONTINUES : 0,
        };
        jitsym__draft_open(draft, &whole);
    }
    draft_callers_lines(draft, given);
    if (given->insn_count) {
        jitsym__locks_take(LOCK_GUESTS_SHARED);
        const void *cpu = js->guests.memory.translate
                              ? jitsym__thread_cpus_present(head->owner, given->space)
                              : NULL;
        jitsym__resolve(&js->guests, cpu, given, lists_instructions(js, given), draft,
                        &js->settings.guest);
        jitsym__locks_release(LOCK_GUESTS_SHARED);
    }
    int error = given->inline_count ? jitsym__inlines_describe(draft, given, &js->settings.log) : 0;
    if (!error && given->variable_count && !draft->scopes.failed)
        error = jitsym__locals_describe(draft, given, head->flags & BLOCK_DECLARED, &js->settings);
    return error;
}

static int make_record(struct jitsym *js, const struct jitsym_block *given,
                       const struct block *head, const struct jitsym_frame_step *steps,
                       struct block **out)
{
    struct draft draft;
    jitsym__draft_init(&draft);
    int error = fill_draft(js, given, head, &draft);
    if (error) {
        jitsym__draft_free(&draft);
        return error;
    }
    error = jitsym__draft_finish(&draft, head, given->insns, steps, out);
    if (error == -E2BIG)
        jitsym__log(&js->settings.log, JITSYM_LOG_ERROR,
                    "the block's names and lines are past the record size limit of %d bytes",
                    LIMIT_RECORD_SIZE);
    return error;
}

static int describe_marked(struct jitsym *js, const struct jitsym_block *given, struct block **out)
{
    struct block head = head_of(js, given);
    head.flags |= given->flags & DESCRIBES_DECLARATION ? BLOCK_DECLARED : 0;
    struct jitsym_frame_step step_storage[16];
    step_vector own_steps;
    vector_start_in(&own_steps, step_storage);
    const struct jitsym_frame_step *steps;
    int error = jitsym__frames_choose(js, given, &head, &own_steps, &steps);
    if (!error)
        error = make_record(js, given, &head, steps, out);
    vector_free(&own_steps);
    if (!error && js->settings.flags & JITSYM_SOURCE_FILES) {
        jitsym__locks_take(LOCK_OUTPUTS);
        error = jitsym__source_files_redirect(&js->settings, out);
        jitsym__locks_release(LOCK_OUTPUTS);
    }
    return error;
}

int jitsym__describe(struct jitsym *js, const struct jitsym_block *given, struct block **out)
{
    if (given->insn_count < 2)
        return describe_marked(js, given, out);
    struct jitsym_block marked = *given;
    struct jitsym_insn storage[32];
    piece_vector insns;
    vector_start_in(&insns, storage);
    int error = jitsym__pieces_mark(&marked, js->guests.elf_machine, &insns);
    if (!error)
        error = describe_marked(js, &marked, out);
    vector_free(&insns);
    return error;
}
