#include "output/output.h"

#include <errno.h>

struct observer_output {
    struct output output;
    struct buffer added; /* from prepare to commit: each stretch's lines, then its name */
};

static struct buffer *added_of(struct output *output)
{
    return &((struct observer_output *)output)->added;
}

static int observer_prepare(struct output *output, const struct change *change)
{
    struct buffer *out = added_of(output);
    const struct block *block = change->added;
    buffer_clear(out);
    for (struct stretch stretch = {0}; block && next_stretch(block, &stretch);) {
        for (size_t i = 0; i < stretch.row_count; i++) {
            const struct row *row = &stretch.rows[i];
            const struct jitsym_line line = {row->line ? block_file(block, row->file) : NULL,
                                             row->line, row->offset - stretch.scope->start};
            put_bytes(out, &line, sizeof line);
        }
        size_t name = out->size;
        jitsym__block_put_scope_name(out, block, stretch.scope);
        put_padding(out, name, _Alignof(struct jitsym_line));
    }
    return out->failed ? -ENOMEM : 0;
}

static const void *address_of(const struct block *block, const struct scope *scope)
{
    return (const void *)(uintptr_t)(block->start + scope->start);
}

static void tell_removed(const struct jitsym_observer *observer, const struct change *change)
{
    if (!observer->removed || !change_removes_any(change))
        return;
    struct index_cursor cursor = jitsym__index_seek(change->index, change->low);
    for (const struct block *block;
         (block = jitsym__index_next(change->index, &cursor)) && block->start < change->high;) {
        bool goes = change_removes(change, block) && !(block->flags & BLOCK_DECLARED);
        for (struct stretch stretch = {0}; goes && next_stretch(block, &stretch);)
            observer->removed(observer->data, address_of(block, stretch.scope),
                              stretch.scope->end - stretch.scope->start);
    }
}

static void tell_added(const struct jitsym_observer *observer, const struct change *change,
                       const unsigned char *encoded)
{
    for (struct stretch stretch = {0}; next_stretch(change->added, &stretch);) {
        const struct jitsym_line *lines = (const void *)encoded;
        const struct jitsym_code code = {
            .struct_size = sizeof code,
            .code = address_of(change->added, stretch.scope),
            .bytes = change->bytes + stretch.scope->start,
            .code_size = stretch.scope->end - stretch.scope->start,
            .name = (const char *)(lines + stretch.row_count),
            .lines = stretch.row_count ? lines : NULL,
            .line_count = stretch.row_count,
        };
        observer->added(observer->data, &code);
        encoded = (const unsigned char *)code.name +
                  align_up(strlen(code.name) + 1, _Alignof(struct jitsym_line));
    }
}

static int observer_commit(struct output *output, const struct change *change)
{
    const struct jitsym_observer *observer = &output->settings->observer;
    tell_removed(observer, change);
    if (observer->flushed && change->flush)
        observer->flushed(observer->data);
    if (observer->added && change->added)
        tell_added(observer, change, added_of(output)->data);
    return 0;
}

static void observer_stop(struct output *output, const struct index *blocks)
{
    const struct change all = {&output->settings->owner, .high = UINT64_MAX, .index = blocks};
    tell_removed(&output->settings->observer, &all);
    buffer_free(added_of(output));
}

const struct output_type jitsym__observer_output = {
    .bit = JITSYM_OBSERVER,
    .name = "the observer",
    .size = sizeof(struct observer_output),
    .needs_code = true,
    .stop = observer_stop,
    .prepare = observer_prepare,
    .commit = observer_commit,
};
