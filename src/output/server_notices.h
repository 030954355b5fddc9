/*
 * The library's side of `jitsym debug` and `jitsym serve`. Their server traces the process, and
 * reads the records and the guests from outside. So all that it needs from here is to hear of the
 * changes that touch its breakpoints. For each of those the thread runs a trap instruction, with a
 * *notice* in a register, and the server lets it go on.
 */
#ifndef JITSYM_OUTPUT_SERVER_NOTICES_H
#define JITSYM_OUTPUT_SERVER_NOTICES_H

#include "block/index.h"
#include "util/ranges.h"

enum {
    SERVER_FILTER_BITS = 1 << 20,
    NOTICE_CODE_SIZE = 12 /* at most, from the look for a server to the end of the trap */
};

/* The server writes this only while every thread stands still, or while one gives a notice. */
struct server_wishes {
    bool is_attached;
    bool wants_every_block, wants_every_patch, wants_new_cpus;
    /*
     * The server wants to hear of each block with a guest PC whose mirrors_key() is in `keys`, or
     * has its bit set in `filter`.
     */
    struct range keys;
    uint8_t filter[SERVER_FILTER_BITS / 8];
};

extern struct server_wishes jitsym__server_wishes;

/* Nearly all guests have their instructions at even addresses. */
static inline size_t server_filter_bit(uint64_t key)
{
    return key / 2 % SERVER_FILTER_BITS;
}

enum notice_kind {
    NOTICE_REMOVING, /* before a change, while the code of the blocks that go is still there */
    NOTICE_ADDED,    /* after a change */
    NOTICE_PATCH,    /* in place of a patch, which the server writes if it answers 1 */
    NOTICE_REREAD,   /* after the emulator has patched a block by itself */
    NOTICE_MACHINE,  /* the machine, a mirror or the outputs have changed */
    NOTICE_FILES,    /* an ELF file has been loaded or unloaded */
    NOTICE_NAMES,    /* a list of symbols has been loaded or unloaded */
    NOTICE_CPU,      /* the thread now runs a CPU that is new to it, or had none before */
    NOTICE_SIGNAL    /* from jitsym_report_signal(); the answer starts as the signal's number */
};

struct notice {
    enum notice_kind kind;
    int answer;
    union {
        const struct change *change;
        const struct patch *patch;
        const struct block *block;
    };
};

/* Async-signal-safe. Returns the answer, which stays as it is given if no server is attached. */
int jitsym__server_notices_give(struct notice notice);

/*
 * Each gives its notice only if the server wants to hear of the block. The last returns whether it
 * did. They need LOCK_OUTPUTS.
 */
void jitsym__server_notices_before_change(const struct change *change);
void jitsym__server_notices_after_change(const struct change *change);
bool jitsym__server_notices_after_reread(const struct block *block);

#endif
