/* From guest PCs to functions, inline frames and lines. Both calls need the guest lock. */
#ifndef JITSYM_GUEST_RESOLVE_H
#define JITSYM_GUEST_RESOLVE_H

#include "core/draft.h"
#include "core/outline.h"
#include "guest/guest.h"

/* Fills the draft from the block's instructions. If the block has a name, its stretch is open. */
void jitsym__resolve(const struct guest_set *guests, const struct jitsym_block *block,
                     struct draft *draft, const struct settings *settings);

/* Decodes the whole guest. Free the outline after a failure too. */
int jitsym__outline(struct guest *guest, const struct settings *settings, struct outline *outline);

#endif
