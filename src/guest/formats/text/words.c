#include "guest/formats/text/words.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

bool jitsym__words_hex(const char *word, uint64_t *value)
{
    const char *digits = word + (word[0] == '0' && (word[1] | ' ') == 'x' ? 2 : 0);
    size_t count = strspn(digits, HEX_DIGITS);
    if (!count || (digits[count] && !is_blank(digits[count])))
        return false;
    errno = 0;
    *value = strtoull(digits, NULL, 16);
    return errno == 0;
}

char *jitsym__words_take_hex(const char *word, uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++, word = next_word(word)) {
        if (!jitsym__words_hex(word, &values[i]))
            return NULL;
    }
    return (char *)word;
}

static bool are_same_word(const char *a, const char *b)
{
    return word_length(a) == word_length(b) && strncasecmp(a, b, word_length(a)) == 0;
}

char *jitsym__words_after(const char *text, const char *words)
{
    for (; *words; words = next_word(words), text = next_word(text)) {
        if (!are_same_word(text, words))
            return NULL;
    }
    return (char *)text;
}

bool jitsym__words_is_among(const char *word, const char *list)
{
    while (*list && !are_same_word(word, list))
        list = next_word(list);
    return *list;
}

bool jitsym__words_is_file(const char *word)
{
    size_t length = word_length(word);
    const char *colon = memrchr(word, ':', length);
    if (colon && colon > word && colon[-1] != ':' && colon + 1 < word + length &&
        colon + 1 + strspn(colon + 1, DECIMAL_DIGITS "?") == word + length)
        return true;
    const char *dot = memrchr(word, '.', length);
    return dot && jitsym__words_is_among(
                      dot + 1, "a asm c cc cp cpp cxx dll elf exe h ko lib o o) obj rs s so");
}

char *jitsym__words_last(const char *text)
{
    const char *word = text + strlen(text);
    while (word > text && !is_blank(word[-1]))
        word--;
    return (char *)word;
}

void jitsym__words_cut(char *text, char *end)
{
    while (end > text && is_blank(end[-1]))
        end--;
    *end = '\0';
}

void jitsym__words_cut_comment(char *text)
{
    char *word = text;
    while (*word && *word != '#' && *word != ';' && !begins_with(word, "//"))
        word = next_word(word);
    jitsym__words_cut(text, word);
}
