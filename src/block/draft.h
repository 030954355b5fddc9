/*
 * A block record under construction. Scopes and lines are added in the order of their offsets. Then
 * jitsym__draft_end() completes it, and one of the two calls of draft_record.c makes the record.
 */
#ifndef JITSYM_BLOCK_DRAFT_H
#define JITSYM_BLOCK_DRAFT_H

#include "block/rows.h"
#include "block/store.h"
#include "util/bounds.h"

enum {
    DRAFT_STRING_SLOTS = 32
};

/* Until the record is made, a file is an index among the draft's, where 0 is none. */
struct draft_file {
    uint32_t text, size; /* in `file_texts`, with the terminator */
    /* While the record is made: what it is to have in place of the index, and at how many places.
     */
    uint32_t in_record, uses;
};

struct draft {
    /* The caller sets its range, entry point, flags, owner and counts of `insns` and `steps`. */
    struct block head;
    const struct jitsym_insn *insns;
    const struct jitsym_frame_step *steps;

    VECTOR(struct scope) scopes;
    VECTOR(struct scope_detail) details; /* one for each scope */
    VECTOR(struct row) rows;
    VECTOR(struct mark) marks;
    VECTOR(struct variable) variables;
    VECTOR(struct draft_file) files;
    struct buffer strings, file_texts;

    uint64_t size_in_dump; /* counts every use of a string, since the jitdump repeats them */
    uint32_t stretch_start;
    size_t open_count;
    uint32_t string_slots[DRAFT_STRING_SLOTS];    /* the latest string of each size and ending */
    uint32_t open_scopes[LIMIT_INLINE_DEPTH + 1]; /* indexes into scopes, by depth */
    struct scope_detail lost_detail;              /* of a scope that could not be opened */

    struct scope scope_storage[16];
    struct scope_detail detail_storage[16];
    struct row row_storage[40];
    struct mark mark_storage[48];
    struct draft_file file_storage[8];
    char string_storage[512], file_text_storage[384];
};

void jitsym__draft_init(struct draft *draft, const struct block *head);
void jitsym__draft_free(struct draft *draft);

/* Makes the draft end with -ENOMEM. */
static inline void draft_out_of_memory(struct draft *draft)
{
    draft->scopes.failed = true;
}

/* Returns the text as a string of the record, and reuses a recent copy. NULL gives string 0. */
uint32_t jitsym__draft_string(struct draft *draft, const char *text);

/* The same, but always makes a new copy. */
uint32_t jitsym__draft_new_string(struct draft *draft, const char *text);

/* As jitsym__draft_string(), after a prefix that may be NULL. */
uint32_t jitsym__draft_prefixed(struct draft *draft, const char *prefix, const char *text);

/* The same for text that only a debugger gets, which counts towards the size limit only once. */
uint32_t jitsym__draft_detail_string(struct draft *draft, const char *prefix, const char *text);

/* Stores a module's label and name, and returns the string for a stretch's `module_name`. */
uint32_t jitsym__draft_module(struct draft *draft, struct module_label label, const char *name);

/* Returns the file of that name. NULL and an empty name give file 0. */
uint32_t jitsym__draft_file(struct draft *draft, const char *name);

/* Ends the open scopes of this depth and deeper. One that is left empty is dropped. */
void jitsym__draft_close(struct draft *draft, size_t depth, uint32_t offset);

/*
 * Opens a scope at its start, inside the open one of the depth above. Returns its details for the
 * caller to fill in, which are never NULL and last until the next scope is opened.
 */
struct scope_detail *jitsym__draft_open(struct draft *draft, struct scope scope);

/* The open scope of that depth, and its details. NULL without memory, or past the size limit. */
static inline struct scope *draft_scope(const struct draft *draft, size_t depth)
{
    return depth < draft->open_count ? &draft->scopes.items[draft->open_scopes[depth]] : NULL;
}

static inline struct scope_detail *draft_detail(const struct draft *draft, size_t depth)
{
    return depth < draft->open_count ? &draft->details.items[draft->open_scopes[depth]] : NULL;
}

static inline void draft_mark(struct draft *draft, struct mark mark)
{
    if (mark.is_second_part)
        draft->head.flags |= BLOCK_HAS_SECOND_PARTS;
    /* Marks are no reason to refuse a block, so the limit only drops those that pass it. */
    if (draft->marks.count < LIMIT_RECORD_SIZE / sizeof mark)
        vector_push(&draft->marks, mark);
}

/* Sets the line from `offset` on. Open the stretch that starts there first. */
static inline void draft_line(struct draft *draft, uint32_t offset, uint32_t line, uint32_t file,
                              bool statement)
{
    draft->size_in_dump += line ? draft->files.items[file].size : 0;
    if (vector_reserve(&draft->rows, 1))
        draft->rows.count = rows_add(draft->rows.items, draft->rows.count,
                                     row_of(offset, line, file, statement), draft->stretch_start);
}

static inline bool draft_is_at_line(const struct draft *draft, uint32_t line)
{
    return draft->rows.count && vector_last(&draft->rows).line == line;
}

/* Nothing may be added afterwards. Returns 0, -ENOMEM, or -E2BIG past LIMIT_RECORD_SIZE. */
int jitsym__draft_end(struct draft *draft);

/* draft_record.c. Each returns NULL without memory. */

struct block *jitsym__draft_record_loose(struct draft *draft);

/* It is loose all the same if it is too large for the store. Needs LOCK_OUTPUTS. */
struct block *jitsym__draft_record_stored(struct draft *draft, struct store *store);

/* Ends the draft, makes a loose record and frees the draft. Returns as jitsym__draft_end() does. */
int jitsym__draft_record_finish(struct draft *draft, struct block **out);

#endif
