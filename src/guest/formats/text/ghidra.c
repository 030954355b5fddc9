/*
 * What Ghidra's Symbol Table and Functions windows export as CSV. The user chooses the columns and
 * their order, and each field has the text that the window shows.
 *
 *      "Name","Location","Type","Namespace","Source"
 *      "draw","ram:80003100","Function","Screen","User Defined"
 */
#include "guest/formats/text/marks.h"
#include "guest/formats/text/overlay_check.h"
#include "guest/formats/text/script_line.h"
#include "guest/formats/text/words.h"
#include "util/buffer.h"
#include "util/hash.h"

#include <errno.h>
#include <strings.h>

enum {
    LONGEST_GHIDRA_HEADING = 1024,
    MOST_TITLE_LINES = 16
};

enum ghidra_column {
    GHIDRA_NAME,
    GHIDRA_LABEL, /* the name, in the Functions window of older versions */
    GHIDRA_LOCATION,
    GHIDRA_TYPE,
    GHIDRA_NAMESPACE,
    GHIDRA_SOURCE,
    GHIDRA_SIZE,
    GHIDRA_SIGNATURE,
    GHIDRA_COLUMN_COUNT
};

enum ghidra_kind {
    GHIDRA_FUNCTION,
    GHIDRA_DATA,
    GHIDRA_OTHER,
    GHIDRA_UNKNOWN
};

struct ghidra_heading {
    char separator;
    size_t field_count;
    size_t position[GHIDRA_COLUMN_COUNT]; /* from 1; 0: the table lacks it */
};

struct ghidra_variable {
    struct list_item item;
    uint64_t space;
};

struct ghidra_table {
    struct text_file *file;
    struct ghidra_heading heading;
    struct buffer scratch;
    struct overlay_parts functions_by_space;
    /* Only the variables in the functions' address space are kept, and they may come first. */
    VECTOR(struct ghidra_variable) variables;
    uint64_t code_space;
    bool knows_code_space;
};

/* Returns how many of the columns are Ghidra's, or 0 for a row of this or another format. */
static size_t split_ghidra_heading(char *text, struct ghidra_heading *heading)
{
    static const char *const titles[GHIDRA_COLUMN_COUNT] = {
        "Name",      "Label",  "Location",      "Type",
        "Namespace", "Source", "Function Size", "Function Signature"};
    size_t known_count = 0;
    for (const char *field; text && (field = jitsym__csv_take_field(&text, heading->separator));) {
        uint64_t number;
        const char *colon = strrchr(field, ':');
        if (jitsym__words_hex(colon ? colon + 1 : field, &number) && word_has_digit(field))
            return 0;
        if (!heading->field_count++ && strchr(field, '('))
            return 0;
        for (size_t column = 0; column < GHIDRA_COLUMN_COUNT; column++) {
            if (!heading->position[column] && strcasecmp(field, titles[column]) == 0) {
                heading->position[column] = heading->field_count;
                known_count++;
            }
        }
    }
    return known_count;
}

/* Changes the heading only if the text is one. */
static bool parse_ghidra_heading(const char *text, struct ghidra_heading *heading)
{
    char copy[LONGEST_GHIDRA_HEADING];
    size_t size = strlen(text) + 1;
    if (size > sizeof copy || jitsym__text_file_is_comment(text))
        return false;
    for (const char *separator = ",;\t|"; *separator; separator++) {
        struct ghidra_heading found = {.separator = *separator};
        if (strchr(text, *separator) &&
            split_ghidra_heading(memcpy(copy, text, size), &found) > 1) {
            *heading = found;
            return true;
        }
    }
    return false;
}

static const struct text_line *find_ghidra_heading(const struct text_file *file,
                                                   struct ghidra_heading *heading)
{
    for (size_t i = 0; i < file->lines.count && i <= MOST_TITLE_LINES; i++) {
        if (parse_ghidra_heading(file->lines.items[i].text, heading))
            return &file->lines.items[i];
    }
    return NULL;
}

static bool is_ghidra(const struct text_file *file)
{
    struct ghidra_heading heading;
    return find_ghidra_heading(file, &heading);
}

