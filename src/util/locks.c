#include "util/locks.h"

#include "util/host_memory.h"
#include "util/signals.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 2,
    HANDLER_ATTEMPTS = 3, /* since one can pass while the debugger has the process stopped */
    SPIN_ATTEMPTS = 50000 /* some tens of microseconds */
};

/* All zero is the state of a new child, and the kernel makes it so in every copy of the process. */
struct locks {
    _Atomic bool is_ours; /* false in a copy, until on_copy has run */
    /* Calls wait while these counts are not zero. Each is a futex. */
    _Atomic uint32_t forks, loads;
    _Atomic bool is_fork_stuck; /* a call gave up waiting, and so do the next */
    pthread_mutex_t libdw;
    /* Apart, so that taking one does not slow another thread's look at the rest. */
    _Alignas(CACHE_LINE) pthread_rwlock_t guests;
    _Alignas(CACHE_LINE) pthread_mutex_t outputs;
    _Atomic uint32_t reader_count;
    /* Of the thread that holds `outputs`. */
    bool has_blocked_signals;
    sigset_t signals_before;
};

static struct locks *_Atomic locks;
static void (*_Atomic tell_copy)(bool is_torn);
static bool (*_Atomic must_block_signals)(void);
static int setup_error;
static _Atomic unsigned fork_count;

/* In ordinary memory, so a copy of the process sees which locks were held for a change. */
static struct {
    _Alignas(CACHE_LINE) _Atomic bool is_set;
} changing[LOCK_OUTPUTS + 1];

/* Also counts a lock that the thread is still waiting for. Signal handlers read it. */
static _Thread_local volatile unsigned locks_held;
static _Thread_local unsigned forks_begun;

static void set_up(void)
{
    struct locks *page =
        mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) {
        setup_error = ENOMEM;
        return;
    }
    /* Before Linux 4.14 this fails, and only the fork handlers clear the page. */
    madvise(page, sizeof *page, MADV_WIPEONFORK);
    page->is_ours = true;
    locks = page;
    setup_error = pthread_atfork(jitsym__locks_before_fork, jitsym__locks_after_fork_parent,
                                 jitsym__locks_after_fork_child);
}

int jitsym__locks_init(void (*on_copy)(bool is_torn), bool (*is_debugged)(void))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    tell_copy = on_copy;
    must_block_signals = is_debugged;
    pthread_once(&once, set_up);
    return -setup_error;
}

_Atomic uint32_t *jitsym__locks_reader_count(void)
{
    return &locks->reader_count;
}

unsigned jitsym__locks_fork_count(void)
{
    return fork_count;
}

static struct timespec deadline(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_sec += PATIENCE_SECONDS;
    return time;
}

/* Sleeps until the count next falls. Returns false if that takes too long. */
static bool wait_for_change(_Atomic uint32_t *count)
{
    const struct {
        long seconds, nanoseconds; /* as the system call has them, whatever size time_t is */
    } patience = {PATIENCE_SECONDS, 0};
    uint32_t seen = *count;
    return !seen || syscall(SYS_futex, count, FUTEX_WAIT_PRIVATE, seen, &patience) == 0 ||
           errno != ETIMEDOUT;
}

