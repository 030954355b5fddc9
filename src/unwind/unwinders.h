/*
 * A process can have several unwinders: one linked into the program, LLVM's, and the libgcc_s that
 * glibc loads for backtrace() and for cancelling threads. Each keeps its own list of FDEs.
 */
#ifndef JITSYM_UNWIND_UNWINDERS_H
#define JITSYM_UNWIND_UNWINDERS_H

#include <stddef.h>
#include <stdint.h>

enum {
    MOST_UNWINDERS = 4
};

struct unwinder {
    void (*register_frame)(void *fde), (*deregister_frame)(void *fde);
    const void *(*find_fde)(void *pc, void *bases); /* may be NULL */
};

struct unwinders {
    struct unwinder all[MOST_UNWINDERS];
    size_t count;
};

/*
 * Lists the caller's unwinder, if it has calls, and those that have symbols. It may load a library,
 * so hold no lock. Returns NULL, or why this process cannot unwind blocks.
 */
const char *jitsym__unwinders_find(struct unwinders *unwinders, struct unwinder callers);

/*
 * Registers the FDE with those that cannot find it yet, and drops the others from the list. They
 * have found it through util/objects.h, or are an earlier one by another name. Once anything is
 * registered, libgcc before 13 takes a lock for every frame, for the rest of the process's life.
 */
void jitsym__unwinders_tell(struct unwinders *unwinders, void *fde, uint64_t covered_address);
void jitsym__unwinders_retract(const struct unwinders *unwinders, void *fde);

#endif
