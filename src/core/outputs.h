/* Passes a context's changes to its observers. Every call needs the process lock. */
#ifndef JITSYM_CORE_OUTPUTS_H
#define JITSYM_CORE_OUTPUTS_H

#include "core/cache.h"
#include "core/context.h"
#include "core/outline.h"

/* Opens and closes outputs, and tells new ones of the live blocks. Only -ENOMEM is an error. */
int jitsym__outputs_set(struct jitsym *js, uint32_t outputs);

/* Shows the change in every output, or in none and returns -ENOMEM. */
int jitsym__outputs_apply(struct jitsym *js, const struct change *change);

int jitsym__outputs_reread(struct jitsym *js, const struct block *block, const void *bytes);
int jitsym__outputs_sync(struct jitsym *js);

/* Tells of a cache that was just mapped, or else is about to be unmapped. */
int jitsym__outputs_cache(struct jitsym *js, const struct cache *cache, bool mapped);

/* Tells of a range that a cache of any context is about to take. */
void jitsym__outputs_yield(const void *start, size_t size);

/* In a forked child: once, then a restart for each context. */
void jitsym__outputs_forget_parent(void);
void jitsym__outputs_restart(struct jitsym *js);

/* Whether a debugger would read a catalog now. This one needs no lock. */
bool jitsym__outputs_want_catalog(const struct jitsym *js);

/* Takes the outline, on success. */
int jitsym__outputs_add_catalog(struct jitsym *js, const struct guest *guest,
                                struct outline *outline);
void jitsym__outputs_drop_catalog(struct jitsym *js, const struct guest *guest);

#endif
