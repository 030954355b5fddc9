#include "core/adapter.h"

#include "core/index.h"

#include <errno.h>

/* From prepare to commit or cancel: each stretch's name, and the whole block's lines. */
static struct buffer names, lines;

static void cancel(void)
{
    buffer_free(&names);
    buffer_free(&lines);
}

static int prepare(const struct settings *settings, const struct change *change)
{
    (void)settings;
    const struct block *block = change->added;
    for (struct stretch stretch = {0}; block && next_stretch(block, &stretch);) {
        jitsym__put_scope_name(&names, block, stretch.scope);
        for (const struct row *row = stretch.rows; row < stretch.rows + stretch.row_count; row++) {
            const struct jitsym_line line = {row->line ? block_string(block, row->file) : NULL,
                                             row->line, row->offset - stretch.scope->start};
            put_bytes(&lines, &line, sizeof line);
        }
    }
    if (!names.failed && !lines.failed)
        return 0;
    cancel();
    return -ENOMEM;
}

static const void *address_of(const struct block *block, const struct scope *scope)
{
    return (const void *)(uintptr_t)(block->start + scope->start);
}

static void tell_removed(const struct jitsym_observer *observer, const struct change *change)
{
    struct index_cursor cursor = jitsym__index_seek(change->index, change->low);
    for (const struct block *block;
         (block = jitsym__index_next(change->index, &cursor)) && block->start < change->high;) {
        for (struct stretch stretch = {0};
             change_removes(change, block) && next_stretch(block, &stretch);)
            observer->removed(observer->data, address_of(block, stretch.scope),
                              stretch.scope->end - stretch.scope->start);
    }
}

static void tell_added(const struct jitsym_observer *observer, const struct change *change)
{
    const char *name = (const char *)names.data;
    size_t first_line = 0;
    for (struct stretch stretch = {0}; next_stretch(change->added, &stretch);) {
        const struct jitsym_code code = {
            .struct_size = sizeof code,
            .code = address_of(change->added, stretch.scope),
            .bytes = change->bytes + stretch.scope->start,
            .code_size = stretch.scope->end - stretch.scope->start,
            .name = name,
            .lines = stretch.row_count ? (const struct jitsym_line *)lines.data + first_line : NULL,
            .line_count = stretch.row_count,
        };
        observer->added(observer->data, &code);
        name += strlen(name) + 1;
        first_line += stretch.row_count;
    }
}

static int commit(const struct settings *settings, const struct change *change)
{
    const struct jitsym_observer *observer = &settings->observer;
    if (observer->removed && change_removes_any(change))
        tell_removed(observer, change);
    if (observer->flushed && change->flush)
        observer->flushed(observer->data);
    if (observer->added && change->added)
        tell_added(observer, change);
    cancel();
    return 0;
}

const struct observer jitsym__callers_observer = {
    .output = JITSYM_OBSERVER,
    .name = "the observer",
    .needs_code = true,
    .prepare = prepare,
    .cancel = cancel,
    .commit = commit,
};
