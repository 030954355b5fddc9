#include "gdb/wishes.h"

#include "gdb/catalogs.h"
#include "gdb/pattern.h"

static bool has_trap(const struct catalog *catalog, const struct block *block,
                     const struct stretch *stretch)
{
    const struct scope_detail detail = block_detail(block, stretch->scope);
    size_t function = detail.symbol;
    const struct jitsym_insn *first = &block_insns(block)[detail.first_insn];
    /* Those at the block's very end have no code, and so lie in no stretch. */
    const struct jitsym_insn *end = stretch->scope->end == block->size
                                        ? block_insns(block) + block->insn_count
                                        : stretch->insns + stretch->insn_count;
    for (const struct jitsym_insn *insn = stretch->insns; insn < end; insn++) {
        uint64_t offset = stretch->scope->guest_offset + (insn->guest_pc - first->guest_pc);
        if (insn_is_start(insn) && jitsym__catalog_has_trap(catalog, function, offset))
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
        needs_patterns |= !catalog || stretch.scope->flags & SCOPE_SHARES_START;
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
        if (!catalog || stretch.scope->flags & SCOPE_SHARES_START ||
            has_trap(catalog, block, &stretch))
            return false;
    }
    return true;
}
