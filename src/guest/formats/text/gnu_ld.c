/*
 * The -Map file of GNU ld, and gold's. It lists each output section, its input sections, and under
 * each of those its global symbols. A long section's name has a line to itself.
 *
 *     .text           0x0000000000401020      0x17c
 *      .text          0x0000000000401126       0x76 main.o
 *                     0x0000000000401140                main
 *                     0x0000000000401126        (local) helper
 *
 * Both linkers translate their headings and notes, so lines are known by their shape.
 */
#include "guest/formats/list_addresses.h"
#include "guest/formats/text/sections.h"

#define LOCAL_NOTE "(local) "

/* What gold for ARM and AArch64 writes for a section after which it may put stubs. */
#define UNKNOWN_SECTION_ADDRESS UINT64_MAX

/* The line that gives a section's place. */
struct ld_place {
    uint64_t address, size;
    const char *origin; /* an input section's object file; NULL for all others */
};

struct ld_input {
    const struct text_line *line;
    const char *name, *origin;
    uint64_t start;
    bool is_start_estimated;
    /* With -ffunction-sections, a static function is known by its section's name. */
    const char *function;
    bool has_symbol, has_symbol_at_start, has_symbol_of_its_name;
};

struct ld_map {
    struct text_file *file;
    struct map_sections sections;
    char *waiting_name; /* of a section whose place is on the next line */
    bool has_begun;     /* the discarded sections come first, and look like input sections */
    uint64_t output_end, previous_end;
    struct ld_input input;
    bool lists_locals;
    struct ld_input first_shared; /* the first section in which a static function could hide */
};

/* NULL unless the text begins with so many numbers, which ld writes with 0x. */
static char *take_ld_numbers(const char *text, uint64_t *values, size_t count)
{
    for (size_t i = 0; text && i < count; i++)
        text = text[0] == '0' && (text[1] | ' ') == 'x'
                   ? jitsym__words_take_hex(text, &values[i], 1)
                   : NULL;
    return (char *)text;
}

static bool take_ld_place(const char *text, struct ld_place *place)
{
    uint64_t numbers[2];
    const char *rest = take_ld_numbers(text, numbers, 2);
    if (!rest)
        return false;
    /* An output section may have "load address 0x1000" after it. */
    uint64_t load_address;
    bool has_origin = *rest && !take_ld_numbers(jitsym__words_last(rest), &load_address, 1);
    *place = (struct ld_place){numbers[0], numbers[1], has_origin ? rest : NULL};
    return true;
}

/* After any words, since the names of gold's own parts have several. */
static bool find_ld_place(const char *text, struct ld_place *place)
{
    while (*text && !begins_with(text, "0x"))
        text = next_word(text);
    return take_ld_place(text, place);
}

static bool is_ld_heading(const char *text)
{
    return jitsym__words_after(text, "Linker script and memory map") ||
           jitsym__words_after(text, "** file header");
}

