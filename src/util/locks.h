/*
 * The locks that all contexts share, and their way through a fork.
 *
 * A fork holds none of them, so it cannot deadlock with a crash handler or with the program's own
 * fork handlers. It waits until running calls have left, and makes new ones wait. Both
 * waits have a deadline. The child always starts with free locks, and learns whether it was copied
 * in the middle of a change.
 */
#ifndef JITSYM_UTIL_LOCKS_H
#define JITSYM_UTIL_LOCKS_H

#include <stdbool.h>
#include <stdint.h>

/* A thread takes them in this order, and only one of the first two. */
enum lock {
    LOCK_GUESTS_SHARED,    /* to look something up in a guest */
    LOCK_GUESTS_EXCLUSIVE, /* to load or unload one */
    LOCK_LIBDW,            /* to decode more of one */
    LOCK_OUTPUTS           /* the block indexes, the caches and every output */
};

/*
 * Call it before the first lock. In a copy of the process, `on_copy` runs under LOCK_OUTPUTS before
 * anything else gets a lock. `is_torn` says that a call was changing something at the time.
 *
 * While `is_debugged` says so, a thread's signals wait for as long as it holds LOCK_OUTPUTS. If one
 * arrives while gdb steps over its JIT hook, gdb handles that notification twice, or loops.
 */
int jitsym__locks_init(void (*on_copy)(bool is_torn), bool (*is_debugged)(void));

void jitsym__locks_take(enum lock lock);
void jitsym__locks_release(enum lock lock);

/* Takes LOCK_OUTPUTS, unless this thread is inside a call or another thread seems stuck in one. */
bool jitsym__locks_take_at_exit(void);

/*
 * LOCK_OUTPUTS for a signal handler, under a debugger. Gives up on a thread that seems stuck, since
 * that may be waiting for the code that the signal has interrupted.
 */
bool jitsym__locks_take_in_handler(void);
void jitsym__locks_release_in_handler(void);

/* The fork handlers. They nest, and are safe in a signal handler that interrupted a call. */
void jitsym__locks_before_fork(void);
void jitsym__locks_after_fork_parent(void);
void jitsym__locks_after_fork_child(void);

/* How often this process and its ancestors have begun a fork. */
unsigned jitsym__locks_fork_count(void);

/* For util/gate.c: a count that is 0 again in every copy of the process. */
_Atomic uint32_t *jitsym__locks_reader_count(void);

/* Runs `on_copy` now if it is due, unless this thread is inside a call. */
void jitsym__locks_notice_copy(void);

#endif
