#ifndef JITSYM_ELF_INFO_H
#define JITSYM_ELF_INFO_H

#include "elf/blocks.h"
#include "elf/file.h"

/* Adds .debug_info, .debug_line and .debug_abbrev. */
void jitsym__put_debug_sections(struct elf_writer *writer, struct block_list list,
                                enum naming naming);

/* The name for an ELF symbol: mangled where the reader can demangle it. With a terminator. */
void jitsym__put_symbol_name(struct buffer *out, const struct block *block,
                             const struct scope *scope);

/*
 * For a debugger, the bytes before a block's entry are a piece of their own that continues the
 * function, so that a breakpoint on it lands at the entry. Returns how many pieces the stretch has.
 */
static inline size_t split_at_entry(const struct block *block, const struct scope *stretch,
                                    struct scope pieces[2])
{
    pieces[0] = pieces[1] = *stretch;
    if (stretch->start || !block->entry)
        return 1;
    pieces[0].end = pieces[1].start = block->entry;
    pieces[0].flags |= SCOPE_CONTINUES;
    return 2;
}

#endif
