/*
 * gdb steps, finishes and advances by breakpoints of its own. Where one of those shares its address
 * with a user's conditional one, gdb sends only the condition, and a server that trusts that lets
 * the guest run away. So gdb hears of each false hit that it might be waiting for, and since it
 * tests the condition again, the user sees no stop that is not due.
 *
 * gdb wants either the first hit or, in a recursion, the first in an outer frame. Once it has gone
 * on from a false hit by itself, the later ones that are no further up the stack can be left out.
 */
#ifndef JITSYM_TOOL_SERVE_FALSE_HITS_H
#define JITSYM_TOOL_SERVE_FALSE_HITS_H

#include "util/map.h"

/* All zero is empty. */
struct false_hits {
    struct map highest;   /* by address and CPU: the stack pointer that gdb has heard of, plus 1 */
    bool is_ending_run;   /* one of them is the reason for the coming stop */
    bool is_stepping_off; /* the last stop was for one, so gdb now steps past it */
};

/* Whether the debugger must hear of a hit whose conditions are false. */
bool false_hits_must_tell(struct false_hits *hits, uint64_t address, uint32_t cpu_id, uint64_t sp);

/* For each stop that the debugger hears of. */
void false_hits_note_stop(struct false_hits *hits);

/* The debugger may have new breakpoints of its own, as after any stop that the user sees. */
void false_hits_forget(struct false_hits *hits);

#endif
