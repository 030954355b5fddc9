/*
 * Assignments as in a linker script. splat's symbol_addrs.txt adds attributes in a comment, and
 * decomp-toolkit's symbols.txt a section as well.
 *
 *      PROVIDE(wait_line = 0x80003140);
 *      wait_line = 0x80003140; // type:func size:0x1C
 *      wait_line = .text:0x80003140; // type:function size:0x1C scope:global
 */
#include "guest/formats/text/marks.h"
#include "guest/formats/text/script_line.h"
#include "guest/formats/text/sections.h"
#include "util/hash.h"

#include <errno.h>
#include <strings.h>

/* The words are parts of the line, and NULL where it has none. */
struct symbol_attributes {
    const char *type, *scope, *segment;
    uint64_t size, rom_offset;
    bool has_rom_offset, is_ignored;
};

struct assignment {
    struct script_statement statement;
    struct symbol_attributes attributes;
    const struct text_line *line;
};

struct assignment_list {
    struct text_file *file;
    VECTOR(struct assignment);
    /* A GameCube or Wii module's addresses count from the start of each section. */
    bool is_relocatable;
    struct overlay_parts by_segment, by_rom_offset;
};

enum assigned_kind {
    ASSIGNED_NOTHING,
    ASSIGNED_FUNCTION,
    ASSIGNED_DATA
};

static bool is_assignment_list(const struct text_file *file)
{
    return jitsym__text_file_find(file, jitsym__script_line_is_assignment);
}

/* NULL unless the word begins with the key. */
static const char *attribute_value(const char *word, const char *key)
{
    if (strncasecmp(word, key, strlen(key)) != 0)
        return NULL;
    word += strlen(key);
    return word + strspn(word, BLANKS);
}

static bool parse_attribute_number(const char *word, uint64_t *value)
{
    const char *end = jitsym__script_line_take_number(word, value);
    return end && (!*end || is_blank(*end));
}

/* Returns NULL, or what is wrong. Other words may be attributes of no use here, or prose. */
static const char *parse_attributes(char *comment, struct symbol_attributes *attributes)
{
    for (char *separator = comment; (separator = strpbrk(separator, ",;"));)
        *separator = ' ';
    for (const char *word = comment; *word; word = next_word(word)) {
        const char *size = attribute_value(word, "size:");
        const char *rom = attribute_value(word, "rom:");
        const char *ignore = attribute_value(word, "ignore:");
        const char *type = attribute_value(word, "type:");
        const char *scope = attribute_value(word, "scope:");
        const char *segment = attribute_value(word, "segment:");
        if (size && !parse_attribute_number(size, &attributes->size))
            return "no number, such as 0x40, follows \"size:\"";
        if (rom)
            attributes->has_rom_offset = parse_attribute_number(rom, &attributes->rom_offset);
        if (ignore)
            attributes->is_ignored = jitsym__words_is_among(ignore, "true on yes y");
        attributes->is_ignored |= attributes->type && jitsym__words_is_among(word, "stripped");
        attributes->type = type ? type : attributes->type;
        attributes->scope = scope ? scope : attributes->scope;
        attributes->segment = segment ? segment : attributes->segment;
    }
    return NULL;
}

/* The attributes belong to the line's last statement. Returns NULL, or what is wrong. */
static const char *parse_assignment_line(struct assignment_list *list, const struct text_line *line,
                                         char *comment)
{
    for (char *text = line->text + strspn(line->text, BLANKS); *text;) {
        struct assignment assignment = {.line = line};
        const char *mistake = jitsym__script_line_take(&text, &assignment.statement);
        if (!mistake && !*text)
            mistake = parse_attributes(comment, &assignment.attributes);
        if (mistake)
            return mistake;
        if (assignment.statement.name)
            vector_push(list, assignment);
    }
    return NULL;
}

static int parse_assignments(struct assignment_list *list)
{
    bool is_in_comment = false;
    const struct text_line *comment_start = NULL;
    FOR_EACH (line, &list->file->lines) {
        comment_start = is_in_comment ? comment_start : line;
        char *comment = jitsym__script_line_cut_comments(line->text, &is_in_comment);
        const char *mistake = parse_assignment_line(list, line, comment);
        if (mistake)
            return jitsym__text_file_refuse(list->file, line, mistake);
    }
    if (is_in_comment)
        return jitsym__text_file_refuse(list->file, comment_start, "the comment has no end");
    return list->failed ? -ENOMEM : 0;
}

struct definition {
    const char *name;
    const struct script_statement *statement;
};

static int compare_definitions(const void *left, const void *right)
{
    return strcmp(((const struct definition *)left)->name,
                  ((const struct definition *)right)->name);
}

/*
 * Works out "a = b + 4", where b has a number or is worked out above. A mere alias of a name from
 * elsewhere keeps its base, and names nothing here.
 */