/* GNU ld always lists the memory region "*default*", and gold marks its own parts with "**". */
static bool is_gnu_ld(const struct text_file *file)
{
    FOR_EACH (line, &file->lines) {
        struct ld_place place;
        bool is_own_part = begins_with(line->text, "*default*") || begins_with(line->text, "** ");
        if (is_ld_heading(line->text) ||
            (is_own_part && (find_ld_place(line->text, &place) ||
                             (line < &vector_last(&file->lines) &&
                              take_ld_place(line[1].text, &place) && !place.origin))))
            return true;
    }
    return false;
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

/* The room between the section before this line's and whatever follows it. */
static struct range room_of_unplaced(const struct ld_map *map, const struct text_line *line,
                                     uint64_t size)
{
    struct range room = {map->previous_end, map->output_end};
    struct ld_place next = {0};
    const struct text_line *last = &vector_last(&map->file->lines);
    while (line < last && !find_ld_place(line[1].text, &next))
        line++;
    if (next.address == UNKNOWN_SECTION_ADDRESS)
        room.end = room.start + size;
    else if (next.address > room.start && next.address < room.end)
        room.end = next.address;
    return room.end > room.start ? room : (struct range){room.start, room.start};
}

static void enter_ld_input(struct ld_map *map, const struct text_line *line, char *name,
                           struct ld_place place)
{
    map->input = (struct ld_input){
        .line = line, .name = name, .origin = place.origin, .start = place.address};
    if (place.address == UNKNOWN_SECTION_ADDRESS) {
        struct range room = room_of_unplaced(map, line, place.size);
        uint64_t padding =
            room.end - room.start > place.size ? room.end - room.start - place.size : 0;
        uint64_t word_aligned = (room.start + padding) & ~UINT64_C(3);
        map->input.start = word_aligned > room.start ? word_aligned : room.start;
        map->input.is_start_estimated = true;
        place.address = room.start;
        place.size = room.end - room.start;
    }
    map->previous_end = place.address + place.size;
    jitsym__sections_enter(&map->sections, name, place.address, place.size);
    map->input.function = function_of_section(name);
}

static int leave_ld_input(struct ld_map *map)
{
    const struct ld_input *input = &map->input;
    /* The map may give the demangled form of the section's name. */
    bool is_one_function =
        input->has_symbol_of_its_name || (input->function && is_mangled(input->function));
    if (map->sections.is_in_code && input->has_symbol && !is_one_function &&
        !jitsym__words_is_among(input->name, ".init .fini") && !map->first_shared.line)
        map->first_shared = *input;
    int error = 0;
    if (input->function && !input->has_symbol_at_start)
        error = jitsym__sections_add_symbol(
            &map->sections, map->file, input->line,
            (struct list_item){.address = input->start, .name = input->function});
    map->input = (struct ld_input){0};
    map->sections.current = (struct range){0};
    return error;
}

static int read_ld_symbol(struct ld_map *map, const struct text_line *line, uint64_t address,
                          const char *name)
{
    /* A note, such as "(size before relaxing)". */
    if (!*name || (*name == '(' && strchr(name, ')') == name + strlen(name) - 1))
        return 0;
    bool is_local = begins_with(name, LOCAL_NOTE);
    map->lists_locals |= is_local;
    const struct list_item item = {.address = address,
                                   .name = is_local ? next_word(name) : name,
                                   .rank = is_local ? RANK_OF_LOCAL : RANK_OF_GLOBAL};
    if (!jitsym__sections_has_symbol(&map->sections, item))
        return 0;
    struct ld_input *input = &map->input;
    uint32_t offset = address - input->start; /* either may have its sign extended */
    input->has_symbol = true;
    input->has_symbol_at_start |=
        input->is_start_estimated || offset <= list_has_mode_bit(map->file->module);
    input->has_symbol_of_its_name |= input->function && strcmp(input->function, item.name) == 0;
    return jitsym__sections_add_symbol(&map->sections, map->file, line, item);
}

/* `name` is NULL for what has none, such as a script's LONG(1). */
static int read_ld_section(struct ld_map *map, const struct text_line *line, char *name,
                           struct ld_place place)
{
    int error = leave_ld_input(map);
    if (name && *name != '*' && !place.origin) {
        map->has_begun = true;
        map->previous_end = place.address;
        map->output_end = place.address + place.size;
    } else if (name && *name != '*' && map->has_begun) {
        enter_ld_input(map, line, name, place);
    } else {
        map->previous_end = place.address + place.size;
    }
    return error;
}

static int read_ld_line(struct ld_map *map, const struct text_line *line)
{
    char *text = line->text;
    char *waiting_name = map->waiting_name;
    map->waiting_name = NULL;
    struct ld_place place;
    if (take_ld_place(text, &place))
        return read_ld_section(map, line, waiting_name, place);
    uint64_t address;
    const char *symbol = take_ld_numbers(text, &address, 1);
    if (symbol)
        return read_ld_symbol(map, line, address, symbol);
    if (begins_with(text, "** ") ? find_ld_place(text, &place)
                                 : take_ld_place(next_word(text), &place))
        return read_ld_section(map, line, text, place);
    map->has_begun |= is_ld_heading(text);
    map->waiting_name = *next_word(text) ? NULL : text;
    return 0;
}

static void warn_of_static_functions(const struct ld_map *map)
{
    if (map->first_shared.line && !map->lists_locals)
        jitsym__log(map->file->log, JITSYM_LOG_WARNING,
                    "%s:%zu: this map leaves out static functions, so any in %s or a later object "
                    "gets the name of the global one before it; load the ELF file or the output of "
                    "`nm -S`, or link with --print-map-locals (GNU ld 2.41)",
                    map->file->module->path, map->first_shared.line->number,
                    map->first_shared.origin);
}

static int read_gnu_ld(struct text_file *file)
{
    struct ld_map map = {.file = file};
    int error = 0;
    for (size_t i = 0; !error && i < file->lines.count; i++)
        error = read_ld_line(&map, &file->lines.items[i]);
    error = jitsym__sections_finish(&map.sections, file, error ? error : leave_ld_input(&map));
    if (!error)
        warn_of_static_functions(&map);
    return error;
}

const struct text_format jitsym__gnu_ld_format = {"GNU ld's map", is_gnu_ld, read_gnu_ld};
