#include "gdb/wishes.h"

#include "gdb/catalogs.h"
#include "gdb/pattern.h"

static bool has_trap(const struct catalog *catalog, const struct block *block,
                     const struct stretch *stretch)
{
    size_t function = block_detail(block, stretch->scope).symbol;
    const struct jitsym_insn *first = NULL;
    for (const struct jitsym_insn *insn = stretch->insns;
         insn < stretch->insns + stretch->insn_count; insn++) {
        if (insn->flags & JITSYM_INSN_NO_PC)
            continue;
        first = first ? first : insn;
        uint64_t offset = stretch->scope->guest_offset + (insn->guest_pc - first->guest_pc);
        if (jitsym__catalog_has_trap(catalog, function, offset))
            return true;
    }
    /* The emulator may not have listed the body's own PC. */
    return stretch->scope->flags & SCOPE_HAS_BODY &&
           jitsym__catalog_has_trap_at_body(catalog, function);
}

bool jitsym__wishes_match(const struct block *block)
{
    struct helper_request *request = &jitsym__link()->request;
    bool matches = request->has_unmatchable;
    for (uint32_t i = 0; i < request->pattern_count && i < MOST_PATTERNS; i++)
        matches |= jitsym__pattern_matches(&request->patterns[i], block);
    return matches;
}

bool jitsym__wishes_include(const struct block *block)
{
    struct helper_link *link = jitsym__link();
    bool needs_patterns = link->request.leaves_no_trap;
    for (struct stretch stretch = {0}; next_stretch(block, &stretch);) {
        const struct catalog *catalog = jitsym__catalogs_find(block, stretch.scope);
        if (catalog && has_trap(catalog, block, &stretch))
            return true;
        needs_patterns |= !catalog;
    }
    if (!needs_patterns)
        return false;
    link->report.uncatalogued_count++;
    link->report.unmatched_count += link->request.has_unmatchable;
    return jitsym__wishes_match(block);
}

bool jitsym__wishes_are_excluded(const struct block *block)
{
    for (struct stretch stretch = {0}; next_stretch(block, &stretch);) {
        const struct catalog *catalog = jitsym__catalogs_find(block, stretch.scope);
        if (!catalog || has_trap(catalog, block, &stretch))
            return false;
    }
    return true;
}
