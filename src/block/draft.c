#include "block/draft.h"

#include <errno.h>

enum {
    RECENT_FILES = 16,
    SCOPE_SIZE_IN_DUMP = 36 /* apart from its strings, and a little more */
};

void jitsym__draft_init(struct draft *draft, const struct block *head)
{
    draft->head = *head;
    draft->insns = NULL;
    draft->steps = NULL;
    vector_start_in(&draft->scopes, draft->scope_storage);
    vector_start_in(&draft->details, draft->detail_storage);
    vector_start_in(&draft->rows, draft->row_storage);
    vector_start_in(&draft->marks, draft->mark_storage);
    vector_start_in(&draft->files, draft->file_storage);
    draft->variables.any = (struct vector){0};
    draft->strings = BUFFER_IN(draft->string_storage);
    draft->file_texts = BUFFER_IN(draft->file_text_storage);
    draft->size_in_dump = draft->stretch_start = draft->open_count = 0;
    memset(draft->string_slots, 0, sizeof draft->string_slots);
    draft->string_storage[draft->strings.size++] = '\0';
    draft->file_storage[draft->files.count++] = (struct draft_file){0};
}

void jitsym__draft_free(struct draft *draft)
{
    vector_free(&draft->scopes);
    vector_free(&draft->details);
    vector_free(&draft->rows);
    vector_free(&draft->marks);
    vector_free(&draft->variables);
    vector_free(&draft->files);
    buffer_free(&draft->strings);
    buffer_free(&draft->file_texts);
}

static inline bool is_too_large(const struct draft *draft)
{
    return draft->scopes.count * SCOPE_SIZE_IN_DUMP + draft->rows.count * sizeof(struct row) +
               draft->size_in_dump >
           LIMIT_RECORD_SIZE;
}

static inline uint32_t add_string(struct draft *draft, const char *text, size_t size)
{
    unsigned char *at = is_too_large(draft) ? NULL : buffer_room(&draft->strings, size);
    if (!at)
        return 0;
    buffer_end_at(&draft->strings, store_bytes(at, text, size));
    return at - draft->strings.data;
}

/* The text is not empty. */
static inline uint32_t find_or_add_string(struct draft *draft, const char *text, size_t size)
{
    uint32_t *slot =
        &draft->string_slots[(size + (unsigned char)text[size - 2]) % DRAFT_STRING_SLOTS];
    if (!*slot || strcmp((const char *)draft->strings.data + *slot, text) != 0)
        *slot = add_string(draft, text, size);
    return *slot;
}

uint32_t jitsym__draft_string(struct draft *draft, const char *text)
{
    if (!text || !*text)
        return 0;
    size_t size = strlen(text) + 1;
    draft->size_in_dump += size;
    return find_or_add_string(draft, text, size);
}

uint32_t jitsym__draft_new_string(struct draft *draft, const char *text)
{
    size_t size = strlen(text) + 1;
    draft->size_in_dump += size;
    return add_string(draft, text, size);
}

static uint32_t joined_string(struct draft *draft, const char *prefix, const char *text)
{
    char storage[256];
    struct buffer joined = BUFFER_IN(storage);
    put_text(&joined, prefix);
    put_string(&joined, text);
    draft->strings.failed |= joined.failed;
    uint32_t string = joined.failed ? 0 : jitsym__draft_string(draft, (const char *)joined.data);
    buffer_free(&joined);
    return string;
}

uint32_t jitsym__draft_prefixed(struct draft *draft, const char *prefix, const char *text)
{
    return prefix && text ? joined_string(draft, prefix, text) : jitsym__draft_string(draft, text);
}

uint32_t jitsym__draft_detail_string(struct draft *draft, const char *prefix, const char *text)
{
    if (!text)
        return 0;
    uint64_t before = draft->size_in_dump - draft->strings.size;
    uint32_t string = jitsym__draft_prefixed(draft, prefix, text);
    draft->size_in_dump = before + draft->strings.size;
    return string;
}

uint32_t jitsym__draft_module(struct draft *draft, struct module_label label, const char *name)
{
    put_bytes(&draft->strings, &label, sizeof label);
    draft->size_in_dump += sizeof label;
    return jitsym__draft_new_string(draft, name);
}

