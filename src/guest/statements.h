/*
 * Where gdb would put breakpoints if it debugged the guest natively. Translation cuts a function
 * into blocks, and gdb would treat each as a function of its own, so it is told these places.
 */
#ifndef JITSYM_GUEST_STATEMENTS_H
#define JITSYM_GUEST_STATEMENTS_H

#include "guest/symbols.h"
#include "guest/unit.h"

struct statement_facts {
    const struct symbols *symbols; /* NULL unless functions may have a local entry point */
    struct nesting blocks; /* functions, inlined calls, and lexical blocks that declare a name */
    bool has_no_prologues; /* it is assembly, or variables have locations from the very start */
};

/*
 * Fills in the unit's statements, and each function's `body`. It takes the line table as the
 * compiler wrote it, in address order, and finished nestings. Returns 0 or -ENOMEM.
 */
int jitsym__statements_find(struct unit *unit, const struct statement_facts *facts);

#endif
