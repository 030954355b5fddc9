/* The calls that add, change and remove blocks. */
#include "api/call.h"
#include "api/check.h"
#include "api/describe/describe.h"
#include "api/gdb_on_demand.h"
#include "gdb/breakpoints/patches.h"
#include "gdb/list/debugger.h"
#include "perf/perf_outputs.h"
#include "util/locks.h"

#include <errno.h>
#include <sys/mman.h>

static void reset_protections(const struct jitsym *js)
{
    for (const struct cache *cache = js->caches; cache; cache = cache->next) {
        if (mprotect(cache->start, cache->size, cache->prot) != 0)
            jitsym__log(&js->settings.log, JITSYM_LOG_ERROR,
                        "cannot reset the protection of the cache at %p: %s", (void *)cache->start,
                        strerror(errno));
    }
}

static int remove_range(struct jitsym *js, struct change *change)
{
    take_outputs(js);
    bool is_done = jitsym__output_set_apply(&js->outputs, change) >= 0;
    if (is_done && change->flush)
        reset_protections(js);
    release_outputs_of(js);
    return is_done ? 0 : -ENOMEM;
}

/* Takes the record. Needs LOCK_OUTPUTS. */
static int add_record(struct jitsym *js, struct block *block, const void *bytes, const char *texts)
{
    struct change change = {.low = block->start,
                            .high = block_end(block),
                            .added = block,
                            .bytes = bytes,
                            .texts = texts};
    ptrdiff_t removed = jitsym__output_set_apply(&js->outputs, &change);
    if (removed > 0)
        jitsym__context_log_eviction(js, block, removed);
    if (removed >= 0)
        return 0;
    jitsym__store_release(&js->outputs.blocks.store, block);
    return -ENOMEM;
}

/* With NOT_PLAIN it leaves the block to add_described(). */
static int add_plain(struct jitsym *js, const struct jitsym_block *given)
{
    struct block_outline outline;
    int error = jitsym__frames_outline(js, given, &outline);
    if (!error) {
        struct block *block;
        take_outputs(js);
        error = jitsym__plain_block_store(&js->outputs.blocks.store, given, &outline, &block);
        if (!error)
            error = add_record(js, block, given->bytes, NULL);
        release_outputs_of(js);
    }
    vector_free(&outline.own_steps);
    return error;
}

static int add_draft(struct jitsym *js, struct description *description, const void *bytes,
                     const char *texts)
{
    take_outputs(js);
    struct block *block = jitsym__describe_store(js, description);
    int error = block ? add_record(js, block, bytes, texts) : -ENOMEM;
    release_outputs_of(js);
    return error;
}

static bool wants_texts(const struct jitsym *js)
{
    return js->settings.guest.disassemble && js->settings.flags & JITSYM_FOR_REPORT &&
           outputs_on(&js->outputs) & JITSYM_JITDUMP;
}

static int add_draft_with_texts(struct jitsym *js, struct description *description,
                                const void *bytes)
{
    char storage[512];
    struct buffer texts = BUFFER_IN(storage);
    jitsym__describe_texts(js, description, &texts);
    int error = texts.failed
                    ? -ENOMEM
                    : add_draft(js, description, bytes, texts.size ? (char *)texts.data : NULL);
    buffer_free(&texts);
    return error;
}

static int add_described(struct jitsym *js, const struct jitsym_block *given)
{
    int error = jitsym__check_block_contents(given, &js->settings.log);
    if (error)
        return error;
    struct description description;
    error = jitsym__describe_begin(js, given, &description);
    if (!error)
        error = wants_texts(js) ? add_draft_with_texts(js, &description, given->bytes)
                                : add_draft(js, &description, given->bytes, NULL);
    jitsym__describe_free(&description);
    return error;
}