uint32_t jitsym__draft_file(struct draft *draft, const char *name)
{
    if (!name || !*name)
        return 0;
    size_t size = strlen(name) + 1;
    size_t count = draft->files.count;
    for (size_t file = count - 1; file && count - file <= RECENT_FILES; file--) {
        const struct draft_file *known = &draft->files.items[file];
        if (known->size == size && memcmp(draft->file_texts.data + known->text, name, size) == 0)
            return file;
    }
    unsigned char *at =
        draft->file_texts.size > LIMIT_RECORD_SIZE ? NULL : buffer_room(&draft->file_texts, size);
    if (!at || !vector_reserve(&draft->files, 1))
        return 0;
    vector_push(&draft->files, (struct draft_file){draft->file_texts.size, .size = size});
    buffer_end_at(&draft->file_texts, store_bytes(at, name, size));
    return count;
}

void jitsym__draft_close(struct draft *draft, size_t depth, uint32_t offset)
{
    while (draft->open_count > depth) {
        size_t index = draft->open_scopes[--draft->open_count];
        struct scope *scope = &draft->scopes.items[index];
        scope->end = offset;
        draft->size_in_dump +=
            scope->depth ? draft->files.items[draft->details.items[index].call_file].size : 0;
        if (scope->start == offset) /* its children went before it, so it is last */
            draft->details.count = --draft->scopes.count;
    }
}

struct scope_detail *jitsym__draft_open(struct draft *draft, struct scope scope)
{
    if (draft->open_count > scope.depth)
        jitsym__draft_close(draft, scope.depth, scope.start);
    if (scope.depth != draft->open_count || scope.depth > LIMIT_INLINE_DEPTH ||
        is_too_large(draft) || !vector_reserve(&draft->scopes, 1) ||
        !vector_reserve(&draft->details, 1))
        return &draft->lost_detail;
    size_t index = draft->scopes.count;
    draft->details.count = draft->scopes.count = index + 1;
    draft->open_scopes[draft->open_count++] = index;
    draft->stretch_start = scope.depth ? draft->stretch_start : scope.start;
    draft->scopes.items[index] = scope;
    draft->details.items[index] = (struct scope_detail){0};
    return &draft->details.items[index];
}

/* Gives the code before the entry point its line and inlined calls. False if it has no line. */
static bool describe_preamble(struct draft *draft, uint32_t entry_point)
{
    if (!entry_point || !draft->rows.count || draft->rows.items->offset != entry_point)
        return false;
    const struct row row = {0, draft->rows.items->line, draft->rows.items->file, false};
    draft->rows.failed |= !vector_splice(&draft->rows, 0, 0, &row, 1);
    for (size_t i = 0; i < draft->scopes.count && draft->scopes.items[i].start == entry_point; i++)
        draft->scopes.items[i].start = 0;
    return true;
}

static int check_draft(const struct draft *draft)
{
    /* The jitdump repeats the frame for each stretch. */
    const struct block *head = &draft->head;
    uint64_t frame_steps =
        head->flags & BLOCK_OWN_FRAME ? head->step_count : head->owner->frame.count;
    if (is_too_large(draft) || draft->file_texts.size > LIMIT_RECORD_SIZE ||
        head->scope_count * frame_steps * sizeof *draft->steps > LIMIT_RECORD_SIZE)
        return -E2BIG;
    bool has_failed = draft->scopes.failed | draft->details.failed | draft->rows.failed |
                      draft->marks.failed | draft->variables.failed | draft->files.failed |
                      draft->strings.failed | draft->file_texts.failed;
    return has_failed ? -ENOMEM : 0;
}

int jitsym__draft_end(struct draft *draft)
{
    struct block *head = &draft->head;
    jitsym__draft_close(draft, 0, head->size);
    if (draft->rows.count && vector_last(&draft->rows).offset >= head->size)
        draft->rows.count--;
    while (draft->marks.count && vector_last(&draft->marks).offset >= head->size)
        draft->marks.count--;
    if (head->flags & BLOCK_PREAMBLE && !describe_preamble(draft, head->entry_point))
        head->flags &= ~BLOCK_PREAMBLE;
    if (draft->scopes.count)
        draft->scopes.items->start = 0; /* the bytes before the entry point */

    head->scope_count = draft->scopes.count;
    head->row_count = draft->rows.count;
    head->mark_count = draft->marks.count;
    head->variable_count = draft->variables.count;
    head->flags |= head->insn_count || head->scope_count > 1 ? BLOCK_HAS_DETAILS : 0;
    head->strings = block_size_before_strings(head);
    return check_draft(draft);
}
