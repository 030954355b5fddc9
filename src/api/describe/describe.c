#include "api/describe/describe.h"

#include "gdb/link/thread_cpus.h"
#include "guest/listing.h"
#include "guest/resolve.h"
#include "util/locks.h"

#include <errno.h>

static void draft_callers_lines(struct draft *draft, const struct jitsym_block *given)
{
    const char *name = NULL;
    uint32_t file = 0;
    for (size_t i = 0; i < given->line_count; i++) {
        const struct jitsym_line *line = &given->lines[i];
        if (line->line && line->file != name)
            file = jitsym__draft_file(draft, name = line->file);
        draft_line(draft, line->host_offset, line->line, file, true);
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

static int fill_draft(struct jitsym *js, const struct jitsym_block *given, struct draft *draft)
{
    const struct block *head = &draft->head;
    if (given->name) {
        const struct scope whole = {
            .start = head->entry_point,
            .name = jitsym__draft_prefixed(draft, js->settings.guest.prefix, given->name),
            .flags = head->flags & BLOCK_CONTINUES ? SCOPE_CONTINUES : 0,
        };
        jitsym__draft_open(draft, whole);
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

int jitsym__describe_begin(struct jitsym *js, const struct jitsym_block *given,
                           struct description *description)
{
    struct draft *draft = &description->draft;
    struct jitsym_block marked = *given;
    vector_start_in(&description->insns, description->insn_storage);
    int error = jitsym__frames_outline(js, given, &description->outline);
    if (!error && given->insn_count > 1)
        error = jitsym__pieces_mark(&marked, js->guests.elf_machine, &description->insns);
    jitsym__draft_init(draft, &description->outline.head);
    draft->head.flags |= given->flags & DESCRIBES_DECLARATION ? BLOCK_DECLARED : 0;
    draft->insns = marked.insns;
    draft->steps = description->outline.steps;
    if (!error)
        error = fill_draft(js, &marked, draft);
    if (error)
        return error;
    error = jitsym__draft_end(draft);
    if (error == -E2BIG)
        jitsym__log(&js->settings.log, JITSYM_LOG_ERROR,
                    "the block's names and lines are past the record size limit of %d bytes",
                    LIMIT_RECORD_SIZE);
    return error;
}

void jitsym__describe_texts(const struct jitsym *js, const struct description *description,
                            struct buffer *texts)
{
    const struct draft *draft = &description->draft;
    for (size_t i = 0; i < draft->head.insn_count; i++) {
        const struct jitsym_insn *insn = &draft->insns[i];
        char text[LIMIT_INSTRUCTION_TEXT + 1];
        bool has_pc = !(insn->flags & JITSYM_INSN_NO_PC);
        if (has_pc)
            jitsym__guest_listing_text(&js->settings.guest, draft->head.space, insn->guest_pc,
                                       text);
        put_u8(texts, insn->flags & JITSYM_INSN_CONTINUES);
        put_string(texts, has_pc ? text : "");
    }
}

struct block *jitsym__describe_store(struct jitsym *js, struct description *description)
{
    if (js->settings.flags & JITSYM_SOURCE_FILES)
        return jitsym__source_files_redirect(&js->settings,
                                             jitsym__draft_record_loose(&description->draft));
    return jitsym__draft_record_stored(&description->draft, &js->outputs.blocks.store);
}

void jitsym__describe_free(struct description *description)
{
    jitsym__draft_free(&description->draft);
    vector_free(&description->insns);
    vector_free(&description->outline.own_steps);
}

int jitsym__describe(struct jitsym *js, const struct jitsym_block *given, struct block **out)
{
    struct description description;
    int error = jitsym__describe_begin(js, given, &description);
    *out = error ? NULL : jitsym__draft_record_loose(&description.draft);
    jitsym__describe_free(&description);
    if (*out && js->settings.flags & JITSYM_SOURCE_FILES) {
        jitsym__locks_take(LOCK_OUTPUTS);
        *out = jitsym__source_files_redirect(&js->settings, *out);
        jitsym__locks_release(LOCK_OUTPUTS);
    }
    return !error && !*out ? -ENOMEM : error;
}
