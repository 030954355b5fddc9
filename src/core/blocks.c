/* The calls that add and remove blocks. */
#include "core/call.h"
#include "core/check.h"
#include "core/draft.h"
#include "core/outputs.h"
#include "core/process.h"
#include "core/traps.h"
#include "guest/resolve.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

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

static int make_record(struct jitsym *js, const struct jitsym_block *given, struct block **out)
{
    struct block head = {
        .start = (uintptr_t)given->code,
        .size = given->code_size,
        .insn_count = given->insn_count,
        .step_count = given->frame ? given->frame->step_count : 0,
        .flags = (given->flags & JITSYM_BLOCK_PERMANENT ? BLOCK_PERMANENT : 0) |
                 (given->flags & JITSYM_BLOCK_CONTINUES ? BLOCK_CONTINUES : 0) |
                 (given->frame ? BLOCK_OWN_FRAME : 0),
        .owner = &js->settings.owner,
    };
    struct draft draft;
    jitsym__draft_init(&draft);
    if (given->insn_count || given->line_count)
        head.entry = given->insn_count ? given->insns->host_offset : given->lines->host_offset;
    if (given->name) {
        const struct scope whole = {
            .start = head.entry,
            .name = jitsym__draft_prefixed(&draft, js->settings.prefix, given->name),
            .flags = head.flags & BLOCK_CONTINUES ? SCOPE_CONTINUES : 0,
        };
        jitsym__draft_open(&draft, &whole);
    }
    draft_callers_lines(&draft, given);
    if (given->insn_count) {
        jitsym__lock(LOCK_GUESTS_SHARED);
        jitsym__resolve(&js->guests, given, &draft, &js->settings);
        jitsym__unlock(LOCK_GUESTS_SHARED);
    }

    int error = jitsym__draft_finish(&draft, &head, given->insns,
                                     given->frame ? given->frame->steps : NULL, out);
    if (error == -E2BIG)
        jitsym__log(&js->settings.log, JITSYM_LOG_ERROR,
                    "the block's names and lines are past the record size limit of %d bytes",
                    LIMIT_RECORD_SIZE);
    if (!error && outputs_of(js) & JITSYM_GDB)
        (*out)->own_traps = jitsym__count_traps(*out, given->bytes);
    return error;
}

static void log_eviction(struct jitsym *js, const struct block *block, size_t count)
{
    jitsym__log(&js->settings.log, js->has_evicted ? JITSYM_LOG_INFO : JITSYM_LOG_WARNING,
                "%s at %#" PRIx64 " overlaps and evicts %zu live block%s; remove or flush before "
                "overwriting code, or a debugger may corrupt it",
                block_name(block), block->start, count, count == 1 ? "" : "s");
    js->has_evicted = true;
}

int jitsym__apply_locked(struct jitsym *js, struct change *change)
{
    change->owner = &js->settings.owner;
    change->index = &js->blocks;
    size_t removed = jitsym__index_select(&js->blocks, change);
    int error = change->added ? jitsym__index_reserve(&js->blocks) : 0;
    if (!error)
        error = jitsym__outputs_apply(js, change);
    if (error)
        return error;
    jitsym__index_apply(&js->blocks, change);
    if (change->added && removed && !change->moved)
        log_eviction(js, change->added, removed);
    if (change->flush)
        jitsym__caches_reset_protection(change->owner, &js->settings.log);
    return 0;
}

static int apply(struct jitsym *js, struct change *change)
{
    jitsym__publish_catalogs(js);
    jitsym__lock(LOCK_OUTPUTS);
    int error = jitsym__apply_locked(js, change);
    jitsym__unlock(LOCK_OUTPUTS);
    return error;
}

