/* What the parts of a block are called, so that a breakpoint on a function finds only its entry. */
#ifndef JITSYM_ELF_NAMING_H
#define JITSYM_ELF_NAMING_H

#include "block/block.h"

/* How functions are named for each reader. docs/architecture.md has the reasons. */
enum naming {
    NAMING_GDB,  /* `fn` nested in `fn+0x18`: shown as fn, but no place for `break fn` */
    NAMING_LLDB, /* `fn+0x18`, since lldb stops in nested functions too */
    NAMING_PERF  /* `fn+0x18`, as its symbol is; inlined calls by their plain names */
};

/* `fn+0xOFF`, with a terminator. */
void jitsym__naming_put_continuation(struct buffer *out, const struct block *block,
                                     const struct scope *scope);

/* The name for an ELF symbol: mangled where the reader can demangle it. With a terminator. */
void jitsym__naming_put_symbol(struct buffer *out, const struct block *block,
                               const struct scope *scope);

/* The length of `fn` in the compiler's clone `fn.constprop.0`; 0 for any other name. */
size_t jitsym__naming_clone_stem_length(const char *name);

/*
 * gdb prefers any DWARF function to the host's ELF symbols, and calls `malloc` to evaluate
 * expressions. Such a name is left to our own ELF symbol, which still serves `break`.
 */
static inline bool shadows_host(const struct block *block, const struct scope *scope)
{
    const char *name = block_string(block, scope->name);
    return scope->flags & SCOPE_SHADOWS_HOST || (*name == 'm' && strcmp(name, "malloc") == 0);
}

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
