/* From guest PCs to functions, inline frames and lines. Both calls need a guest lock. */
#ifndef JITSYM_GUEST_RESOLVE_H
#define JITSYM_GUEST_RESOLVE_H

#include "block/draft.h"
#include "guest/guest_options.h"
#include "guest/guest_set.h"

/*
 * Fills the draft from the block's instructions. If the block has a name, its stretch is open.
 * Unless the emulator lists instructions, a block's one PC stands for all of its code. The CPU,
 * which may be NULL, is for translating addresses.
 */
void jitsym__resolve(struct guest_set *guests, const void *cpu, const struct jitsym_block *block,
                     bool lists_instructions, struct draft *draft,
                     const struct guest_options *options);

/* The same in one module, whatever code it claims to have. */
void jitsym__resolve_in_module(struct module *module, uint64_t bias,
                               const struct jitsym_block *block, struct draft *draft,
                               const struct guest_options *options);

#endif
