/* The trap instructions that the server has written into generated code. */
#ifndef JITSYM_TOOL_SERVE_TRAPS_H
#define JITSYM_TOOL_SERVE_TRAPS_H

#include "tool/process/blocks.h"
#include "tool/process/tracee.h"
#include "util/host.h"

/* A trap stays for as long as it has one of these. */
enum trap_purpose {
    TRAP_FOR_BREAKPOINT = 1,
    TRAP_FOR_NET = 2,  /* see net.h */
    TRAP_IN_REVIEW = 4 /* it was a breakpoint's, and may be so again in a moment */
};

enum {
    LONGEST_JUMP = 5 /* that traps_jump_size() knows */
};

struct planted_trap {
    uint64_t address;
    const struct remote_context *context;
    bool is_permanent; /* its block outlives a flush */
    uint8_t purposes;
    bool is_in_code;
    unsigned char saved[LONGEST_TRAP];
};

struct traps {
    VECTOR(struct planted_trap); /* by address */
    struct tracee *tracee;
    bool has_warned;
};

void traps_add(struct traps *traps, const struct translation *block, uint64_t address,
               enum trap_purpose purpose);
void traps_drop(struct traps *traps, uint64_t address, enum trap_purpose purpose);

/* Of all traps. With a second purpose of 0, those that have no other go. */
void traps_change_purpose(struct traps *traps, enum trap_purpose from, enum trap_purpose to);

struct planted_trap *traps_at(const struct traps *traps, uint64_t address);

/* These take traps out of the code for a while, and put them back over whatever is there by then.
 */
void traps_lift(struct traps *traps, struct planted_trap *trap);
void traps_plant(struct traps *traps, struct planted_trap *trap);
void traps_lift_all(struct traps *traps);
void traps_plant_all(struct traps *traps);

/* For blocks that go. Where new code lies already, the traps are only forgotten. */
struct trap_removal {
    const struct remote_context *context;
    struct range range, overwritten;
    bool spares_permanent;
    int64_t distance_of_copy; /* unless 0, the code has been copied that far, with its traps */
};

void traps_remove(struct traps *traps, const struct trap_removal *removal);

/* Writes the emulator's patch. Only a trap at its very start stays, since others could split it. */
bool traps_patch(struct traps *traps, uint64_t address, uint64_t writable, const void *bytes,
                 size_t size);

/* Plants anew those in the range that the emulator has overwritten. */
void traps_repair(struct traps *traps, struct range range);

/* Takes them out of a copy of the process, given a descriptor of its memory. */
void traps_lift_in_copy(struct traps *traps, int memory);

/* Puts the original code into bytes that were read from the process. */
void traps_hide(const struct traps *traps, uint64_t address, unsigned char *bytes, size_t size);

/* The size of the direct jump or call that the emulator has put there, or 0. */
size_t traps_jump_size(const struct traps *traps, uint64_t address);

/* Whether a call could end there, in the emulator's own code. */
bool traps_follow_call(const struct traps *traps, const struct translation *block,
                       uint64_t address);

/* Whether a trap instruction is there now, ours or the emulator's. */
bool traps_is_instruction_at(const struct traps *traps, uint64_t address);

#endif
