#include "gdb/pattern.h"

#include "guest/name.h"
#include "util/text.h"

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
        if (!scope_is_entered(scope) && !(scope->flags & SCOPE_HAS_OTHERS_ENTRY))
            continue;
        const struct scope_detail detail = block_detail(block, scope);
        const uint32_t names[] = {scope->name, scope->linkage, detail.name, detail.linkage,
                                  detail.aliases};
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
            row->statement && matches_statement(pattern, block_string(block, row->file), row->line);
    for (const struct mark *mark = block_marks(block);
         mark < block_marks(block) + block->mark_count; mark++)
        found |= matches_statement(pattern, block_string(block, mark->file), mark->line);
    return found;
}

bool jitsym__pattern_matches(struct pattern *pattern, const struct block *block)
{
    return pattern->line ? matches_line(pattern, block) : matches_function(pattern, block);
}