/* Not inlined, so that with every output off jitsym_add_block() sets up no frame. */
__attribute__((noinline)) static int add_block(struct jitsym *js, const struct jitsym_block *given)
{
    struct call call = enter_call();
    struct jitsym_block checked;
    int error = jitsym__check_block(&checked, given, &js->settings.log);
    if (!error) {
        error = block_is_plain(js, &checked) ? add_plain(js, &checked) : NOT_PLAIN;
        if (error == NOT_PLAIN)
            error = add_described(js, &checked);
    }
    if (js->settings.flags & JITSYM_MAPPED)
        jitsym__jitdump_prefault();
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
    struct index_cursor cursor = jitsym__index_seek(&js->outputs.blocks, address);
    const struct block *block = jitsym__index_next(&js->outputs.blocks, &cursor);
    if (block && block == except)
        block = jitsym__index_next(&js->outputs.blocks, &cursor);
    return block && block->start < address + size ? block : NULL;
}

static int move_locked(struct jitsym *js, const void *code, const void *to, const void *bytes)
{
    const struct logger *log = &js->settings.log;
    const struct block *old = block_in(js, (uintptr_t)code, 1, NULL);
    if (!old || old->start != (uintptr_t)code || old->flags & BLOCK_DECLARED)
        return LOG_FAILURE(log, -ENOENT, "jitsym_move: no block starts at %p", code);
    if (!to || old->size > UINTPTR_MAX - (uintptr_t)to)
        return LOG_FAILURE(log, -EINVAL, "jitsym_move: to is NULL, or too near the end of memory");
    if (block_in(js, (uintptr_t)to, old->size, old))
        return LOG_FAILURE(log, -EEXIST, "jitsym_move: a live block is at %p; remove it first", to);

    struct block *copy = jitsym__store_copy(&js->outputs.blocks.store, old, (uintptr_t)to);
    struct change change = {.low = old->start,
                            .high = block_end(old),
                            .moved = old,
                            .added = copy,
                            .bytes = bytes ? bytes : to};
    if (copy && jitsym__output_set_apply(&js->outputs, &change) >= 0)
        return 0;
    if (copy)
        jitsym__store_release(&js->outputs.blocks.store, copy);
    return -ENOMEM;
}

PUBLIC int jitsym_move(struct jitsym *js, const void *code, const void *to, const void *bytes)
{
    if (!outputs_of(js))
        return 0;
    struct call call = enter_call();
    take_outputs(js);
    int error = move_locked(js, code, to, bytes);
    release_outputs_of(js);
    return leave_call(call, error);
}

static bool is_debugged(const struct jitsym *js)
{
    return outputs_of(js) & JITSYM_GDB ? jitsym__debugger_attached()
                                       : outputs_of(js) && jitsym__gdb_on_demand_is_wanted();
}

/* It must be async-signal-safe, so it logs nothing, and leaves out enter_call(). */
PUBLIC int jitsym_patch(struct jitsym *js, const void *code, const void *bytes, size_t size,
                        void *writable)
{
    if (!size)
        return 0;
    if (!code || !bytes)
        return -EINVAL;
    int saved_errno = errno;
    const struct patch patch = {code, writable ? writable : (void *)code, bytes, size};
    int error = jitsym__patches_write(&patch, is_debugged(js));
    errno = saved_errno;
    return error;
}

PUBLIC int jitsym_reread(struct jitsym *js, const void *code, const void *bytes)
{
    if (!(outputs_of(js) & JITSYM_JITDUMP) && !is_debugged(js) && !has_server(js))
        return 0;
    struct call call = enter_call();
    take_outputs(js);
    const struct block *block = block_in(js, (uintptr_t)code, 1, NULL);
    int error =
        block ? jitsym__output_set_reread(&js->outputs, block, bytes)
              : LOG_FAILURE(&js->settings.log, -ENOENT, "jitsym_reread: no block holds %p", code);
    release_outputs_of(js);
    return leave_call(call, error);
}

PUBLIC int jitsym_remove(struct jitsym *js, const void *code, size_t size)
{
    if (!outputs_of(js) || !size)
        return 0;
    struct call call = enter_call();
    struct change change = {.low = (uintptr_t)code};
    change.high = size > UINT64_MAX - change.low ? UINT64_MAX : change.low + size;
    return leave_call(call, remove_range(js, &change));
}

PUBLIC int jitsym_flush(struct jitsym *js)
{
    if (!outputs_of(js) && !(js && js->has_had_caches))
        return 0;
    struct call call = enter_call();
    struct change change = {.high = UINT64_MAX, .flush = true};
    return leave_call(call, remove_range(js, &change));
}
