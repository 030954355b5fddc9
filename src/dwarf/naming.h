/* Names the parts of a block, so that a breakpoint on a function finds only its entry point. */
#ifndef JITSYM_DWARF_NAMING_H
#define JITSYM_DWARF_NAMING_H

#include "block/block.h"

/* How functions are named for each reader. docs/architecture.md has the reasons. */
enum naming {
    NAMING_GDB,  /* `fn` nested in another function: shown as fn, but no place for `break fn` */
    NAMING_LLDB, /* `fn+0x18`, since lldb stops in nested functions too */
    NAMING_PERF  /* `fn+0x18`, as its symbol is; inlined calls by their plain names */
};

/* Every function is also in this namespace, where none of the host's is. */
#define GUEST_SCOPE "guest"

/* A function's DW_AT_name, and its DW_AT_linkage_name or an empty string. */
struct function_names {
    const char *name, *linkage;
};

static inline struct function_names naming_names(const struct block *block,
                                                 const struct scope *scope, enum naming naming)
{
    const struct scope_detail *detail = block_detail(block, scope);
    if (naming == NAMING_GDB && detail->source_name)
        return (struct function_names){block_string(block, detail->source_name),
                                       block_string(block, detail->source_linkage)};
    return (struct function_names){block_string(block, scope->name),
                                   block_string(block, detail->linkage)};
}

/* Whether `break fn` is to stop in the scope. */
static inline bool is_entry_point_for(const struct scope *scope, enum naming naming)
{
    return naming == NAMING_GDB ? scope_is_entered(scope) : !(scope->flags & SCOPE_CONTINUES);
}

/* `fn+0xOFF`, with a terminator. */
void jitsym__naming_put_continuation(struct buffer *out, const struct block *block,
                                     const struct scope *scope, enum naming naming);

/* The name for an ELF symbol: mangled where the reader can demangle it. With a terminator. */
void jitsym__naming_put_symbol(struct buffer *out, const struct block *block,
                               const struct scope *scope, enum naming naming);

/* The length of `fn` in the compiler's clone `fn.constprop.0`; 0 for any other name. */
size_t jitsym__naming_clone_stem_length(const char *name);

/*
 * gdb prefers any DWARF function to the host's ELF symbols, and calls `malloc` to evaluate
 * expressions. Such a function goes into GUEST_SCOPE: `break` looks into every C++ namespace, and
 * expressions do not.
 */
static inline bool shadows_host(const struct block *block, const struct scope *scope)
{
    const char *name = block_string(block, scope->name);
    return scope->flags & SCOPE_SHADOWS_HOST || (*name == 'm' && strcmp(name, "malloc") == 0);
}

/* Whether the block's unit must say that it is C++. */
bool jitsym__naming_needs_cxx(const struct block *block);

/*
 * For a debugger, bytes without a line before a block's entry point are a piece of their own that
 * continues the function, so that a breakpoint on it lands at the entry point. Returns where the
 * stretch proper starts.
 */
static inline uint32_t start_after_piece(const struct block *block, const struct scope *stretch)
{
    return stretch->start || block->flags & BLOCK_PREAMBLE ? stretch->start : block->entry_point;
}

#endif