static void count_down(_Atomic uint32_t *count)
{
    uint32_t seen = *count;
    while (seen && !atomic_compare_exchange_weak(count, &seen, seen - 1))
        continue;
    syscall(SYS_futex, count, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static bool is_changing(enum lock lock)
{
    return atomic_load_explicit(&changing[lock].is_set, memory_order_relaxed);
}

static void set_changing(enum lock lock, bool is_set)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (lock != LOCK_GUESTS_SHARED)
        atomic_store_explicit(&changing[lock].is_set, is_set, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
}

/* The caller holds LOCK_OUTPUTS. */
static void adopt_copy(void)
{
    if (locks->is_ours)
        return;
    bool is_torn = false;
    for (enum lock lock = 0; lock <= LOCK_OUTPUTS; lock++) {
        is_torn |= is_changing(lock);
        set_changing(lock, false);
    }
    /* A call that went on in the child after a signal handler's fork has unlocked a free lock. */
    pthread_rwlock_init(&locks->guests, NULL);
    forks_begun = 0;
    set_changing(LOCK_OUTPUTS, true);
    tell_copy(is_torn);
    set_changing(LOCK_OUTPUTS, false);
    locks->is_ours = true;
}

void jitsym__locks_notice_copy(void)
{
    if (!locks || locks->is_ours || locks_held)
        return;
    locks_held++;
    pthread_mutex_lock(&locks->outputs);
    adopt_copy();
    pthread_mutex_unlock(&locks->outputs);
    locks_held--;
}

static void block_signals(sigset_t *before)
{
    sigset_t blocked;
    signals_fill_but_faults(&blocked);
    pthread_sigmask(SIG_BLOCK, &blocked, before);
}

/* A call holds this lock for less time than it takes to sleep and be woken, so try for a while. */
static void lock_outputs(void)
{
    for (int attempt = 0; attempt < SPIN_ATTEMPTS; attempt++) {
        if (!is_changing(LOCK_OUTPUTS) && pthread_mutex_trylock(&locks->outputs) == 0)
            return;
    }
    pthread_mutex_lock(&locks->outputs);
}

static void acquire_outputs(void)
{
    if (!must_block_signals()) {
        lock_outputs();
        return;
    }
    sigset_t before;
    block_signals(&before);
    lock_outputs();
    locks->signals_before = before;
    locks->has_blocked_signals = true;
}

static void release_outputs(void)
{
    if (!locks->has_blocked_signals) {
        pthread_mutex_unlock(&locks->outputs);
        return;
    }
    const sigset_t before = locks->signals_before;
    locks->has_blocked_signals = false;
    pthread_mutex_unlock(&locks->outputs);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void acquire(enum lock lock)
{
    if (lock == LOCK_OUTPUTS) {
        acquire_outputs();
    } else if (lock == LOCK_GUESTS_SHARED) {
        /* The lock prefers readers, who could keep a load out for ever. */
        wait_for_change(&locks->loads);
        pthread_rwlock_rdlock(&locks->guests);
    } else if (lock == LOCK_GUESTS_EXCLUSIVE) {
        locks->loads++;
        pthread_rwlock_wrlock(&locks->guests);
        count_down(&locks->loads);
    } else {
        pthread_mutex_lock(&locks->libdw);
    }
}

static void release_lock(enum lock lock)
{
    if (lock == LOCK_OUTPUTS)
        release_outputs();
    else if (lock == LOCK_LIBDW)
        pthread_mutex_unlock(&locks->libdw);
    else
        pthread_rwlock_unlock(&locks->guests);
}

/* A thread that holds a lock already is one that the fork is waiting for. */
static bool must_wait_for_fork(void)
{
    return locks->forks && locks_held == 1 && !forks_begun && !locks->is_fork_stuck;
}

void jitsym__locks_take(enum lock lock)
{
    jitsym__locks_notice_copy();
    locks_held++;
    for (;;) {
        /* The program's own fork handler may be waiting for a lock that this thread holds. */
        while (must_wait_for_fork()) {
            if (!wait_for_change(&locks->forks))
                locks->is_fork_stuck = true;
        }
        acquire(lock);
        if (!must_wait_for_fork())
            break;
        release_lock(lock);
    }
    set_changing(lock, true);
}

void jitsym__locks_release(enum lock lock)
{
    set_changing(lock, false);
    release_lock(lock);
    locks_held--;
}

bool jitsym__locks_take_at_exit(void)
{
    const struct timespec end = deadline();
    if (!locks || locks_held || pthread_mutex_timedlock(&locks->outputs, &end) != 0)
        return false;
    locks_held++;
    adopt_copy();
    set_changing(LOCK_OUTPUTS, true);
    return true;
}

/* It leaves the thread's own variables alone, since the first use of one may allocate. */
bool jitsym__locks_take_in_handler(void)
{
    sigset_t before;
    block_signals(&before);
    for (int attempt = 0; attempt < HANDLER_ATTEMPTS; attempt++) {
        wait_for_change(&locks->forks);
        const struct timespec end = deadline();
        if (pthread_mutex_timedlock(&locks->outputs, &end) != 0)
            continue;
        locks->signals_before = before;
        locks->has_blocked_signals = true;
        /* In a child that has made no call yet, this means that it was copied in mid-change. */
        if (is_changing(LOCK_OUTPUTS)) {
            release_outputs();
            return false;
        }
        set_changing(LOCK_OUTPUTS, true);
        return true;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return false;
}

void jitsym__locks_release_in_handler(void)
{
    set_changing(LOCK_OUTPUTS, false);
    release_outputs();
}

static void wait_for_running_calls(void)
{
    const struct timespec end = deadline();
    if (pthread_rwlock_timedwrlock(&locks->guests, &end) == 0)
        pthread_rwlock_unlock(&locks->guests);
    if (pthread_mutex_timedlock(&locks->outputs, &end) == 0)
        pthread_mutex_unlock(&locks->outputs);
}

void jitsym__locks_before_fork(void)
{
    if (!locks)
        return;
    int saved_errno = errno;
    fork_count++;
    forks_begun++;
    locks->forks++;
    locks->is_fork_stuck = false;
    if (locks_held++ == 0)
        wait_for_running_calls();
    locks_held--;
    errno = saved_errno;
}

void jitsym__locks_after_fork_parent(void)
{
    if (forks_begun) {
        forks_begun--;
        count_down(&locks->forks);
    }
}

void jitsym__locks_after_fork_child(void)
{
    /* The count is left only where the kernel has not cleared the page. */
    if (forks_begun && locks->forks)
        memset((void *)locks, 0, sizeof *locks);
    forks_begun = 0;
}
