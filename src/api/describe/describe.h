/* From the caller's description of a block to its record. */
#ifndef JITSYM_API_DESCRIBE_DESCRIBE_H
#define JITSYM_API_DESCRIBE_DESCRIBE_H

#include "api/describe/parts.h"

/* A block flag that no caller can set: the description is of a function that has no code yet. */
enum {
    DESCRIBES_DECLARATION = 1 << 30
};

/* All the work on a block that needs no LOCK_OUTPUTS, so that threads do it side by side. */
struct description {
    struct block_outline outline;
    piece_vector insns;
    struct jitsym_insn insn_storage[32];
    struct draft draft;
};

/*
 * Takes a block that has passed both its checks, whose arrays must outlast the description. Hold no
 * lock. Returns 0, -ENOMEM, or the error of a bad argument. Free the description in any case.
 */
int jitsym__describe_begin(struct jitsym *js, const struct jitsym_block *given,
                           struct description *description);

/* Appends the instructions' texts, as `struct change` has them. Hold no lock. */
void jitsym__describe_texts(const struct jitsym *js, const struct description *description,
                            struct buffer *texts);

/* Makes the record, for the context's index. Needs LOCK_OUTPUTS. NULL without memory. */
struct block *jitsym__describe_store(struct jitsym *js, struct description *description);

void jitsym__describe_free(struct description *description);

/* All three in one, but the record is loose. Hold no lock. */
int jitsym__describe(struct jitsym *js, const struct jitsym_block *given, struct block **out);

/*
 * plain_block.c: the usual block of a JIT that has its own names, which is one function with a few
 * lines. It needs no draft: its name and lines are checked as they are written into the store.
 */

enum {
    MOST_PLAIN_LINES = 128,
    NOT_PLAIN = 1
};

static inline bool block_is_plain(const struct jitsym *js, const struct jitsym_block *given)
{
    return given->name && !(given->insn_count | given->inline_count | given->variable_count) &&
           given->line_count <= MOST_PLAIN_LINES && (given->lines || !given->line_count) &&
           !(given->flags & JITSYM_BLOCK_PREAMBLE) && !js->settings.guest.prefix &&
           !(js->settings.flags & JITSYM_SOURCE_FILES);
}

/*
 * Needs LOCK_OUTPUTS. Returns 0 or -ENOMEM, or else NOT_PLAIN if anything is wrong or too large.
 * The general way above then deals with that.
 */
int jitsym__plain_block_store(struct store *store, const struct jitsym_block *given,
                              const struct block_outline *outline, struct block **record);

#endif
