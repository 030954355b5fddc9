/*
 * What all contexts share: two locks, taken in this order, and the way through a fork.
 *
 * The guest lock covers the sets of guests; look-ups share it. The process lock covers the block
 * indexes and every output.
 */
#ifndef JITSYM_CORE_PROCESS_H
#define JITSYM_CORE_PROCESS_H

#include "core/context.h"

int jitsym__watch_forks(void);

void jitsym__read_guests(void);
void jitsym__write_guests(void);
void jitsym__release_guests(void);

void jitsym__lock(void);
void jitsym__unlock(void);

/* Under the process lock. */
void jitsym__list_context(struct jitsym *js);
void jitsym__unlist_context(struct jitsym *js);

#endif
