/* Turns guest code, up to the next branch or BIOS call, into a block of host code. */
#ifndef CONSOLE_TRANSLATE_H
#define CONSOLE_TRANSLATE_H

#include "host.h"

enum {
    LONGEST_BLOCK = 64,             /* in instructions, before a last delay slot */
    MOST_MARKS = LONGEST_BLOCK + 2, /* also that slot, and the rest of its branch */
    SMALLEST_ROOM = 512             /* in bytes: enough for a branch, its slot and the exits */
};

/* Where the host code of a guest instruction starts. One without any shares the next one's offset.
 */
struct mark {
    uint32_t pc, offset;
    bool resumes_branch; /* this is the part of a branch that follows its delay slot */
};

/* From offset `start` up to `end`, a guest register's value is in a cache slot. */
struct cached_register {
    int number, slot;
    uint32_t start, end;
};

struct translation {
    const uint8_t *code;
    uint32_t size, guest_size;
    bool is_called; /* a function starts here */
    struct mark marks[MOST_MARKS];
    struct cached_register cached[MOST_MARKS];
    size_t mark_count, cached_count;
};

/* Translates from the CPU's PC on. `room` is how much `out` can take: at least SMALLEST_ROOM. */
void translate(const struct cpu *cpu, struct emitter out, size_t room, bool caches_registers,
               struct translation *block);

#endif
