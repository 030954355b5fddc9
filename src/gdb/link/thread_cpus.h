/*
 * Remembers which guest CPU each thread runs, so that the server finds the guest's registers even
 * while no block is on the thread's stack.
 */
#ifndef JITSYM_GDB_LINK_THREAD_CPUS_H
#define JITSYM_GDB_LINK_THREAD_CPUS_H

#include "block/block.h"

enum {
    MOST_WAITING_CPUS = 31, /* of one thread */
    /* During a switch, the CPU that goes and the one that comes both have a place. */
    WAITING_PLACES = MOST_WAITING_CPUS + 1
};

/* A CPU that a thread has run, before it went on to run another. */
struct waiting_cpu {
    const struct block_owner *_Atomic owner; /* NULL: the rest means nothing */
    const void *_Atomic cpu;
    uint32_t space;
};

/* One thread's slot. It is never freed, but a new thread reuses that of one that has ended. */
struct thread_cpu {
    struct thread_cpu *next;
    _Atomic uintptr_t thread;                /* its pthread_t; 0: free */
    const struct block_owner *_Atomic owner; /* NULL: the rest means nothing */
    const void *cpu;
    uint32_t space;
    struct waiting_cpu waiting[WAITING_PLACES];
};

extern struct thread_cpu *_Atomic jitsym__thread_cpus;

/*
 * Sets the calling thread's CPU, or clears it with NULL. Returns 0 or a negative errno. Needs no
 * lock.
 */
int jitsym__thread_cpus_set(const struct block_owner *owner, const void *cpu, uint32_t space);

/* The calling thread's CPU if it is the owner's and in that space, or else NULL. */
const void *jitsym__thread_cpus_present(const struct block_owner *owner, uint32_t space);

void jitsym__thread_cpus_forget_owner(const struct block_owner *owner);

#endif
