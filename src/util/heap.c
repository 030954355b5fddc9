#include "util/host_memory.h"

#include <stdlib.h>

enum {
    WARM_SIZE = 96 << 10 /* below the sizes at which glibc maps memory apart or gives it back */
};

/*
 * glibc grows a thread's heap by a page at a time, with a system call and a fault for each. Room
 * that is taken in one piece, filled with pages and freed again serves the next records for half.
 */
static void warm_heap(void)
{
    char *room = malloc(WARM_SIZE);
    if (room)
        jitsym__host_memory_populate(room, WARM_SIZE);
    free(room);
}

void *jitsym__heap_allocate(size_t size)
{
    static _Thread_local size_t taken;
    taken += size + 2 * sizeof(size_t);
    if (taken > WARM_SIZE) {
        taken = 0;
        warm_heap();
    }
    return malloc(size);
}
