/* Linux's /proc/kallsyms: nm's format, with "[module]" after the names of each module. */
#include "guest/formats/text/list_line.h"

/* The kernel's names have no blanks. */
static bool has_module_column(const char *name)
{
    const char *module = next_word(name);
    return *module == '[' && module[word_length(module) - 1] == ']' && !*next_word(module);
}

static bool is_row_of_module(const char *text)
{
    uint64_t address;
    const char *type = jitsym__words_take_hex(text, &address, 1);
    return type && word_length(type) == 1 && has_module_column(next_word(type));
}

static bool is_kallsyms(const struct text_file *file)
{
    return jitsym__text_file_find(file, is_row_of_module);
}

/* Nothing marks a module's end, and the next one may lie far above. */
static uint64_t cut_module(struct symbol_line *line)
{
    if (!has_module_column(line->name))
        return 0;
    line->name[word_length(line->name)] = '\0';
    return line->address < UINT64_MAX - LAST_SYMBOL_SIZE ? line->address + LAST_SYMBOL_SIZE : 0;
}

static int read_kallsyms(struct text_file *file)
{
    return jitsym__plain_read(file, cut_module);
}

const struct text_format jitsym__kallsyms_format = {"kallsyms", is_kallsyms, read_kallsyms};