/* Returns NULL, or what is wrong. A column that the table lacks is left as it was. */
static const char *split_ghidra_row(const struct ghidra_heading *heading, char *text,
                                    const char *fields[GHIDRA_COLUMN_COUNT])
{
    size_t position = 1;
    for (; text; position++) {
        const char *field = jitsym__csv_take_field(&text, heading->separator);
        if (!field)
            return "the quotes of a field do not pair up within the line";
        if (position > heading->field_count && *field)
            return "the row has more fields than the heading";
        for (size_t column = 0; column < GHIDRA_COLUMN_COUNT; column++)
            fields[column] = heading->position[column] == position ? field : fields[column];
    }
    if (!heading->position[GHIDRA_NAME])
        fields[GHIDRA_NAME] = fields[GHIDRA_LABEL];
    return position <= heading->position[GHIDRA_LOCATION] ? "the row ends before its Location"
                                                          : NULL;
}

static enum ghidra_kind kind_of_ghidra_row(const struct ghidra_heading *heading,
                                           const char *const *fields)
{
    const char *name = fields[GHIDRA_NAME];
    const char *type = fields[GHIDRA_TYPE];
    if (strncasecmp(fields[GHIDRA_LOCATION], "External", strlen("External")) == 0)
        return GHIDRA_OTHER;
    if (heading->position[GHIDRA_SIZE] || heading->position[GHIDRA_SIGNATURE])
        type = heading->position[GHIDRA_TYPE] ? type : "Function";
    if (jitsym__words_is_among(type, "Function Thunk"))
        return GHIDRA_FUNCTION;
    /* A switch's table may lie in the middle of its function. */
    if (jitsym__marks_is_branch_name(name))
        return GHIDRA_OTHER;
    if (!heading->position[GHIDRA_TYPE])
        return jitsym__marks_is_data_name(name) ? GHIDRA_DATA : GHIDRA_FUNCTION;
    if (jitsym__words_is_among(type, "Data"))
        return GHIDRA_DATA;
    return jitsym__words_is_among(
               type, "Instruction Label External Class Namespace Library Parameter Local Global")
               ? GHIDRA_OTHER
               : GHIDRA_UNKNOWN;
}

/* "80003100", "ram:80003100" or, in an overlay, "menu::80003100". Returns NULL, or the fault. */
static const char *parse_ghidra_location(const char *text, uint64_t *address, uint64_t *space)
{
    const char *colon = strrchr(text, ':');
    const char *digits = colon ? colon + 1 : text;
    size_t space_length = digits - text;
    *space = hash_bytes(EMPTY_HASH, text, space_length);
    if (colon && word_has_digit(text) && text + strspn(text, HEX_DIGITS) == colon &&
        colon - text > 3)
        return "the Location has a segment; write the PC that the emulator uses";
    if (jitsym__words_hex(digits, address) && !*next_word(digits))
        return NULL;
    return strcasestr(digits, "E+") ? "a spreadsheet has taken the hex Location for a number with "
                                      "an exponent; load the file as Ghidra wrote it"
                                    : "the Location is no hex address";
}

/* Writes "NAMESPACE::NAME" over the row, which is longer. NULL without memory. */
static const char *qualify_ghidra_name(struct ghidra_table *table, const struct text_line *line,
                                       const char *name, const char *scope)
{
    bool is_qualified = begins_with(name, scope) && begins_with(name + strlen(scope), "::");
    if (!*name || !*scope || strcasecmp(scope, "Global") == 0 || *scope == '<' || is_qualified ||
        is_mangled(name))
        return name;
    table->scratch.size = 0;
    put_text(&table->scratch, scope);
    put_text(&table->scratch, "::");
    put_text(&table->scratch, name);
    put_u8(&table->scratch, 0);
    return table->scratch.failed ? NULL
                                 : memcpy(line->text, table->scratch.data, table->scratch.size);
}

static uint8_t rank_of_ghidra_source(const char *source)
{
    if (jitsym__words_is_among(source, "User"))
        return RANK_OF_GLOBAL;
    return jitsym__words_is_among(source, "Default Analysis") ? RANK_OF_LOCAL : RANK_OF_WEAK;
}

/*
 * The size is decimal. It counts all of a function's bytes, which may lie in several places, so it
 * only bounds the first of them.
 */
