/* The steps that describe.c takes to turn the caller's description of a block into its record. */
#ifndef JITSYM_API_DESCRIBE_PARTS_H
#define JITSYM_API_DESCRIBE_PARTS_H

#include "api/context.h"
#include "block/draft.h"

/* frames.c: turns each of the ways to give a block's frame into steps, as records have them. */

/* A block's head, which lacks the counts that its lines and calls decide, and its frame's steps. */
struct block_outline {
    struct block head;
    const struct jitsym_frame_step *steps;
    step_vector own_steps;
    struct jitsym_frame_step step_storage[16];
};

/* Returns 0, -ENOMEM, or the error of bad CFI. The caller frees `own_steps` in any case. */
int jitsym__frames_outline(const struct jitsym *js, const struct jitsym_block *given,
                           struct block_outline *outline);

/* inlines.c: the calls that the JIT itself has inlined into a block. */

/* Checks them, and adds them to the draft's one open stretch. */
int jitsym__inlines_describe(struct draft *draft, const struct jitsym_block *given,
                             const struct logger *log);

/* locals.c: the variables of a block. */

/*
 * Checks the variables, and adds them to a draft that has all its scopes. Those of a declared
 * function have no location, and are in scope throughout it.
 */
int jitsym__locals_describe(struct draft *draft, const struct jitsym_block *given, bool is_declared,
                            const struct settings *settings);

/* pieces.c: finds the later pieces of an instruction where the emulator has not marked them. */

typedef VECTOR(struct jitsym_insn) piece_vector;

/*
 * If the block has any, this points its `insns` to a copy in `marked`, where they have
 * JITSYM_INSN_CONTINUES. The guest's ELF machine may be 0. Returns 0 or -ENOMEM.
 */
int jitsym__pieces_mark(struct jitsym_block *block, uint16_t elf_machine, piece_vector *marked);

/* source_files.c: real files for the sources from memory, under JITSYM_SOURCE_FILES. */

/*
 * Writes the sources that a loose record names, and gives a copy that names their files. A source
 * that cannot be written keeps its name. Frees the record, which may be NULL. Needs LOCK_OUTPUTS.
 * NULL without memory.
 */
struct block *jitsym__source_files_redirect(const struct settings *settings, struct block *block);

#endif
