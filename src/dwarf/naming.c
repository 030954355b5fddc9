#include "dwarf/naming.h"

#include "util/signature.h"
#include "util/text.h"

/* No parameters, or gdb would take it for `fn` itself. */
void jitsym__naming_put_continuation(struct buffer *out, const struct block *block,
                                     const struct scope *scope, enum naming naming)
{
    const char *name = block_string(block, scope->name);
    size_t length = strlen(name);
    const struct scope_detail *detail = block_detail(block, scope);
    if (detail->linkage || detail->source_linkage) {
        const struct signature parts = jitsym__signature_split(name);
        length = parts.name + parts.name_length - name;
    }
    /* Nor a suffix such as "@plt", since gdb demangles what stands before that. */
    if (detail->linkage && naming == NAMING_GDB && strcspn(name, "@") < length)
        length = strcspn(name, "@");
    jitsym__text_put_printable_part(out, name, length);
    jitsym__block_put_scope_offset(out, block, scope);
    put_u8(out, 0);
}

void jitsym__naming_put_symbol(struct buffer *out, const struct block *block,
                               const struct scope *scope, enum naming naming)
{
    uint32_t linkage = block_detail(block, scope)->linkage;
    if (!is_entry_point_for(scope, naming))
        jitsym__naming_put_continuation(out, block, scope, naming);
    else
        jitsym__text_put_printable_string(out,
                                          block_string(block, linkage ? linkage : scope->name));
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

bool jitsym__naming_needs_cxx(const struct block *block)
{
    for (const struct scope *scope = block_scopes(block);
         scope < block_scopes(block) + block->scope_count; scope++) {
        if (scope->flags & SCOPE_CXX ||
            (scope->flags & SCOPE_SHADOWS_HOST && scope_is_entered(scope) && block->row_count))
            return true;
    }
    return false;
}