static int resolve_bases(struct assignment_list *list)
{
    VECTOR(struct definition) definitions = {0};
    FOR_EACH (each, list)
        vector_push(&definitions, (struct definition){each->statement.name, &each->statement});
    vector_sort(&definitions, compare_definitions);
    int error = definitions.failed ? -ENOMEM : 0;
    for (size_t i = 0; !error && i < list->count; i++) {
        struct script_statement *statement = &list->items[i].statement;
        if (!statement->base)
            continue;
        const struct definition key = {.name = statement->base};
        const struct definition *base =
            vector_last_not_above(&definitions, &key, compare_definitions);
        if (base && strcmp(base->name, key.name) == 0 && !base->statement->base) {
            statement->value += base->statement->value;
            statement->base = NULL;
            statement->is_provided = true; /* so that the first name wins over its alias */
        } else if (statement->value || strspn(key.name, HEX_DIGITS) == strlen(key.name)) {
            error = jitsym__text_file_refuse(
                list->file, list->items[i].line,
                "the value depends on a name that has no address here; write it in hex with 0x");
        }
    }
    vector_free(&definitions);
    return error;
}

static enum assigned_kind kind_of_assigned(const struct assignment *assignment)
{
    const struct script_statement *statement = &assignment->statement;
    const char *type = assignment->attributes.type;
    const char *section = statement->section;
    if (assignment->attributes.is_ignored || statement->base ||
        (section && strcmp(section, "ABS") == 0))
        return ASSIGNED_NOTHING;
    if (type && jitsym__words_is_among(type, "func function"))
        return ASSIGNED_FUNCTION;
    if (type && !jitsym__words_is_among(type, "label alabel jtbl_label section"))
        return ASSIGNED_DATA;
    /* splat's labels lie inside functions. decomp-toolkit's are symbols of an unknown type. */
    if ((type && !section) || *statement->name == '.' ||
        jitsym__marks_is_branch_name(statement->name))
        return ASSIGNED_NOTHING;
    bool is_data =
        section ? !jitsym__sections_is_code(section) : jitsym__marks_is_data_name(statement->name);
    return is_data ? ASSIGNED_DATA : ASSIGNED_FUNCTION;
}

/* As in an ELF file, a type counts for more than a scope. */
static uint8_t rank_of_assigned(const struct assignment *assignment)
{
    const struct symbol_attributes *attributes = &assignment->attributes;
    const char *scope = attributes->scope ? attributes->scope : "";
    uint8_t rank = RANK_OF_GLOBAL;
    if (jitsym__words_is_among(scope, "local"))
        rank = RANK_OF_LOCAL;
    else if (jitsym__words_is_among(scope, "weak") || assignment->statement.is_provided)
        rank = RANK_OF_WEAK;
    bool is_typed = attributes->type && !jitsym__words_is_among(attributes->type, "label");
    return is_typed ? rank + RANK_OF_GLOBAL + 1 : rank;
}

static void note_overlay_of(struct assignment_list *list, const struct assignment *function)
{
    const struct symbol_attributes *attributes = &function->attributes;
    uint64_t address = function->statement.value;
    const char *segment = list->is_relocatable ? function->statement.section : attributes->segment;
    if (segment)
        jitsym__overlay_check_note(&list->by_segment,
                                   hash_bytes(EMPTY_HASH, segment, word_length(segment)), address,
                                   attributes->size);
    if (attributes->has_rom_offset)
        jitsym__overlay_check_note(&list->by_rom_offset,
                                   (uint32_t)(address - attributes->rom_offset), address,
                                   attributes->size);
}

static int add_assigned(struct assignment_list *list, const struct assignment *assignment)
{
    const struct list_item item = {assignment->statement.value, assignment->attributes.size,
                                   .name = assignment->statement.name,
                                   .rank = rank_of_assigned(assignment)};
    enum assigned_kind kind = kind_of_assigned(assignment);
    if (kind == ASSIGNED_DATA && !list->is_relocatable)
        jitsym__text_file_add_data_after_code(list->file, item);
    if (kind != ASSIGNED_FUNCTION)
        return 0;
    note_overlay_of(list, assignment);
    return jitsym__text_file_add(list->file, assignment->line, item);
}

/* Both tools are for 32-bit consoles alone. */
static void learn_writer(struct assignment_list *list)
{
    struct module *module = list->file->module;
    FOR_EACH (each, list) {
        const char *type = each->attributes.type;
        if (each->statement.section) {
            module->format = "decomp-toolkit's symbols.txt";
            module->address_bits = 32;
            list->is_relocatable |=
                !each->statement.value && kind_of_assigned(each) == ASSIGNED_DATA;
        } else if (type && jitsym__words_is_among(type, "func")) {
            module->format = "splat's symbol_addrs.txt";
            module->address_bits = 32;
        }
    }
}

static int read_assignment_list(struct text_file *file)
{
    struct assignment_list list = {.file = file};
    int error = parse_assignments(&list);
    if (!error)
        error = resolve_bases(&list);
    learn_writer(&list);
    for (size_t i = 0; !error && i < list.count; i++)
        error = add_assigned(&list, &list.items[i]);
    vector_free(&list);
    error = jitsym__overlay_check_finish(&list.by_segment, file, error);
    error = jitsym__overlay_check_finish(&list.by_rom_offset, file, error);
    return error ? error : jitsym__list_finish(file->module);
}

const struct text_format jitsym__assignments_format = {"a linker script's assignments",
                                                       is_assignment_list, read_assignment_list};
