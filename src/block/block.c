#include "block/block.h"

#include "util/map.h"
#include "util/text.h"

#include <stdlib.h>

bool jitsym__block_next_of_several_stretches(const struct block *block, struct stretch *stretch)
{
    const struct scope *scopes_end = block_scopes(block) + block->scope_count;
    const struct row *rows_end = block_rows(block) + block->row_count;
    const struct mark *marks_end = block_marks(block) + block->mark_count;
    const struct jitsym_insn *insns_end = block_insns(block) + block->insn_count;

    struct stretch next = {block_scopes(block), .rows = block_rows(block),
                           .marks = block_marks(block), .insns = block_insns(block)};
    if (stretch->scope) {
        next.scope = stretch->scope + 1 + stretch->inline_count;
        next.rows = stretch->rows + stretch->row_count;
        next.marks = stretch->marks + stretch->mark_count;
        next.insns = stretch->insns + stretch->insn_count;
    }
    if (next.scope == scopes_end)
        return false;

    next.detail = block_detail(block, next.scope);
    for (const struct scope *scope = next.scope + 1; scope < scopes_end && scope->depth; scope++)
        next.inline_count++;
    for (const struct row *row = next.rows; row < rows_end && row->offset < next.scope->end; row++)
        next.row_count++;
    for (const struct mark *mark = next.marks; mark < marks_end && mark->offset < next.scope->end;
         mark++)
        next.mark_count++;
    for (const struct jitsym_insn *insn = next.insns;
         insn < insns_end && insn->host_offset < next.scope->end; insn++)
        next.insn_count++;
    *stretch = next;
    return true;
}

void jitsym__block_put_scope_offset(struct buffer *out, const struct block *block,
                                    const struct scope *scope)
{
    put_text(out, "+0x");
    jitsym__text_put_hex(out, block_detail(block, scope)->guest_offset);
}

void jitsym__block_put_scope_name(struct buffer *out, const struct block *block,
                                  const struct scope *scope)
{
    put_text(out, block_string(block, scope->name));
    if (scope->flags & SCOPE_CONTINUES)
        jitsym__block_put_scope_offset(out, block, scope);
    put_u8(out, 0);
}

static uint32_t later(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t last_string_but_files(const struct block *block)
{
    uint32_t last = 0;
    for (uint32_t i = 0; i < block->scope_count; i++)
        last = later(last, block_scopes(block)[i].name);
    for (uint32_t i = 0; i < block_detail_count(block); i++) {
        const struct scope_detail *detail = &block_details(block)[i];
        last = later(later(last, detail->linkage), later(detail->aliases, detail->module_name));
        last = later(last, later(detail->source_name, detail->source_linkage));
    }
    for (uint32_t i = 0; i < block->variable_count; i++)
        last = later(last, block_variables(block)[i].name);
    return last;
}

uint32_t jitsym__block_last_string(const struct block *block)
{
    uint32_t last = last_string_but_files(block);
    for (size_t i = 0; !(block->flags & BLOCK_STORED) && i < block_file_count(block); i++)
        last = later(last, block_file_at(block, i));
    return last;
}

static size_t size_up_to(const struct block *block, uint32_t last_string)
{
    return block->strings + last_string + strlen(block_string(block, last_string)) + 1;
}

size_t jitsym__block_record_size(const struct block *block)
{
    return size_up_to(block, jitsym__block_last_string(block));
}

static void set_file_at(struct block *block, size_t place, uint32_t file)
{
    size_t after_rows = place - block->row_count;
    if (place < block->row_count)
        ((struct row *)block_rows(block))[place].file = file;
    else if (after_rows < block->mark_count)
        ((struct mark *)block_marks(block))[after_rows].file = file;
    else
        ((struct scope_detail *)block_details(block))[after_rows - block->mark_count].call_file =
            file;
}

struct block *jitsym__block_copy_renamed(const struct block *block, file_namer *name, void *data)
{
    struct buffer copy = {0};
    struct map done = {0}; /* from a file to the copy's string for it */
    put_bytes(&copy, block, size_up_to(block, last_string_but_files(block)));
    if (!copy.data)
        return NULL;
    for (size_t i = 0; !copy.failed && i < block_file_count(block); i++) {
        uint32_t file = block_file_at(block, i);
        uint32_t string = file ? jitsym__map_get(&done, file) : 0;
        if (file && !string) {
            const char *text = name(data, block, file);
            string = copy.size - block->strings;
            put_string(&copy, text ? text : "");
            copy.failed |= !text || !jitsym__map_set(&done, file, string);
        }
        set_file_at((struct block *)copy.data, i, string);
    }
    jitsym__map_free(&done);
    if (copy.failed)
        buffer_free(&copy);
    else
        ((struct block *)copy.data)->flags &= ~BLOCK_STORED;
    return (struct block *)copy.data;
}

static const char *same_name(void *unused, const struct block *block, uint32_t file)
{
    (void)unused;
    return block_file(block, file);
}

struct block *jitsym__block_copy(const struct block *block, uint64_t start)
{
    struct block *copy = jitsym__block_copy_renamed(block, same_name, NULL);
    if (copy)
        copy->start = start;
    return copy;
}
