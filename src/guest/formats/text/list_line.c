#include "guest/formats/text/list_line.h"

#include "guest/formats/text/words.h"

/* One of nm's letters, with a name after it. */
static bool is_nm_type(const char *word)
{
    return *word && strchr("AaBbCcDdGgiINnpRrSsTtUuVvWw?-", *word) && is_blank(word[1]);
}

static const char *parse_after_address(char *word, struct symbol_line *line)
{
    char *third = next_word(word);
    uint64_t number = 0;
    bool is_number = jitsym__words_hex(word, &number);
    if (!*word || (!*third && is_number && *word <= '9'))
        return "the name is missing";

    if (is_number && *third && (word_has_digit(word) || (is_nm_type(third) && !is_nm_type(word)))) {
        line->size = number;
        word = third;
        line->type = is_nm_type(word) ? *word : '\0';
    } else if (is_number && *third) {
        line->name_after_size = third;
        line->doubtful_size = number;
    } else if (is_nm_type(word)) {
        line->type = *word;
    }
    line->name = line->type ? next_word(word) : word;
    return line->size > UINT64_MAX - line->address ||
                   line->doubtful_size > UINT64_MAX - line->address
               ? "the size passes the end of the address space"
               : NULL;
}

const char *jitsym__list_line_parse(char *text, struct symbol_line *line)
{
    *line = (struct symbol_line){0};
    jitsym__words_cut_comment(text);
    char *word = text + strspn(text, BLANKS);
    /* nm gives undefined symbols no address, and puts "FILE:" above each file's. */
    bool is_undefined = is_nm_type(word) && strchr("Uvw", *word);
    if (!*word || is_undefined || (!*next_word(word) && word[strlen(word) - 1] == ':'))
        return NULL;
    if (!jitsym__words_hex(word, &line->address))
        return "it does not start with a 64-bit hex address and a blank; expected ADDRESS [SIZE] "
               "NAME";
    line->is_symbol = true;
    return parse_after_address(next_word(word), line);
}
