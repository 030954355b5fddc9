/* A guest that is only a list of symbols, from the caller or from a text file. */
#ifndef JITSYM_GUEST_LISTED_GUEST_H
#define JITSYM_GUEST_LISTED_GUEST_H

#include "guest/guest.h"

/* Gives the guest memory for its names, which it frees. NULL without memory. */
char *jitsym__listed_storage(struct guest *guest, size_t size);

/* Size 0: up to the next symbol. */
void jitsym__listed_add(struct guest *guest, uint64_t address, uint64_t size, const char *name,
                        uint8_t rank);

int jitsym__listed_finish(struct guest *guest);

#endif
