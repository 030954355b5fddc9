#include "block/block.h"

#include "util/text.h"

#include <stdlib.h>

bool jitsym__block_next_of_several_stretches(const struct block *block, struct stretch *stretch)
{
    const struct scope *scopes_end = block_scopes(block) + block->scope_count;
    const struct row *rows_end = block_rows(block) + block->row_count;
    const struct mark *marks_end = block_marks(block) + block->mark_count;
    const struct jitsym_insn *insns_end = block_insns(block) + block->insn_count;

    struct stretch next = {
        block_scopes(block), block_rows(block), block_marks(block), block_insns(block), 0, 0, 0, 0};
    if (stretch->scope) {
        next.scope = stretch->scope + 1 + stretch->inline_count;
        next.rows = stretch->rows + stretch->row_count;
        next.marks = stretch->marks + stretch->mark_count;
        next.insns = stretch->insns + stretch->insn_count;
    }
    if (next.scope == scopes_end)
        return false;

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

void jitsym__block_put_scope_offset(struct buffer *out, const struct scope *scope)
{
    put_text(out, "+0x");
    jitsym__text_put_hex(out, scope->guest_offset);
}

void jitsym__block_put_scope_name(struct buffer *out, const struct block *block,
                                  const struct scope *scope)
{
    put_text(out, block_string(block, scope->name));
    if (scope->flags & SCOPE_CONTINUES)
        jitsym__block_put_scope_offset(out, scope);
    put_u8(out, 0);
}

uint32_t jitsym__block_file(const struct block *block, size_t place)
{
    if (place < block->row_count)
        return block_rows(block)[place].file;
    place -= block->row_count;
    if (place < block->mark_count)
        return block_marks(block)[place].file;
    return block_scopes(block)[place - block->mark_count].call_file;
}

void jitsym__block_set_file(struct block *block, size_t place, uint32_t file)
{
    size_t after_rows = place - block->row_count;
    if (place < block->row_count)
        ((struct row *)block_rows(block))[place].file = file;
    else if (after_rows < block->mark_count)
        ((struct mark *)block_marks(block))[after_rows].file = file;
    else
        ((struct scope *)block_scopes(block))[after_rows - block->mark_count].call_file = file;
}

static uint32_t later(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

uint32_t jitsym__block_last_string(const struct block *block)
{
    uint32_t last = 0;
    for (uint32_t i = 0; i < block->scope_count; i++) {
        const struct scope *scope = &block_scopes(block)[i];
        last = later(later(last, scope->name), later(scope->linkage, scope->call_file));
        const struct scope_detail detail = block_detail(block, scope);
        last = later(later(last, detail.name), later(detail.linkage, detail.aliases));
        last = later(last, detail.module_name);
    }
    for (uint32_t i = 0; i < block->row_count; i++)
        last = later(last, block_rows(block)[i].file);
    for (uint32_t i = 0; i < block->mark_count; i++)
        last = later(last, block_marks(block)[i].file);
    for (uint32_t i = 0; i < block->variable_count; i++)
        last = later(last, block_variables(block)[i].name);
    return last;
}

size_t jitsym__block_record_size(const struct block *block)
{
    const char *text = block_string(block, jitsym__block_last_string(block));
    return (size_t)(text - (const char *)block) + strlen(text) + 1;
}

struct block *jitsym__block_copy(const struct block *block, uint64_t start)
{
    size_t size = jitsym__block_record_size(block);
    struct block *copy = malloc(size);
    if (copy) {
        memcpy(copy, block, size);
        copy->start = start;
    }
    return copy;
}
