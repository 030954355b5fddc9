#include "elf/naming.h"

/* The length of a demangled name without its parameters and what follows them. */
static size_t length_before_parameters(const char *name)
{
    size_t depth = 0;
    const char *at = strrchr(name, ')');
    for (; at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth)
            return at - name;
    }
    return strlen(name);
}

/* No parameters, or gdb would take it for `fn` itself. */
void jitsym__naming_put_continuation(struct buffer *out, const struct block *block,
                                     const struct scope *scope)
{
    const char *name = block_string(block, scope->name);
    put_bytes(out, name, scope->linkage ? length_before_parameters(name) : strlen(name));
    jitsym__block_put_scope_offset(out, scope);
    put_u8(out, 0);
}

void jitsym__naming_put_symbol(struct buffer *out, const struct block *block,
                               const struct scope *scope)
{
    if (scope->flags & SCOPE_CONTINUES)
        jitsym__naming_put_continuation(out, block, scope);
    else
        put_string(out, block_string(block, scope->linkage ? scope->linkage : scope->name));
}

size_t jitsym__naming_clone_stem_length(const char *name)
{
    static const char *const suffixes[] = {".constprop.", ".isra.", ".lto_priv.", ".llvm."};
    const char *dot = strchr(name, '.');
    /* These are pieces of a function, not ways into it. */
    if (!dot || strstr(dot, ".cold") || strstr(dot, ".part."))
        return 0;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (strncmp(dot, suffixes[i], strlen(suffixes[i])) == 0)
            return dot - name;
    }
    return 0;
}
