/*
 * The making of a copy that shows one part of a file: an overlay, or all that is resident.
 *
 * Only symbols say which section they are in. So a function or a variable belongs to the part that
 * has its symbol, and lines and frame entries belong to that of their function. One source file
 * may have code in several parts. What belongs to another part, or to none for certain, is patched
 * so that it covers no address. Nothing moves, so all references within the DWARF stay valid.
 */
#ifndef JITSYM_TOOL_SERVE_SYMBOL_FILES_OVERLAY_H
#define JITSYM_TOOL_SERVE_SYMBOL_FILES_OVERLAY_H

#include "tool/serve/symbol_files/elf_draft.h"
#include "util/cursor.h"
#include "util/ranges.h"

/* Any other part goes by its section's number. */
enum {
    PART_RESIDENT = 0,
    PART_UNKNOWN = -1
};

struct overlay_symbol {
    uint64_t start, size;
    const char *name;
    const char *file; /* the source's name, for a local symbol; may be NULL */
    int part;
};

/* A stretch of one function's code, or a variable. */
struct piece {
    struct range range;   /* a variable's is empty */
    const char *name;     /* may be NULL */
    uint64_t unit, entry; /* offsets in .debug_info */
    int line, part;
};

typedef VECTOR(struct piece) piece_vector;

/* A section's contents, uncompressed, to be patched. The number is 0 if the file lacks it. */
struct patched_section {
    size_t number;
    struct buffer bytes;
};

struct overlay_copy {
    struct elf_draft draft;
    const uint32_t *overlays;
    size_t overlay_count;
    int wanted;
    VECTOR(struct overlay_symbol) symbols; /* of the overlays, by their starts */
    piece_vector functions;                /* of the overlays, from all units */
    struct patched_section info, abbreviations, lines, ranges, range_lists, frames, eh_frames;
};

static inline struct cursor overlay_cursor(const struct overlay_copy *copy,
                                           const struct buffer *bytes)
{
    return (struct cursor){.at = bytes->data,
                           .end = bytes->data + bytes->size,
                           .swapped = copy->draft.identity.is_big_endian !=
                                      (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)};
}

/* overlay_parts.c */

/* The part that the address alone tells: PART_UNKNOWN if several overlays hold the range. */
int overlay_part_at(const struct overlay_copy *copy, struct range range);

/* As that, or else the one overlay that has symbols which start and end with the range. */
int overlay_part_of_code(const struct overlay_copy *copy, struct range range);

/* Gives each piece of a unit its part. `file` is the unit's name, and may be NULL. */
void overlay_assign_parts(const struct overlay_copy *copy, piece_vector *pieces, const char *file);

/* Each of these hides what is not the wanted part's. The last needs the first to have run. */
void overlay_hide_units(struct overlay_copy *copy);
void overlay_hide_lines(struct overlay_copy *copy, uint64_t offset, const piece_vector *pieces);
void overlay_hide_frames(struct overlay_copy *copy, struct patched_section *section);

#endif