static const char *bound_by_ghidra_size(const char *text, struct list_item *item)
{
    uint64_t size = 0;
    const char *end = *text ? jitsym__script_line_take_number(text, &size) : text;
    if (!end || *end || size > UINT64_MAX - item->address)
        return "the Function Size is no whole number of bytes";
    item->bound = size ? item->address + size : 0;
    return NULL;
}

static int read_ghidra_row(struct ghidra_table *table, const struct text_line *line)
{
    const char *fields[GHIDRA_COLUMN_COUNT];
    for (size_t column = 0; column < GHIDRA_COLUMN_COUNT; column++)
        fields[column] = "";
    const char *mistake = split_ghidra_row(&table->heading, line->text, fields);
    enum ghidra_kind kind = kind_of_ghidra_row(&table->heading, fields);
    if (!mistake && kind == GHIDRA_UNKNOWN)
        mistake = "the Type is none of Ghidra's, such as Function or Data Label";
    if (mistake || kind == GHIDRA_OTHER)
        return mistake ? jitsym__text_file_refuse(table->file, line, mistake) : 0;

    struct list_item item = {.rank = rank_of_ghidra_source(fields[GHIDRA_SOURCE])};
    uint64_t space;
    bool is_overlay = strstr(fields[GHIDRA_LOCATION], "::");
    mistake = parse_ghidra_location(fields[GHIDRA_LOCATION], &item.address, &space);
    if (!mistake)
        mistake = bound_by_ghidra_size(fields[GHIDRA_SIZE], &item);
    if (mistake)
        return jitsym__text_file_refuse(table->file, line, mistake);
    item.name = qualify_ghidra_name(table, line, fields[GHIDRA_NAME], fields[GHIDRA_NAMESPACE]);
    if (!item.name)
        return -ENOMEM;
    if (kind == GHIDRA_DATA) {
        vector_push(&table->variables, (struct ghidra_variable){item, space});
        return table->variables.failed ? -ENOMEM : 0;
    }
    if (!table->knows_code_space || !is_overlay)
        table->code_space = space;
    table->knows_code_space = true;
    jitsym__overlay_check_note(&table->functions_by_space, space, item.address,
                               item.bound ? item.bound - item.address : 0);
    return jitsym__text_file_add(table->file, line, item);
}

static bool has_name_and_location(const struct ghidra_heading *heading)
{
    return (heading->position[GHIDRA_NAME] || heading->position[GHIDRA_LABEL]) &&
           heading->position[GHIDRA_LOCATION];
}

static int read_ghidra_line(struct ghidra_table *table, const struct text_line *line)
{
    const char *text = line->text;
    struct ghidra_heading next; /* files that were joined have a heading each */
    if (strcasestr(text, "Location") && parse_ghidra_heading(text, &next) &&
        has_name_and_location(&next)) {
        table->heading = next;
        return 0;
    }
    bool is_empty = !text[strspn(text, BLANKS ",;|\"")];
    bool is_comment = jitsym__text_file_is_comment(text) && !strchr(text, table->heading.separator);
    return is_empty || is_comment ? 0 : read_ghidra_row(table, line);
}

static int read_ghidra(struct text_file *file)
{
    struct ghidra_table table = {.file = file};
    const struct text_line *line = find_ghidra_heading(file, &table.heading);
    if (!has_name_and_location(&table.heading))
        return jitsym__text_file_refuse(file, line,
                                        "a table from Ghidra needs the columns Name and Location");
    int error = 0;
    for (size_t i = line - file->lines.items + 1; !error && i < file->lines.count; i++)
        error = read_ghidra_line(&table, &file->lines.items[i]);
    FOR_EACH (variable, &table.variables) {
        if (variable->space == table.code_space)
            jitsym__text_file_add_data_after_code(file, variable->item);
    }
    vector_free(&table.variables);
    buffer_free(&table.scratch);
    error = jitsym__overlay_check_finish(&table.functions_by_space, file, error);
    return error ? error : jitsym__list_finish(file->module);
}

const struct text_format jitsym__ghidra_format = {"Ghidra's CSV", is_ghidra, read_ghidra};
