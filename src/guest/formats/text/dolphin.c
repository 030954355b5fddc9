/*
 * The map of CodeWarrior's linker, and Dolphin's, which imitates it. Newer linkers put a file
 * offset before the alignment, and a further entry into a function has no alignment.
 *
 *      .text section layout
 *        00000040 000114 80003140  4 main 	game.a main.c
 */
#include "guest/formats/text/sections.h"

#include <elf.h>

enum {
    ADDRESS_DIGITS = 8
};

enum {
    OFFSET_COLUMN,
    SIZE_COLUMN,
    ADDRESS_COLUMN,
    NUMBER_COLUMNS
};

static bool is_layout_heading(const char *text)
{
    const char *rest = jitsym__words_after(next_word(text), "section layout");
    return rest && !*rest;
}

/* What follows the first numbers, or NULL. */
static char *take_dolphin_numbers(const char *text, uint64_t numbers[NUMBER_COLUMNS])
{
    bool is_address = strspn(next_word(next_word(text)), HEX_DIGITS) == ADDRESS_DIGITS;
    return is_address ? jitsym__words_take_hex(text, numbers, NUMBER_COLUMNS) : NULL;
}

/* Older Dolphins wrote ".text" alone above their rows, and people cut a map down to the rows. */
static bool is_dolphin(const struct text_file *file)
{
    if (jitsym__text_file_find(file, is_layout_heading))
        return true;
    size_t row_count = 0;
    FOR_EACH (line, &file->lines) {
        uint64_t numbers[NUMBER_COLUMNS];
        const char *rest = take_dolphin_numbers(line->text, numbers);
        bool is_row = rest && word_has_digit(rest) && *next_word(rest) &&
                      numbers[OFFSET_COLUMN] == numbers[ADDRESS_COLUMN];
        if (!is_row && !(*line->text == '.' && !*next_word(line->text)))
            return false;
        row_count += is_row;
    }
    return row_count;
}

static char *skip_offset_and_alignment(char *rest)
{
    if (strspn(rest, HEX_DIGITS) == ADDRESS_DIGITS && word_length(rest) == ADDRESS_DIGITS &&
        word_has_digit(rest) && *next_word(rest))
        rest = next_word(rest);
    return strspn(rest, DECIMAL_DIGITS) == word_length(rest) ? next_word(rest) : rest;
}

/* A tab stands before the object's name, unless an editor has made blanks of it. A note may follow.
 */
static void cut_origin(char *name)
{
    char *entry_note = strstr(name, "(entry");
    char *end = entry_note && entry_note > name && is_blank(entry_note[-1])
                    ? entry_note
                    : name + strcspn(name, "\t");
    jitsym__words_cut(name, end);
    char *note = strstr(name, " Linker Generated");
    if (note)
        jitsym__words_cut(name, note);
    char *word = next_word(name);
    while (*word && !jitsym__words_is_file(word) && !is_blank(word[-2]))
        word = next_word(word);
    jitsym__words_cut(name, word);
}

/* False if the line lacks a row's numbers. */
static bool parse_dolphin_row(char *text, struct list_item *row)
{
    uint64_t numbers[NUMBER_COLUMNS];
    char *rest = take_dolphin_numbers(text, numbers);
    if (!rest)
        return false;
    char *name = skip_offset_and_alignment(rest);
    cut_origin(name);
    *row = (struct list_item){numbers[ADDRESS_COLUMN], numbers[SIZE_COLUMN], .name = name};
    return true;
}

static bool is_whole_section_or_padding(struct list_item row)
{
    return *row.name == '.' || *row.name == '*';
}

static void read_dolphin_variable(struct text_file *file, const struct text_line *line)
{
    struct list_item row;
    if (parse_dolphin_row(line->text, &row) && !is_whole_section_or_padding(row))
        jitsym__text_file_add_data(file, row);
}

static int read_dolphin_function(struct text_file *file, const struct text_line *line)
{
    if (*line->text == '-' || jitsym__words_is_among(line->text, "Starting address UNUSED"))
        return 0;
    struct list_item row;
    if (!parse_dolphin_row(line->text, &row))
        return jitsym__text_file_refuse(
            file, line, "expected a Dolphin map's OFFSET SIZE ADDRESS ALIGNMENT NAME");
    return is_whole_section_or_padding(row) ? 0 : jitsym__text_file_add(file, line, row);
}

static int read_dolphin(struct text_file *file)
{
    file->module->elf_machine = EM_PPC;
    file->module->address_bits = 32;
    bool is_in_code = !jitsym__text_file_find(file, is_layout_heading);
    bool is_in_data = false;
    FOR_EACH (line, &file->lines) {
        const char *text = line->text;
        int error = 0;
        if (is_layout_heading(text) || (*text == '.' && !*next_word(text))) {
            is_in_code = jitsym__sections_is_code(text);
            is_in_data = !is_in_code;
        } else if (jitsym__words_after(text, "Memory map:") ||
                   jitsym__words_after(text, "Linker generated symbols:")) {
            is_in_code = is_in_data = false;
        } else if (is_in_code) {
            error = read_dolphin_function(file, line);
        } else if (is_in_data) {
            read_dolphin_variable(file, line);
        }
        if (error)
            return error;
    }
    return jitsym__list_finish(file->module);
}

const struct text_format jitsym__dolphin_format = {"a Dolphin or CodeWarrior map", is_dolphin,
                                                   read_dolphin};
