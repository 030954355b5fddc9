#include "guest/formats/text_line.h"

#include "util/bounds.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\f\v\x1a"; /* old DOS tools end a file with the last */
static const char hex_digits[] = "0123456789abcdefABCDEF";

static bool is_blank(char c)
{
    return c && strchr(blanks, c);
}

static const char *next_word(const char *word)
{
    word += strcspn(word, blanks);
    return word + strspn(word, blanks);
}

/* Tables that are copied from a web page have these. */
static void replace_no_break_spaces(char *text)
{
    char *out = text;
    for (; *text; text++) {
        bool is_space = strncmp(text, "\xc2\xa0", 2) == 0;
        *out++ = is_space ? ' ' : *text;
        text += is_space;
    }
    *out = '\0';
}

static void cut_comment_and_blanks(char *text)
{
    size_t length = 0;
    for (size_t i = 0; text[i]; i++) {
        bool is_comment = text[i] == '#' || text[i] == ';' || strncmp(text + i, "//", 2) == 0;
        if (is_comment && (i == 0 || is_blank(text[i - 1])))
            break;
        if (!is_blank(text[i]))
            length = i + 1;
    }
    text[length] = '\0';
}

static bool parse_hex(const char *word, uint64_t *value)
{
    const char *digits = word + (word[0] == '0' && (word[1] | ' ') == 'x' ? 2 : 0);
    size_t count = strspn(digits, hex_digits);
    if (!count || (digits[count] && !is_blank(digits[count])))
        return false;
    errno = 0;
    *value = strtoull(digits, NULL, 16);
    return errno == 0;
}

/* One of nm's letters, with a name after it. */
static bool is_type(const char *word)
{
    return *word && strchr("AaBbCcDdGgiINnpRrSsTtUuVvWw?-", *word) && is_blank(word[1]);
}

static bool has_digit(const char *word)
{
    return strcspn(word, "0123456789") < strcspn(word, blanks);
}

static const char *parse_after_address(const char *word, struct symbol_line *line)
{
    const char *third = next_word(word);
    uint64_t number = 0;
    bool is_number = parse_hex(word, &number);
    if (!*word || (!*third && is_number && *word <= '9'))
        return "the name is missing";

    if (is_number && *third && (has_digit(word) || (is_type(third) && !is_type(word)))) {
        line->size = number;
        word = third;
        line->type = is_type(word) ? *word : '\0';
    } else if (is_number && *third) {
        line->name_after_size = third;
        line->doubtful_size = number;
    } else if (is_type(word)) {
        line->type = *word;
    }
    line->name = line->type ? next_word(word) : word;
    if (strlen(line->name) > LIMIT_NAME_LENGTH)
        return "the name is past the limit of 65535 bytes";
    return line->size > UINT64_MAX - line->address ||
                   line->doubtful_size > UINT64_MAX - line->address
               ? "the size passes the end of the address space"
               : NULL;
}

const char *jitsym__text_line_parse(char *text, struct symbol_line *line)
{
    *line = (struct symbol_line){0};
    replace_no_break_spaces(text);
    cut_comment_and_blanks(text);
    const char *word = text + strspn(text, blanks);
    /* nm gives undefined symbols no address, and puts "FILE:" above each file's. */
    bool is_undefined = is_type(word) && strchr("Uvw", *word);
    if (!*word || is_undefined || (!*next_word(word) && word[strlen(word) - 1] == ':'))
        return NULL;
    if (*word == '\033')
        return "it starts with a terminal's colour code; save the list without colours";
    if (!parse_hex(word, &line->address))
        return "it does not start with a 64-bit hex address and a blank; expected ADDRESS [SIZE] "
               "NAME";
    line->is_symbol = true;
    return parse_after_address(next_word(word), line);
}
