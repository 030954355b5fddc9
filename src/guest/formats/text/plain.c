/* nm's output, a System.map, or lines of ADDRESS [SIZE] NAME. */
#include "guest/formats/text/list_line.h"

#include "guest/formats/text/columns.h"
#include "guest/formats/text/numbers.h"
#include "guest/formats/text/radix.h"
#include "guest/formats/text/sections.h"

#include <ctype.h>
#include <errno.h>

struct listed_line {
    struct symbol_line symbol;
    const struct text_line *line;
};

struct plain_list {
    struct text_file *file;
    VECTOR(struct listed_line) lines;
    /* What the lines that leave no doubt are like. */
    bool any_typed, any_typed_code, any_sized, any_plain;
    bool any_without_decimal_size;
    struct column_signs columns;
    struct number_signs numbers;
    struct radix_signs radix;
};

static bool is_code_type(char type)
{
    return !type || strchr("TtWwi", type);
}

static int parse_list(struct plain_list *list)
{
    size_t object_count = 0;
    FOR_EACH (line, &list->file->lines) {
        struct symbol_line symbol;
        const char *mistake = jitsym__list_line_parse(line->text, &symbol);
        if (!symbol.is_symbol && ends_with(line->text, ".o:") && object_count++)
            mistake = "it lists several object files, which have no addresses yet; list the linked "
                      "program";
        if (mistake)
            return jitsym__text_file_refuse(list->file, line, mistake);
        if (symbol.is_symbol) {
            vector_push(&list->lines, (struct listed_line){symbol, line});
            list->any_without_decimal_size |= !jitsym__numbers_could_be_decimal_size(line->text);
        }
        if (symbol.is_symbol && !symbol.name_after_size) {
            list->any_typed |= symbol.type && !strchr("AaBbCcDd", symbol.type);
            list->any_typed_code |= symbol.type && is_code_type(symbol.type);
            list->any_sized |= !symbol.type && symbol.size;
            list->any_plain |= !symbol.type && !symbol.size;
        }
    }
    return list->lines.failed ? -ENOMEM : 0;
}

/* "b x" could be nm's type, a size or a name, and "add one" either of the last two. */
static const char *settle_doubt(const struct plain_list *list, struct symbol_line *line)
{
    bool is_one_letter = line->name_after_size && is_blank(line->name[1]);
    if (is_one_letter && strchr("AaBbCcDd", *line->name) && list->any_typed && !list->any_sized) {
        line->type = *line->name;
        line->name = line->name_after_size;
    } else if (line->name_after_size && list->any_sized && !list->any_plain) {
        line->size = line->doubtful_size;
        line->name = line->name_after_size;
    } else if (line->name_after_size) {
        return "ambiguous: the second word could be a size or begin the name; write a size there "
               "with 0x, 0x0 if it is unknown";
    }
    if (line->type && !list->any_typed_code && (list->any_plain || list->any_sized))
        return "ambiguous: the single letter could be nm's type or begin the name; write T before "
               "the name";
    /* `nm -a` gives a symbol without a name only its type. */
    if (!line->type && list->any_typed_code && !line->name[1] && strchr("aAN?", *line->name))
        line->type = *line->name;
    return NULL;
}

/* Cuts off what tools add: the place of `nm -l`, the version of `nm -D`, and objdump's brackets. */
static void trim_name(struct symbol_line *line)
{
    char *name = line->name;
    char *last = jitsym__words_last(name);
    char *tab = strchr(name, '\t');
    if (line->type && last > name && strchr(last, ':') && jitsym__words_is_file(last))
        jitsym__words_cut(name, tab ? tab : last);
    char *at =
        line->type && (isalpha((unsigned char)*name) || *name == '_') ? strchr(name, '@') : NULL;
    if (at && (at[1] == '@' || isupper((unsigned char)at[1])) && !*next_word(at))
        *at = '\0';
    if (!line->type && *name == '<' && ends_with(name, ">:")) {
        name[strlen(name) - strlen(">:")] = '\0';
        line->name++;
    }
}

static uint8_t rank_of_type(char type)
{
    if (type == 'W' || type == 'V')
        return RANK_OF_WEAK;
    return isupper((unsigned char)type) ? RANK_OF_GLOBAL : RANK_OF_LOCAL;
}

static int add_listed(struct plain_list *list, struct listed_line *listed, list_line_hook *hook)
{
    struct symbol_line *line = &listed->symbol;
    const char *doubt = settle_doubt(list, line);
    if (doubt)
        return jitsym__text_file_refuse(list->file, listed->line, doubt);
    if (line->type)
        jitsym__numbers_note(&list->numbers, listed->line->text, line);
    jitsym__radix_note(&list->radix, listed->line->text, line);
    uint64_t bound = hook ? hook(line) : 0;
    trim_name(line);
    if (*line->name == '$' ||
        (line->type && (strchr("AaNnUu?-", line->type) || jitsym__sections_is_label(line->name))))
        return 0;
    struct list_item item = {line->address, line->size, bound, line->name,
                             .rank = rank_of_type(line->type)};
    if (!is_code_type(line->type)) {
        item.name = *item.name == '.' ? "" : item.name; /* `nm -a` lists sections */
        jitsym__text_file_add_data_after_code(list->file, item);
        return 0;
    }
    jitsym__columns_note(&list->columns, listed->line, line->name, line->type);
    return jitsym__text_file_add(list->file, listed->line, item);
}

int jitsym__plain_read(struct text_file *file, list_line_hook *hook)
{
    struct plain_list list = {.file = file};
    int error = parse_list(&list);
    for (size_t i = 0; !error && i < list.lines.count; i++)
        error = add_listed(&list, &list.lines.items[i], hook);
    vector_free(&list.lines);
    if (!error)
        error = jitsym__columns_check(&list.columns, file);
    if (!error && !list.any_without_decimal_size)
        error = jitsym__numbers_check_radix_of_sizes(file);
    if (!error)
        error = jitsym__list_finish(file->module);
    if (!hook && list.any_typed_code)
        file->module->format = "nm's output";
    if (!error)
        error = jitsym__numbers_check(&list.numbers, file);
    if (!error)
        jitsym__radix_warn_if_doubtful(&list.radix, file);
    return error;
}

static int read_plain(struct text_file *file)
{
    return jitsym__plain_read(file, NULL);
}

const struct text_format jitsym__plain_format = {"a list of addresses and names", NULL, read_plain};
