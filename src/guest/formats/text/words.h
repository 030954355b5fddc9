/* The words of a line in a symbol file. */
#ifndef JITSYM_GUEST_FORMATS_TEXT_WORDS_H
#define JITSYM_GUEST_FORMATS_TEXT_WORDS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define BLANKS " \t\f\v\x1a" /* old DOS tools end a file with the last */
#define DECIMAL_DIGITS "0123456789"
#define HEX_DIGITS DECIMAL_DIGITS "abcdefABCDEF"

static inline bool is_blank(char c)
{
    return c && strchr(BLANKS, c);
}

static inline size_t word_length(const char *word)
{
    return strcspn(word, BLANKS);
}

/* Empty after the last one. */
static inline char *next_word(const char *word)
{
    word += word_length(word);
    return (char *)word + strspn(word, BLANKS);
}

static inline bool word_has_digit(const char *word)
{
    return strcspn(word, DECIMAL_DIGITS) < word_length(word);
}

static inline bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static inline bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* Whether the word is a 64-bit hex number, with or without 0x. */
bool jitsym__words_hex(const char *word, uint64_t *value);

/* Reads so many hex words in a row, and returns what follows them, or NULL. */
char *jitsym__words_take_hex(const char *word, uint64_t *values, size_t count);

/* If the text begins with these words, in any case and with any blanks, what follows; or NULL. */
char *jitsym__words_after(const char *text, const char *words);

/* Whether the word is one of those in the list, in any case. */
bool jitsym__words_is_among(const char *word, const char *list);

/* Whether it is that of a source, an object or a library, or a place such as "a.c:12". */
bool jitsym__words_is_file(const char *word);

/* The text itself if it has one word. It must not end in a blank. */
char *jitsym__words_last(const char *text);

/* Ends the text before the blanks that precede `end`. */
void jitsym__words_cut(char *text, char *end);
void jitsym__words_cut_comment(char *text);

/* csv.c: the fields in a line of CSV, as Ghidra writes it or as a spreadsheet saves it again. */

/*
 * Cuts the next field out of the text, without its quotes, escapes and outer blanks, and moves on.
 * After the last field *text is NULL. Returns NULL if the field's quotes do not pair up.
 */
char *jitsym__csv_take_field(char **text, char separator);

#endif
