/* Tells which part of a file a function or a variable belongs to. */
#include "tool/serve/symbol_files/overlay.h"

#include <ctype.h>

int overlay_part_at(const struct overlay_copy *copy, struct range range)
{
    int part = PART_RESIDENT;
    for (size_t i = 0; i < copy->overlay_count; i++) {
        const GElf_Shdr *section = &copy->draft.sections.items[copy->overlays[i]];
        if (range.start - section->sh_addr < section->sh_size &&
            range.end - section->sh_addr <= section->sh_size)
            part = part == PART_RESIDENT ? (int)copy->overlays[i] : PART_UNKNOWN;
    }
    return part;
}

static size_t first_symbol_from(const struct overlay_copy *copy, uint64_t address)
{
    uint64_t before = address - 1;
    return address ? vector_first_above(&copy->symbols, &before, compare_addresses) : 0;
}

static bool has_symbol_ending_at(const struct overlay_copy *copy, size_t first, uint64_t end)
{
    const struct overlay_symbol *symbols = copy->symbols.items;
    for (size_t i = first; i < copy->symbols.count && symbols[i].start < end; i++) {
        if (symbols[i].part == symbols[first].part && symbols[i].start + symbols[i].size == end)
            return true;
    }
    return false;
}

int overlay_part_of_code(const struct overlay_copy *copy, struct range range)
{
    int part = overlay_part_at(copy, range);
    if (part != PART_UNKNOWN)
        return part;
    const struct overlay_symbol *symbols = copy->symbols.items;
    for (size_t i = first_symbol_from(copy, range.start);
         i < copy->symbols.count && symbols[i].start == range.start; i++) {
        if (symbols[i].part == part || !has_symbol_ending_at(copy, i, range.end))
            continue;
        if (part != PART_UNKNOWN)
            return PART_UNKNOWN;
        part = symbols[i].part;
    }
    return part;
}

/* A symbol can have a suffix, as in `fn.cold`, or be mangled where DWARF has only the name. */
static bool is_symbol_of(const char *symbol, const char *name)
{
    size_t length = strlen(name);
    if (strncmp(symbol, name, length) == 0)
        return !symbol[length] || symbol[length] == '.';
    if (strncmp(symbol, "_Z", 2) != 0)
        return false;
    for (const char *at = symbol; *at; at++) {
        char *word;
        if (isdigit((unsigned char)*at) && strtoul(at, &word, 10) == length &&
            strncmp(word, name, strcspn(name, "<")) == 0)
            return true;
    }
    return false;
}

static const char *last_component(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/*
 * 0 if it cannot be the piece's symbol. Static namesakes in two overlays can agree in all but their
 * source file, and even in that. Then `usual_part`, which has the rest of the unit, decides.
 */
static int likeness(const struct overlay_symbol *symbol, const struct piece *piece,
                    const char *file, int usual_part)
{
    uint64_t size = piece->range.end - piece->range.start;
    if (size && symbol->size && symbol->size != size)
        return 0;
    bool has_name = piece->name && is_symbol_of(symbol->name, piece->name);
    if (!has_name && (!size || !symbol->size))
        return 0;
    bool has_file =
        file && symbol->file && strcmp(last_component(symbol->file), last_component(file)) == 0;
    return 1 + 4 * has_name + 2 * has_file + (symbol->part == usual_part);
}

static int part_of_piece(const struct overlay_copy *copy, const struct piece *piece,
                         const char *file, int usual_part)
{
    int part = overlay_part_at(copy, piece->range), best = 0;
    if (part != PART_UNKNOWN)
        return part;
    const struct overlay_symbol *symbols = copy->symbols.items;
    for (size_t i = first_symbol_from(copy, piece->range.start);
         i < copy->symbols.count && symbols[i].start == piece->range.start; i++) {
        int score = likeness(&symbols[i], piece, file, usual_part);
        if (score > best)
            part = symbols[i].part;
        else if (score == best && symbols[i].part != part)
            part = PART_UNKNOWN;
        best = score > best ? score : best;
    }
    return part;
}

void overlay_assign_parts(const struct overlay_copy *copy, piece_vector *pieces, const char *file)
{
    int usual_part = PART_RESIDENT;
    FOR_EACH (piece, pieces) {
        piece->part = part_of_piece(copy, piece, file, PART_UNKNOWN);
        if (piece->part > PART_RESIDENT && piece->part != usual_part)
            usual_part = usual_part == PART_RESIDENT ? piece->part : PART_UNKNOWN;
    }
    FOR_EACH (piece, pieces) {
        if (piece->part == PART_UNKNOWN)
            piece->part = part_of_piece(copy, piece, file, usual_part);
    }
}
