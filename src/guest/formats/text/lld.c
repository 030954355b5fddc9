/*
 * The -Map file of LLVM's lld. Before version 7 it had no LMA.
 *
 *         VMA      LMA     Size Align Out     In      Symbol
 *      2016d6   2016d6       76     1         main.o:(.text)
 *      201707   201707       45     1                 main
 */
#include "guest/formats/text/sections.h"

static bool has_load_addresses(const char *heading)
{
    return jitsym__words_after(heading, "VMA LMA Size Align Out In Symbol");
}

static bool is_lld_heading(const char *text)
{
    return has_load_addresses(text) ||
           jitsym__words_after(text, "Address Size Align Out In Symbol");
}

static bool is_lld(const struct text_file *file)
{
    return jitsym__text_file_find(file, is_lld_heading);
}

/* Cuts it out of "FILE:(SECTION)". NULL for anything else, such as "a::(anonymous namespace)::f()".
 */
static const char *input_section_of(char *text)
{
    char *open = strrchr(text, '(');
    if (!open || open < text + 2 || open[-1] != ':' || open[-2] == ':' || !ends_with(open, ")"))
        return NULL;
    open[strlen(open) - 1] = '\0';
    return open + 1;
}

static int read_lld(struct text_file *file)
{
    const struct text_line *line = jitsym__text_file_find(file, is_lld_heading);
    const struct text_line *end = file->lines.items + file->lines.count;
    size_t count = has_load_addresses(line->text) ? 4 : 3;
    struct map_sections sections = {0};
    int error = 0;
    while (!error && ++line < end && !jitsym__words_after(line->text, "Cross Reference Table")) {
        uint64_t numbers[4]; /* the address first; the size and the alignment last */
        char *rest = jitsym__words_take_hex(line->text, numbers, count);
        const char *section = rest ? input_section_of(rest) : NULL;
        if (!rest)
            error = jitsym__text_file_refuse(file, line, "it lacks the numbers of lld's map");
        else if (section)
            jitsym__sections_enter(&sections, section, numbers[0], numbers[count - 2]);
        else if (*rest && *rest != '.' && numbers[count - 1] == 1)
            error = jitsym__sections_add_symbol(
                &sections, file, line,
                (struct list_item){numbers[0], numbers[count - 2], .name = rest});
    }
    return jitsym__sections_finish(&sections, file, error);
}

const struct text_format jitsym__lld_format = {"lld's map", is_lld, read_lld};
