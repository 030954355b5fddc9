/* PPSSPP's .sym: "08804000 name,0040". A name without a size is a label. */
#include "guest/formats/text/ppsspp.h"

#include "guest/formats/text/columns.h"

enum {
    SIZE_OF_A_LABEL = 1 /* to PPSSPP's and PCSX2's own readers */
};

/* NULL if the name has none. */
static char *find_size_suffix(const char *name, uint64_t *size)
{
    char *comma = strrchr(name, ',');
    if (!comma || !jitsym__words_hex(comma + 1, size))
        return NULL;
    const char *rest = next_word(comma);
    return !*rest || *rest == ';' || *rest == '#' || begins_with(rest, "//") ? comma : NULL;
}

static bool is_row_with_size(const char *text)
{
    uint64_t number;
    const char *name = jitsym__words_take_hex(text, &number, 1);
    const char *comma = name ? find_size_suffix(name, &number) : NULL;
    /* It may lie in a comment. */
    for (const char *word = name; comma && word < comma; word = next_word(word)) {
        if (*word == ';' || *word == '#' || begins_with(word, "//"))
            return false;
    }
    return comma;
}

static bool is_ppsspp(const struct text_file *file)
{
    return jitsym__text_file_find(file, is_row_with_size);
}

int jitsym__ppsspp_read(struct text_file *file, sym_label_classifier *classify, const void *context)
{
    file->module->address_bits = 32;
    struct column_signs columns = {0};
    FOR_EACH (line, &file->lines) {
        jitsym__words_cut_comment(line->text);
        uint64_t address;
        uint64_t size;
        char *name = jitsym__words_take_hex(line->text, &address, 1);
        if (!name)
            return jitsym__text_file_refuse(
                file, line,
                "it does not start with a hex address and a blank; expected ADDRESS NAME[,SIZE]");
        struct list_item label = {.address = address, .name = name};
        enum sym_label_kind kind = classify ? classify(context, &label) : SYM_FUNCTION;
        if (kind == SYM_MARKER)
            continue;
        char *comma = find_size_suffix(name, &size);
        if (comma)
            jitsym__words_cut(name, comma);
        else if (strchr(name, ',') && !strpbrk(name, "(<"))
            return jitsym__text_file_refuse(file, line, "no hex size follows the comma");
        label.size = comma && size != SIZE_OF_A_LABEL ? size : 0;
        int error = 0;
        if (kind == SYM_DATA && !label.size) /* only functions are given a size */
            jitsym__text_file_add_data_after_code(file, label);
        else
            error = jitsym__text_file_add(file, line, label);
        if (error)
            return error;
        jitsym__columns_note(&columns, line, name, false);
    }
    int error = jitsym__columns_check(&columns, file);
    return error ? error : jitsym__list_finish(file->module);
}

static int read_ppsspp(struct text_file *file)
{
    return jitsym__ppsspp_read(file, NULL, NULL);
}

const struct text_format jitsym__ppsspp_format = {"PPSSPP's .sym", is_ppsspp, read_ppsspp};
