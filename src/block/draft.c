#include "block/draft.h"

#include "util/host_memory.h"

#include <errno.h>
#include <stdlib.h>

void jitsym__draft_init(struct draft *draft)
{
    vector_start_in(&draft->scopes, draft->scope_storage);
    vector_start_in(&draft->details, draft->detail_storage);
    vector_start_in(&draft->rows, draft->row_storage);
    vector_start_in(&draft->marks, draft->mark_storage);
    draft->variables.any = (struct vector){0};
    draft->strings = BUFFER_IN(draft->string_storage);
    draft->text_size = 0;
    draft->block_flags = 0;
    draft->open_count = 0;
    draft->recent_count = 0;
    draft->file = draft->file_size = 0;
    put_u8(&draft->strings, 0);
}

void jitsym__draft_free(struct draft *draft)
{
    vector_free(&draft->scopes);
    vector_free(&draft->details);
    vector_free(&draft->rows);
    vector_free(&draft->marks);
    vector_free(&draft->variables);
    buffer_free(&draft->strings);
}

static bool is_too_large(const struct draft *draft)
{
    return draft->scopes.count * sizeof(struct scope) + draft->rows.count * sizeof(struct row) +
               draft->text_size >
           LIMIT_RECORD_SIZE;
}

static bool has_room(const struct draft *draft)
{
    return !is_too_large(draft) && !draft->scopes.failed && !draft->strings.failed;
}

uint32_t jitsym__draft_string(struct draft *draft, const char *text)
{
    if (!text || !has_room(draft) || !*text)
        return 0;
    size_t size = strlen(text) + 1;
    draft->text_size += size;
    for (size_t age = 1; age <= draft->recent_count && age <= DRAFT_RECENT_STRINGS; age++) {
        uint32_t string = draft->recent[(draft->recent_count - age) % DRAFT_RECENT_STRINGS];
        if (strcmp((const char *)draft->strings.data + string, text) == 0)
            return string;
    }
    uint32_t string = draft->strings.size;
    put_bytes(&draft->strings, text, size);
    draft->recent[draft->recent_count++ % DRAFT_RECENT_STRINGS] = string;
    return string;
}

uint32_t jitsym__draft_new_string(struct draft *draft, const char *text)
{
    draft->recent_count = 0;
    return jitsym__draft_string(draft, text);
}

uint32_t jitsym__draft_prefixed(struct draft *draft, const char *prefix, const char *text)
{
    if (!prefix || !text)
        return jitsym__draft_string(draft, text);
    char storage[256];
    struct buffer joined = BUFFER_IN(storage);
    put_text(&joined, prefix);
    put_string(&joined, text);
    draft->strings.failed |= joined.failed;
    uint32_t string = jitsym__draft_string(draft, (const char *)joined.data);
    buffer_free(&joined);
    return string;
}

uint32_t jitsym__draft_detail_string(struct draft *draft, const char *prefix, const char *text)
{
    uint64_t before = draft->text_size - draft->strings.size;
    uint32_t string = jitsym__draft_prefixed(draft, prefix, text);
    draft->text_size = before + draft->strings.size;
    return string;
}

uint32_t jitsym__draft_module(struct draft *draft, struct module_label label, const char *name)
{
    if (!has_room(draft))
        return 0;
    put_bytes(&draft->strings, &label, sizeof label);
    uint32_t string = draft->strings.size;
    put_string(&draft->strings, name);
    draft->text_size += sizeof label + strlen(name);
    return string;
}

static struct scope *open_scope(const struct draft *draft, size_t depth)
{
    return &draft->scopes.items[draft->open_scopes[depth]];
}

void jitsym__draft_close(struct draft *draft, size_t depth, uint32_t offset)
{
    while (draft->open_count > depth) {
        struct scope *scope = open_scope(draft, --draft->open_count);
        scope->end = offset;
        if (scope->start == offset)
            draft->scopes.count--; /* its children went before it, so it is last */
    }
    if (draft->details.count > draft->scopes.count)
        draft->details.count = draft->scopes.count;
}

void jitsym__draft_open(struct draft *draft, const struct scope *scope)
{
    jitsym__draft_close(draft, scope->depth, scope->start);
    if (scope->depth != draft->open_count || scope->depth > LIMIT_INLINE_DEPTH)
        return;
    if (!has_room(draft) || !vector_reserve(&draft->scopes, 1))
        return;
    draft->open_scopes[draft->open_count++] = draft->scopes.count;
    vector_push(&draft->scopes, *scope);
}

struct scope *jitsym__draft_scope(const struct draft *draft, size_t depth)
{
    return depth < draft->open_count ? open_scope(draft, depth) : NULL;
}

static bool has_details_up_to(struct draft *draft, size_t count)
{
    while (draft->details.count < count && !draft->details.failed)
        vector_push(&draft->details, (struct scope_detail){0});
    return !draft->details.failed;
}

struct scope_detail *jitsym__draft_detail(struct draft *draft, size_t depth)
{
    if (depth >= draft->open_count || !has_details_up_to(draft, draft->open_scopes[depth] + 1))
        return NULL;
    return &draft->details.items[draft->open_scopes[depth]];
}

