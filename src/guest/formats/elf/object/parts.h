/* The steps that object_reader.c takes from a JIT's object to the records of its functions. */
#ifndef JITSYM_GUEST_FORMATS_ELF_OBJECT_PARTS_H
#define JITSYM_GUEST_FORMATS_ELF_OBJECT_PARTS_H

#include "block/draft.h"
#include "guest/formats/object.h"
#include "guest/module.h"

#include <errno.h>

/* object_link.c: checks an object's headers, and links a relocatable one. */

/*
 * Works in place, on memory from malloc(). Afterwards symbols and debug info have real addresses,
 * and a section that was given no address no longer counts as loaded.
 */
int jitsym__object_link(unsigned char *file, size_t size, const struct logger *log);

/* relocation_types.c: the relocations that debug info and call frame information use. */

enum relocation_effect {
    RELOCATION_SETS,
    RELOCATION_SETS_DISTANCE, /* from the field itself */
    RELOCATION_SUBTRACTS,
    RELOCATION_IGNORED
};

struct relocation_type {
    uint16_t machine, number;
    uint8_t bits; /* the field's lowest ones */
    uint8_t effect;
};

/* NULL for an unknown one. */
const struct relocation_type *jitsym__relocation_types_find(uint16_t machine, uint32_t number);

/* object_function.c: one function's name, lines and inlined calls. */

/* Fills a draft whose head has the function's range. The unit may be NULL. */
void jitsym__object_function_describe(struct draft *draft, struct guest_name *name,
                                      const char *prefix, const struct unit *unit);

#endif
