/*
 * The lines that a perf map has when we open it. perf takes the oldest line for an address, so
 * those of a dead process with our PID, or of the program before an exec, would name our code. But
 * they may also be those of another runtime in this process, which must stay.
 */
#ifndef JITSYM_PERF_LEFTOVERS_H
#define JITSYM_PERF_LEFTOVERS_H

#include "perf/held_file.h"
#include "util/ranges.h"

struct leftover {
    struct range code;
    uint64_t highest_end;  /* of this line's code, and of those that start below it */
    uint64_t offset, size; /* in the file */
};

/* In address order. All zero is empty. */
struct leftovers {
    VECTOR(struct leftover);
};

/* Both return 0 or a negative errno. */

/* For a map that was just opened. Empties one that is older than the process, and lists any other.
 */
int jitsym__leftovers_read(struct leftovers *leftovers, struct held_file *map);

/* Wipes out those that claim any of this code. */
int jitsym__leftovers_erase(struct leftovers *leftovers, struct held_file *map, struct range code);

#endif
