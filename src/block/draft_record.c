/* Makes the record of a draft that has ended. */
#include "block/draft.h"

#include <errno.h>

static inline unsigned char *store_any(unsigned char *at, const void *items, size_t size)
{
    return size ? store_bytes(at, items, size) : at;
}

static inline uint32_t use_file(struct draft_file *files, uint32_t file)
{
    files[file].uses++;
    return files[file].in_record;
}

/* Each of the draft's files must have its `in_record`. Returns the end of the strings. */
static unsigned char *write_record(struct draft *draft, struct block *block)
{
    const struct block *head = &draft->head;
    struct draft_file *files = draft->files.items;
    *block = *head;
    unsigned char *at = store_any((unsigned char *)(block + 1), draft->insns,
                                  head->insn_count * sizeof *draft->insns);
    at = store_any(at, draft->scopes.items, head->scope_count * sizeof(struct scope));

    struct scope_detail *detail = (void *)at;
    for (const struct scope_detail *from = draft->details.items,
                                   *end = from + block_detail_count(head);
         from < end; from++, detail++) {
        *detail = *from;
        detail->call_file = use_file(files, from->call_file);
    }
    struct row *row = (void *)detail;
    for (const struct row *from = draft->rows.items, *end = from + head->row_count; from < end;
         from++)
        *row++ =
            (struct row){from->offset, from->line, use_file(files, from->file), from->statement};
    struct mark *mark = (void *)row;
    for (const struct mark *from = draft->marks.items, *end = from + head->mark_count; from < end;
         from++)
        *mark++ = (struct mark){from->offset, from->line, use_file(files, from->file),
                                from->is_second_part};

    at = store_any((unsigned char *)mark, draft->steps, head->step_count * sizeof *draft->steps);
    at = store_any(at, draft->variables.items, head->variable_count * sizeof(struct variable));
    return store_bytes(at, draft->strings.data, draft->strings.size);
}

struct block *jitsym__draft_record_loose(struct draft *draft)
{
    struct block *block =
        malloc(draft->head.strings + draft->strings.size + draft->file_texts.size);
    if (!block)
        return NULL;
    for (size_t i = 1; i < draft->files.count; i++)
        draft->files.items[i].in_record = draft->strings.size + draft->files.items[i].text;
    store_any(write_record(draft, block), draft->file_texts.data, draft->file_texts.size);
    return block;
}

struct block *jitsym__draft_record_stored(struct draft *draft, struct store *store)
{
    size_t size = draft->head.strings + draft->strings.size;
    if (size > LARGEST_IN_ARENA)
        return jitsym__draft_record_loose(draft);
    struct draft_file *files = draft->files.items;
    size_t taken = 1;
    for (; taken < draft->files.count; taken++) {
        const struct file_name *name = jitsym__file_names_take(
            &store->files, (const char *)draft->file_texts.data + files[taken].text,
            files[taken].size);
        if (!name)
            break;
        files[taken].in_record = name->number;
    }
    struct block *block = taken == draft->files.count ? store_allocate(store, size) : NULL;
    if (block) {
        write_record(draft, block);
        block->flags |= BLOCK_STORED;
    }
    while (--taken) {
        struct file_name *name = store->files.by_number.items[files[taken].in_record];
        name->uses += files[taken].uses;
        file_names_release(&store->files, name);
    }
    return block;
}

int jitsym__draft_record_finish(struct draft *draft, struct block **out)
{
    int error = jitsym__draft_end(draft);
    *out = error ? NULL : jitsym__draft_record_loose(draft);
    jitsym__draft_free(draft);
    return !error && !*out ? -ENOMEM : error;
}
