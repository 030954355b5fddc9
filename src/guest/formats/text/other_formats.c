#include "guest/formats/text/text_file.h"

#define USE_NM "; load the ELF file itself, or the output of `nm -S`"

/* 0000000000401126 l     F .text	000000000000001a              name */
static bool is_of_objdump(const char *text)
{
    uint64_t number;
    if (strstr(text, "file format ") && !jitsym__words_hex(text, &number))
        return true;
    const char *word = jitsym__words_take_hex(text, &number, 1);
    while (word && *word && word_length(word) <= 2 &&
           strspn(word, "lgu!wCWIidDFfO") >= word_length(word))
        word = next_word(word);
    return word && (*word == '.' || *word == '*') &&
           word_length(next_word(word)) == word_length(text) &&
           jitsym__words_hex(next_word(word), &number);
}

/* 12: 0000000000401126    26 FUNC    LOCAL  DEFAULT   14 name */
static bool is_of_readelf(const char *text)
{
    uint64_t numbers[2];
    const char *type = jitsym__words_take_hex(next_word(text), numbers, 2);
    return jitsym__words_after(text, "Symbol table") ||
           (text[word_length(text) - 1] == ':' && type &&
            jitsym__words_is_among(type, "FUNC NOTYPE OBJECT"));
}

static bool is_of_readobj(const char *text)
{
    return jitsym__words_after(text, "Symbol {");
}

static bool is_type_letter(const char *word)
{
    return word_length(word) == 1 && strchr("TtWw", *word);
}

/* name T 401126 1a */
static bool is_of_posix_nm(const char *text)
{
    uint64_t number;
    const char *type = next_word(text);
    return !jitsym__words_hex(text, &number) && is_type_letter(type) &&
           jitsym__words_hex(next_word(type), &number);
}

/* name |0000000000401126|   t  |  FUNC|000000000000001a|     |.text */
static bool is_of_sysv_nm(const char *text)
{
    const char *bar = strchr(text, '|');
    size_t digits = bar ? strspn(bar + 1, HEX_DIGITS) : 0;
    return digits >= 8 && bar[1 + digits] == '|';
}

/* FILE:0000000000401126 T name, and LLVM's FILE: 0000000000401126 T name */
static bool is_of_nm_with_files(const char *text)
{
    const char *colon = memrchr(text, ':', word_length(text));
    const char *address = colon && is_blank(colon[1]) ? next_word(text) : colon ? colon + 1 : "";
    uint64_t number;
    return word_length(address) >= 8 && jitsym__words_hex(address, &number) &&
           (is_type_letter(next_word(address)) || is_type_letter(next_word(next_word(address))));
}

/* 01:4000 name, and 0001:00000040 name */
static bool has_bank(const char *text)
{
    size_t digits = strspn(text, HEX_DIGITS);
    uint64_t number;
    return digits && text[digits] == ':' && jitsym__words_hex(text + digits + 1, &number);
}

static bool is_of_ppsspp_map(const char *text)
{
    return jitsym__words_after(text, ".module");
}

static const struct {
    bool (*has_row)(const char *text);
    const char *cause;
} other_listings[] = {
    {is_of_objdump, "this is a listing by objdump" USE_NM},
    {is_of_readelf, "this is a listing by readelf" USE_NM},
    {is_of_readobj, "this is a listing by llvm-readobj" USE_NM},
    {is_of_posix_nm, "the name comes before the hex address, as from `nm -P`" USE_NM},
    {is_of_sysv_nm, "this is nm's System V format" USE_NM},
    {is_of_nm_with_files, "a file's name comes before the hex address, as from `nm -A`" USE_NM},
    {has_bank, "the hex address has a bank or a segment; write the PC that the emulator uses"},
    {is_of_ppsspp_map,
     "this is PPSSPP's map, whose addresses count from modules; save a .sym file"},
};

int jitsym__other_formats_refuse(const struct text_file *file)
{
    for (size_t i = 0; i < COUNT_OF(other_listings); i++) {
        const struct text_line *line = jitsym__text_file_find(file, other_listings[i].has_row);
        if (line)
            return jitsym__text_file_refuse(file, line, other_listings[i].cause);
    }
    return 0;
}
