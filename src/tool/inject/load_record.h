/* Turns a jitdump's load back into a block record. */
#ifndef JITSYM_TOOL_INJECT_LOAD_RECORD_H
#define JITSYM_TOOL_INJECT_LOAD_RECORD_H

#include "block/block.h"
#include "tool/inject/dump_sources.h"

struct load_style {
    bool folds;     /* a block is named after its function */
    bool by_module; /* code without a symbol is named by its address in its module */
    struct dump_sources *sources;
    const unsigned char *place; /* of the load in its dump */
    const char *aliases;        /* as in `struct scope_detail`; may be NULL */
    uint16_t scope_flags;
};

/* At address 0. The caller frees it. */
struct block *record_from_load(struct dump_load load, const struct load_style *style);

#endif
