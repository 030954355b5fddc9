/* A module that is only a list of symbols, from the caller or from a text file. */
#ifndef JITSYM_GUEST_FORMATS_LIST_H
#define JITSYM_GUEST_FORMATS_LIST_H

#include "guest/module.h"

enum {
    LAST_SYMBOL_SIZE = 64 << 10 /* where nothing says where it ends */
};

struct list_item {
    uint64_t address;
    uint64_t size;  /* 0: up to the next symbol */
    uint64_t bound; /* where one without a size ends at the latest; 0: unknown */
    const char *name;
    uint8_t rank; /* this and the next as in `struct symbol` */
    bool is_mark;
};

/* Comes first. Gives the module memory for its names, which it frees. NULL without memory. */
char *jitsym__list_storage(struct module *module, size_t size);

/* In any order. A lack of memory shows when the list is finished. */
void jitsym__list_add_function(struct module *module, struct list_item item);
void jitsym__list_add_data(struct module *module, struct list_item item);

/* No symbol without a size reaches past this address. */
void jitsym__list_add_boundary(struct module *module, uint64_t address);

/* Returns 0 or -ENOMEM. */
int jitsym__list_finish(struct module *module);

/* All of those for the caller's table. `elf_machine` is 0 if unknown. Returns 0 or -ENOMEM. */
int jitsym__list_read(struct module *module, uint16_t elf_machine,
                      const struct jitsym_symbol *symbols, size_t count);

#endif