void jitsym__draft_mark(struct draft *draft, struct mark mark)
{
    /* Marks are no reason to refuse a block, so the limit only drops those that pass it. */
    if (draft->marks.count < LIMIT_RECORD_SIZE / sizeof mark)
        vector_push(&draft->marks, mark);
}

static bool has_row_from(const struct draft *draft, uint32_t offset)
{
    return draft->rows.count && vector_last(&draft->rows).offset >= offset;
}

bool jitsym__draft_is_at_line(const struct draft *draft, uint32_t line)
{
    return draft->rows.count && vector_last(&draft->rows).line == line;
}

static bool same_line(const struct row *a, const struct row *b)
{
    return a->line == b->line && a->file == b->file;
}

void jitsym__draft_file(struct draft *draft, const char *file)
{
    uint64_t before = draft->text_size;
    draft->file = jitsym__draft_string(draft, file);
    draft->file_size = draft->text_size - before;
    draft->text_size = before; /* each row counts it */
}

void jitsym__draft_line(struct draft *draft, uint32_t offset, uint32_t line, bool statement)
{
    struct row row = {.offset = offset};
    if (draft->file && line) {
        row = (struct row){offset, line, draft->file, statement};
        draft->text_size += draft->file_size;
    }
    if (has_row_from(draft, offset)) {
        const struct row *empty = &draft->rows.items[--draft->rows.count];
        row.statement |= same_line(empty, &row) && empty->statement;
    }
    uint32_t stretch_start = draft->open_count ? open_scope(draft, 0)->start : 0;
    bool says_nothing = has_row_from(draft, stretch_start)
                            ? same_line(&vector_last(&draft->rows), &row) && !row.statement
                            : !row.line;
    if (!says_nothing)
        vector_push(&draft->rows, row);
}

static int assemble(const struct draft *draft, struct block head, const struct jitsym_insn *insns,
                    const struct jitsym_frame_step *steps, struct block **out)
{
    head.scope_count = draft->scopes.count;
    head.row_count = draft->rows.count;
    head.mark_count = draft->marks.count;
    head.variable_count = draft->variables.count;
    size_t insns_size = head.insn_count * sizeof *insns;
    size_t scopes_size = head.scope_count * sizeof(struct scope);
    size_t details_size = head.insn_count ? head.scope_count * sizeof(struct scope_detail) : 0;
    size_t rows_size = head.row_count * sizeof(struct row);
    size_t marks_size = head.mark_count * sizeof(struct mark);
    size_t steps_size = head.step_count * sizeof *steps;
    size_t variables_size = head.variable_count * sizeof(struct variable);
    size_t size = sizeof head + insns_size + scopes_size + details_size + rows_size + marks_size +
                  steps_size + variables_size + draft->strings.size;
    /* The jitdump repeats the frame for each stretch. */
    uint64_t frame_steps = head.flags & BLOCK_OWN_FRAME ? head.step_count : head.owner->frame.count;
    if (is_too_large(draft) || head.scope_count * frame_steps * sizeof *steps > LIMIT_RECORD_SIZE)
        return -E2BIG;
    if (draft->scopes.failed || draft->details.failed || draft->rows.failed ||
        draft->marks.failed || draft->variables.failed || draft->strings.failed)
        return -ENOMEM;

    struct buffer record = {.data = jitsym__heap_allocate(size), .capacity = size, .fixed = true};
    if (!record.data)
        return -ENOMEM;
    put_bytes(&record, &head, sizeof head);
    put_bytes(&record, insns, insns_size);
    put_bytes(&record, draft->scopes.items, scopes_size);
    put_bytes(&record, draft->details.items, details_size);
    put_bytes(&record, draft->rows.items, rows_size);
    put_bytes(&record, draft->marks.items, marks_size);
    put_bytes(&record, steps, steps_size);
    put_bytes(&record, draft->variables.items, variables_size);
    put_buffer(&record, &draft->strings);
    *out = (struct block *)record.data;
    return 0;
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

int jitsym__draft_finish(struct draft *draft, const struct block *head,
                         const struct jitsym_insn *insns, const struct jitsym_frame_step *steps,
                         struct block **out)
{
    struct block final = *head;
    final.flags |= draft->block_flags;
    jitsym__draft_close(draft, 0, head->size);
    if (has_row_from(draft, head->size))
        draft->rows.count--;
    while (draft->marks.count && vector_last(&draft->marks).offset >= head->size)
        draft->marks.count--;
    if (head->flags & BLOCK_PREAMBLE && !describe_preamble(draft, head->entry_point))
        final.flags &= ~BLOCK_PREAMBLE;
    if (draft->scopes.count)
        draft->scopes.items->start = 0; /* the bytes before the entry point */
    if (head->insn_count)
        has_details_up_to(draft, draft->scopes.count);

    int error = assemble(draft, final, insns, steps, out);
    jitsym__draft_free(draft);
    return error;
}
