/*
 * The -Map file of GNU ld, and gold's. It lists each input section, and under that its global
 * symbols. A long section's name has a line to itself.
 *
 *      .text          0x0000000000401126       0x76 main.o
 *                     0x0000000000401140                main
 */
#include "guest/formats/text/sections.h"

struct ld_map {
    struct text_file *file;
    struct map_sections sections;
    char *waiting_name; /* of a section whose place is on the next line */
    /* With -ffunction-sections, a static function is known by its section's name. */
    char *section_function;
    const struct text_line *section_line;
};

static bool is_ld_heading(const char *text)
{
    return jitsym__words_after(text, "Linker script and memory map") ||
           jitsym__words_after(text, "** file header");
}

static bool is_gnu_ld(const struct text_file *file)
{
    return jitsym__text_file_find(file, is_ld_heading);
}

/* NULL unless the name is ".text.FUNCTION". gcc may put a word in between. */
static char *function_of_section(char *name)
{
    static const char *const groups[] = {"startup", "exit", "hot"};
    if (!begins_with(name, ".text.") || begins_with(name, ".text.unlikely"))
        return NULL;
    name += strlen(".text.");
    name[word_length(name)] = '\0';
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        size_t length = strlen(groups[i]);
        if (begins_with(name, groups[i]) && (!name[length] || name[length] == '.'))
            name += length + (name[length] == '.');
    }
    return *name ? name : NULL;
}

static int leave_section(struct ld_map *map)
{
    int error =
        map->section_function
            ? jitsym__sections_add_symbol(&map->sections, map->file, map->section_line,
                                          map->sections.current.start, 0, map->section_function)
            : 0;
    map->section_function = NULL;
    map->sections.current = (struct range){0};
    return error;
}

/* NULL unless the text begins with so many numbers, which ld writes with 0x. */
static char *take_ld_numbers(const char *text, uint64_t *values, size_t count)
{
    for (size_t i = 0; text && i < count; i++)
        text = text[0] == '0' && (text[1] | ' ') == 'x'
                   ? jitsym__words_take_hex(text, &values[i], 1)
                   : NULL;
    return (char *)text;
}

static int read_ld_line(struct ld_map *map, const struct text_line *line)
{
    uint64_t place[2]; /* an address and a size */
    char *section = map->waiting_name;
    map->waiting_name = NULL;
    char *rest = take_ld_numbers(line->text, place, 2);
    char *symbol = rest ? NULL : take_ld_numbers(line->text, place, 1);
    if (symbol && *symbol && !begins_with(symbol, "(size before")) {
        if (map->section_function && place[0] == map->sections.current.start &&
            !strstr(symbol, " = "))
            map->section_function = NULL;
        return jitsym__sections_add_symbol(&map->sections, map->file, line, place[0], 0, symbol);
    }
    if (!rest) {
        section = line->text;
        rest = take_ld_numbers(next_word(section), place, 2);
    }
    if (!rest) {
        map->waiting_name = symbol || *next_word(section) ? NULL : section;
        return 0;
    }
    int error = leave_section(map);
    bool is_input =
        section && *section != '*' && *rest && !jitsym__words_after(rest, "load address");
    if (is_input) {
        jitsym__sections_enter(&map->sections, section, place[0], place[1]);
        map->section_function = function_of_section(section);
        map->section_line = line;
    }
    return error;
}

static int read_gnu_ld(struct text_file *file)
{
    struct ld_map map = {.file = file};
    int error = 0;
    const struct text_line *end = file->lines.items + file->lines.count;
    for (const struct text_line *line = jitsym__text_file_find(file, is_ld_heading);
         !error && line < end && !jitsym__words_after(line->text, "Cross Reference Table"); line++)
        error = read_ld_line(&map, line);
    return jitsym__sections_finish(&map.sections, file, error ? error : leave_section(&map));
}

const struct text_format jitsym__gnu_ld_format = {
    "GNU ld's map, in which a static function may count as part of the global one before it",
    is_gnu_ld, read_gnu_ld};
