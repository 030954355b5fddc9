/*
 * A breakpoint is a guest address. It becomes a trap at each translation of that instruction,
 * through whichever mirror it runs, and the library tells us of the blocks that come and go later.
 *
 * gdb takes breakpoints out and puts them back all the time. So a change is only noted, and the
 * traps follow when the guest is about to run.
 */
#ifndef JITSYM_TOOL_SERVE_BREAKPOINTS_H
#define JITSYM_TOOL_SERVE_BREAKPOINTS_H

#include "tool/serve/files.h"
#include "tool/serve/traps.h"
#include "tool/serve/wishes.h"

enum {
    MOST_BREAKPOINTS = 1 << 20
};

struct breakpoint {
    uint64_t address;
    struct buffer conditions; /* see conditions.h; if there are any, one of them must hold */
    uint8_t kinds; /* a bit for each that the debugger has put here, as with `break` and `hbreak` */
    bool is_wanted, has_traps, is_changed;
    bool may_be_forgotten; /* its file has gone, and gdb drops such ones without telling */
    size_t index;
};

typedef VECTOR(struct breakpoint *) breakpoint_vector;

struct breakpoints {
    const struct files *files;
    struct traps *traps;
    struct wishes *wishes;

    breakpoint_vector all, changed;
    struct map by_address;
    uint64_t library_serial, files_serial; /* for which the traps were planted */
};

/* False past the limit. */
bool breakpoints_insert(struct breakpoints *breakpoints, uint64_t address, uint8_t kind,
                        const struct buffer *conditions);
void breakpoints_remove(struct breakpoints *breakpoints, uint64_t address, uint8_t kinds);

/* At exactly that address, or NULL. */
struct breakpoint *breakpoints_find(const struct breakpoints *breakpoints, uint64_t address);

/* Replaces `found` with those that stop at an instruction. One at its very address is first. */
void breakpoints_covering(const struct breakpoints *breakpoints,
                          const struct remote_context *context, uint32_t space, uint64_t pc,
                          breakpoint_vector *found);

/* Makes the traps agree with the breakpoints. Every thread must stand still. */
void breakpoints_plant(struct breakpoints *breakpoints);

/* The same for one block that has come or changed. */
void breakpoints_plant_in(struct breakpoints *breakpoints, const struct translation *block);

/* Leaves the traps to the caller. */
void breakpoints_clear(struct breakpoints *breakpoints);

#endif
