#include "gdb/breakpoints/wanted.h"

#include "gdb/breakpoints/catalogs.h"
#include "gdb/breakpoints/mailbox.h"
#include "guest/name.h"
#include "util/text.h"

static bool has_trap(const struct catalog *catalog, const struct block *block,
                     const struct stretch *stretch)
{
    const struct scope_detail *detail = block_detail(block, stretch->scope);
    size_t function = detail->symbol;
    const struct jitsym_insn *first = &block_insns(block)[detail->first_insn];
    /* Those at the block's very end have no code, and so lie in no stretch. */
    const struct jitsym_insn *end = stretch->scope->end == block->size
                                        ? block_insns(block) + block->insn_count
                                        : stretch->insns + stretch->insn_count;
    for (const struct jitsym_insn *insn = stretch->insns; insn < end; insn++) {
        uint64_t offset = detail->guest_offset + (insn->guest_pc - first->guest_pc);
        if (insn_is_start(insn) && jitsym__catalog_has_trap(catalog, function, offset))
            return true;
    }
    /* The emulator may not have listed the body's own PC. */
    return stretch->scope->flags & SCOPE_HAS_BODY &&
           jitsym__catalog_has_trap_at_body(catalog, function);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word_character(char c)
{
    return is_digit(c) || c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

/* In a mangled name, a word follows its length and runs into what comes next. */
static bool has_word(const char *name, const char *word)
{
    bool mangled = is_mangled(name) || is_rust_symbol(name);
    size_t length = strlen(word);
    for (const char *at = name; length && (at = strstr(at, word)); at++) {
        if (mangled ||
            ((at == name || !is_word_character(at[-1])) && !is_word_character(at[length])))
            return true;
    }
    return false;
}

static bool matches_function(const struct pattern *pattern, const struct block *block)
{
    for (uint32_t i = 0; i < block->scope_count; i++) {
        const struct scope *scope = &block_scopes(block)[i];
        if (!scope_is_entered(scope) && !(scope->flags & SCOPE_ENTERS_ALIAS))
            continue;
        const struct scope_detail *detail = block_detail(block, scope);
        const uint32_t names[] = {scope->name, detail->linkage, detail->source_name,
                                  detail->source_linkage, detail->aliases};
        for (size_t j = 0; j < COUNT_OF(names); j++) {
            if (has_word(block_string(block, names[j]), pattern->text))
                return true;
        }
    }
    return false;
}

static bool ends_with_path(const char *path, const char *tail)
{
    size_t length = strlen(path);
    size_t tail_length = strlen(tail);
    if (tail_length > length || strcmp(path + length - tail_length, tail) != 0)
        return false;
    return tail_length == length || (*tail != '/' && path[length - tail_length - 1] == '/');
}

/*
 * A breakpoint on a line without code goes to the nearest later line that has some. gdb also
 * resolves paths, so any file of the same name may match; only a sure match narrows the search.
 */
static bool matches_statement(struct pattern *pattern, const char *file, uint32_t line)
{
    if (line < pattern->line || line > pattern->nearest)
        return false;
    if (ends_with_path(file, pattern->text))
        pattern->nearest = line;
    return strcmp(last_part_of(file), last_part_of(pattern->text)) == 0;
}

static bool matches_line(struct pattern *pattern, const struct block *block)
{
    bool found = false;
    for (const struct row *row = block_rows(block); row < block_rows(block) + block->row_count;
         row++)
        found |=
            row->statement && matches_statement(pattern, block_file(block, row->file), row->line);
    for (const struct mark *mark = block_marks(block);
         mark < block_marks(block) + block->mark_count; mark++)
        found |= matches_statement(pattern, block_file(block, mark->file), mark->line);
    return found;
}

static bool pattern_matches(struct pattern *pattern, const struct block *block)
{
    return pattern->line ? matches_line(pattern, block) : matches_function(pattern, block);
}

bool jitsym__wanted_by_pattern(const struct block *block)
{
    struct helper_request *request = &jitsym__mailbox.request;
    bool matches = request->has_unmatchable;
    for (uint32_t i = 0; i < request->pattern_count && i < MOST_PATTERNS; i++)
        matches |= pattern_matches(&request->patterns[i], block);
    return matches;
}

bool jitsym__wanted_includes(const struct block *block)
{
    bool needs_patterns = jitsym__mailbox.request.leaves_no_trap;
    for (struct stretch stretch = {0}; next_stretch(block, &stretch);) {
        const struct catalog *catalog = jitsym__catalogs_find(block, stretch.scope);
        if (catalog && has_trap(catalog, block, &stretch))
            return true;
        needs_patterns |= !catalog || stretch.scope->flags & SCOPE_SHARES_START;
    }
    if (!needs_patterns)
        return false;
    jitsym__mailbox.report.uncatalogued_count++;
    jitsym__mailbox.report.unmatched_count += jitsym__mailbox.request.has_unmatchable;
    return jitsym__wanted_by_pattern(block);
}

bool jitsym__wanted_excludes(const struct block *block)
{
    for (struct stretch stretch = {0}; next_stretch(block, &stretch);) {
        const struct catalog *catalog = jitsym__catalogs_find(block, stretch.scope);
        if (!catalog || stretch.scope->flags & SCOPE_SHARES_START ||
            has_trap(catalog, block, &stretch))
            return false;
    }
    return true;
}
