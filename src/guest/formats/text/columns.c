#include "guest/formats/text/columns.h"

static bool is_number(const char *word)
{
    uint64_t value;
    return word_has_digit(word) && jitsym__words_hex(word, &value);
}

/* A kind, a section or a file. */
static bool describes_symbol(const char *word)
{
    return *word == '.' || begins_with(word, "(__") || jitsym__words_is_file(word) ||
           jitsym__words_is_among(
               word, "= : - -> | func function object notype code text data label proc "
                     "global local weak static public extern export default arm thumb");
}

/* The first of these characters outside all brackets, or NULL. An operator's name has its own. */
static const char *find_unbracketed(const char *name, const char *characters)
{
    for (size_t depth = 0; *name && !begins_with(name, "operator"); name++) {
        if (!depth && strchr(characters, *name))
            return name;
        depth += strchr("<([{", *name) ? 1 : depth && strchr(">)]}", *name) ? -1 : 0;
    }
    return NULL;
}

/* As in "stage 1" and "stage 2", where the number must belong to the name. */
static bool differs_in_last_word_alone(const char *name, const char *other)
{
    size_t length = jitsym__words_last(name) - name;
    return length && other && (size_t)(jitsym__words_last(other) - other) == length &&
           strncmp(name, other, length) == 0;
}

/* For a name of several words. A demangler puts some after the parameters, as in "f() (.cold)". */
static bool has_column_beside(const char *name, bool is_symbol)
{
    const char *last = jitsym__words_last(name);
    bool has_parameters = memchr(name, '(', last - name);
    bool is_note = (*last == '[' && ends_with(last, "]")) || (*last == '(' && !has_parameters);
    /* A template's result type may be any word, or stand round it: "char (&f<int>()) [2]". */
    if (is_symbol && strchr(name, '<') && strchr(name, '('))
        return is_number(last) || jitsym__words_is_file(last);
    if (is_number(name) || (word_length(name) == 1 && !is_symbol) || is_note || strstr(name, "  "))
        return true;
    if (ends_with(last, ")") || ends_with(last, "]"))
        return !is_symbol && !strchr(name, '<') &&
               (describes_symbol(name) || jitsym__words_is_file(last));
    /* People who write a phrase put no identifier into it. */
    bool has_identifier =
        !is_symbol && !has_parameters && (strchr(name, '_') || jitsym__words_after(name, "main"));
    return describes_symbol(name) || describes_symbol(last) || is_number(last) || has_identifier ||
           jitsym__words_is_file(next_word(name));
}

void jitsym__columns_note(struct column_signs *signs, const struct text_line *line,
                          const char *name, bool is_symbol)
{
    bool has_tab = strchr(name, '\t');
    bool is_suspect = has_tab || *name == '"' || (!is_symbol && find_unbracketed(name, ",;|=")) ||
                      (find_unbracketed(name, BLANKS) && has_column_beside(name, is_symbol));
    if (is_suspect && !has_tab && differs_in_last_word_alone(name, signs->previous_name) &&
        !describes_symbol(name) && !is_number(name) && word_length(name) > 1) {
        is_suspect = false;
        signs->suspect_count -= signs->suspect_count == 1; /* the first of the series */
    }
    if (is_suspect && !signs->suspect_count++)
        signs->first_suspect = line;
    signs->is_certain |= is_suspect && (has_tab || is_symbol);
    signs->name_count++;
    signs->previous_name = name;
}

int jitsym__columns_check(const struct column_signs *signs, const struct text_file *file)
{
    bool is_the_rule = signs->suspect_count == signs->name_count ||
                       (signs->suspect_count > 1 && 2 * signs->suspect_count >= signs->name_count);
    if (!signs->suspect_count || !(signs->is_certain || is_the_rule))
        return 0;
    return jitsym__text_file_refuse(
        file, signs->first_suspect,
        "ambiguous: another column seems to stand beside the name; keep only "
        "ADDRESS [SIZE] NAME, or join a name's words with _");
}
