/* A block record under construction. Scopes and lines are added in the order of their offsets. */
#ifndef JITSYM_BLOCK_DRAFT_H
#define JITSYM_BLOCK_DRAFT_H

#include "block/block.h"
#include "util/bounds.h"
#include "util/vector.h"

enum {
    DRAFT_RECENT_STRINGS = 16
};

struct draft {
    VECTOR(struct scope) scopes;
    VECTOR(struct scope_detail) details; /* of the first so many scopes */
    VECTOR(struct row) rows;
    VECTOR(struct mark) marks;
    VECTOR(struct variable) variables;
    struct buffer strings;
    uint64_t text_size; /* of every use of a string, since the jitdump repeats them */
    uint32_t file, file_size;
    uint16_t block_flags;                         /* BLOCK_ flags that follow from what was added */
    uint32_t open_scopes[LIMIT_INLINE_DEPTH + 1]; /* indexes into scopes, by depth */
    size_t open_count;
    uint32_t recent[DRAFT_RECENT_STRINGS];
    size_t recent_count;
    struct scope scope_storage[8];
    struct scope_detail detail_storage[8];
    struct row row_storage[32];
    struct mark mark_storage[32];
    char string_storage[512];
};

void jitsym__draft_init(struct draft *draft);

/* Makes the draft finish with -ENOMEM. */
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

/* Ends the open scopes of this depth and deeper. One that is left empty is dropped. */
void jitsym__draft_close(struct draft *draft, size_t depth, uint32_t offset);

/* Opens a scope at scope->start, inside the open one of the depth above. */
void jitsym__draft_open(struct draft *draft, const struct scope *scope);

/* The open scope of that depth, and its details. NULL without memory, or past the size limit. */
struct scope *jitsym__draft_scope(const struct draft *draft, size_t depth);
struct scope_detail *jitsym__draft_detail(struct draft *draft, size_t depth);

void jitsym__draft_mark(struct draft *draft, struct mark mark);

/*
 * Sets the file of the lines that follow. Lines without a file count as no line. The name counts
 * towards the size limit only when a line uses it, so do not call this for line 0.
 */
void jitsym__draft_file(struct draft *draft, const char *file);

/* Sets the line from `offset` on. Open the stretch that starts there first. */
void jitsym__draft_line(struct draft *draft, uint32_t offset, uint32_t line, bool statement);

bool jitsym__draft_is_at_line(const struct draft *draft, uint32_t line);

/* For a draft that is not to be finished. */
void jitsym__draft_free(struct draft *draft);

/*
 * Frees the draft and makes the record. `head` gives its range, entry point, flags, owner and the
 * counts of `insns` and `steps`. Returns 0, -ENOMEM, or -E2BIG past LIMIT_RECORD_SIZE.
 */
int jitsym__draft_finish(struct draft *draft, const struct block *head,
                         const struct jitsym_insn *insns, const struct jitsym_frame_step *steps,
                         struct block **out);

#endif