/* Not inlined, so that with every output off jitsym_add_block() sets up no frame. */
__attribute__((noinline)) static int add_block(struct jitsym *js, const struct jitsym_block *given)
{
    struct call call = enter_call();
    struct jitsym_block checked;
    struct block *block = NULL;
    int error = jitsym__take_block(&checked, given, &js->settings.log);
    if (!error)
        error = make_record(js, &checked, &block);
    if (!error) {
        struct change change = {
            .low = block->start, .high = block_end(block), .added = block, .bytes = checked.bytes};
        error = apply(js, &change);
        if (error)
            free(block);
    }
    return leave_call(call, error);
}

PUBLIC int jitsym_add_block(struct jitsym *js, const struct jitsym_block *block)
{
    return outputs_of(js) ? add_block(js, block) : 0;
}

/* The first block that overlaps the range, other than `except`. */
static const struct block *block_in(const struct jitsym *js, uint64_t address, uint64_t size,
                                    const struct block *except)
{
    struct index_cursor cursor = jitsym__index_seek(&js->blocks, address);
    const struct block *block = jitsym__index_next(&js->blocks, &cursor);
    if (block && block == except)
        block = jitsym__index_next(&js->blocks, &cursor);
    return block && block->start < address + size ? block : NULL;
}

static int move_locked(struct jitsym *js, const void *code, const void *to, const void *bytes)
{
    const struct logger *log = &js->settings.log;
    const struct block *old = block_in(js, (uintptr_t)code, 1, NULL);
    if (!old || old->start != (uintptr_t)code)
        return LOG_FAILURE(log, -ENOENT, "jitsym_move: no block starts at %p", code);
    if (!to || old->size > UINTPTR_MAX - (uintptr_t)to)
        return LOG_FAILURE(log, -EINVAL, "jitsym_move: to is NULL, or too near the end of memory");
    if (block_in(js, (uintptr_t)to, old->size, old))
        return LOG_FAILURE(log, -EEXIST, "jitsym_move: a live block is at %p; remove it first", to);

    struct block *copy = jitsym__block_copy(old, (uintptr_t)to);
    struct change change = {.low = old->start,
                            .high = block_end(old),
                            .moved = old,
                            .added = copy,
                            .bytes = bytes ? bytes : to};
    int error = copy ? jitsym__apply_locked(js, &change) : -ENOMEM;
    if (error)
        free(copy);
    return error;
}

PUBLIC int jitsym_move(struct jitsym *js, const void *code, const void *to, const void *bytes)
{
    if (!outputs_of(js))
        return 0;
    struct call call = enter_call();
    jitsym__lock(LOCK_OUTPUTS);
    int error = move_locked(js, code, to, bytes);
    jitsym__unlock(LOCK_OUTPUTS);
    return leave_call(call, error);
}

PUBLIC int jitsym_reread(struct jitsym *js, const void *code, const void *bytes)
{
    if (!(outputs_of(js) & JITSYM_JITDUMP))
        return 0;
    struct call call = enter_call();
    jitsym__lock(LOCK_OUTPUTS);
    const struct block *block = block_in(js, (uintptr_t)code, 1, NULL);
    int error =
        block ? jitsym__outputs_reread(js, block, bytes)
              : LOG_FAILURE(&js->settings.log, -ENOENT, "jitsym_reread: no block holds %p", code);
    jitsym__unlock(LOCK_OUTPUTS);
    return leave_call(call, error);
}

PUBLIC int jitsym_remove(struct jitsym *js, const void *code, size_t size)
{
    if (!outputs_of(js) || !size)
        return 0;
    struct call call = enter_call();
    struct change change = {.low = (uintptr_t)code};
    change.high = size > UINT64_MAX - change.low ? UINT64_MAX : change.low + size;
    return leave_call(call, apply(js, &change));
}

PUBLIC int jitsym_flush(struct jitsym *js)
{
    if (!outputs_of(js) && !(js && js->has_caches))
        return 0;
    struct call call = enter_call();
    struct change change = {.high = UINT64_MAX, .flush = true};
    return leave_call(call, apply(js, &change));
}
