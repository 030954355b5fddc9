/* A module that is only a list of symbols, from the caller or from a text file. */
#ifndef JITSYM_GUEST_FORMATS_LIST_H
#define JITSYM_GUEST_FORMATS_LIST_H

#include "guest/module.h"

enum {
    LAST_SYMBOL_SIZE = 64 << 10 /* where nothing says where it ends */
};

/* Gives the module memory for its names, which it frees. NULL without memory. */
char *jitsym__list_storage(struct module *module, size_t size);

/* Size 0: up to the next symbol. */
void jitsym__list_add(struct module *module, uint64_t address, uint64_t size, const char *name,
                      uint8_t rank);

/* The symbol that was added last ends there at the latest, if it has no size. */
void jitsym__list_bound_last(struct module *module, uint64_t end);

int jitsym__list_finish(struct module *module);

/* All of those for the caller's table. Returns 0 or -ENOMEM. */
int jitsym__list_read(struct module *module, const struct jitsym_symbol *symbols, size_t count);

#endif
