/* A live process under ptrace. It knows nothing of the library, or of guests. */
#ifndef JITSYM_TOOL_PROCESS_TRACEE_H
#define JITSYM_TOOL_PROCESS_TRACEE_H

#include "tool/process/process.h"

enum motion {
    MOTION_CONTINUE,
    MOTION_STEP,          /* one host instruction; signals that are no faults wait meanwhile */
    MOTION_TO_SYSTEM_CALL /* stops where one begins, and where it ends */
};

/* Why a thread has stopped. */
enum event {
    EVENT_NONE,   /* it is new or was paused, or its event has been dealt with */
    EVENT_TRAP,   /* it has run a trap instruction, and `signal` says so too */
    EVENT_STEP,   /* it has made its step, or a watch has fired */
    EVENT_SIGNAL, /* `signal` has come */
    EVENT_SYSTEM_CALL,
    EVENT_FORK,  /* `child` has a copy of the memory, and stands still */
    EVENT_VFORK, /* `child` borrows the memory itself */
    EVENT_VFORK_DONE,
    EVENT_EXEC /* it is the only thread of a new program */
};

struct traced_thread {
    struct thread thread;
    bool is_running;
    bool is_in_system_call; /* at its event, so its registers must stay as they are */
    enum event event;
    unsigned fired_watches; /* with EVENT_STEP: a bit for each of `watches` */
    pid_t child;
    struct watches watches; /* as its debug registers have them */
    uint64_t run_count;     /* how often it has been let go */

    /* Private. */
    enum motion motion;
    bool is_new, has_new_registers, is_pausing, has_waiting_signals;
    bool is_in_long_step; /* through a whole atomic sequence */
    uint64_t own_signal_mask;
    struct {
        unsigned fired_watches, steps_left;
    } access; /* that it has still to make, after a watch that fires early */

    void *owner_data; /* the caller's; it is freed with the thread */
};

struct tracee {
    struct process process; /* its threads are traced_threads */
    bool has_ended;
    int status; /* once it has ended, as wait() gives it */

    uint64_t code_refresher; /* its function for tracee_refresh_code(); 0: none is known */

    /* Private. */
    int memory;
    range_vector stale_code;
    VECTOR(struct thread *) ended_threads;
    VECTOR(pid_t) early_children; /* that have stopped before their parents have told of them */
};

static inline struct traced_thread *traced(struct thread *thread)
{
    return (struct traced_thread *)thread;
}

/* How to start a program. */
struct launch {
    char *const *words, *const *environment;
    const char *folder; /* NULL: ours */
    int streams[3];     /* its standard input, output and error */
    bool has_random_addresses;
};

/*
 * The program gets a session of its own, so a terminal's Ctrl-C does not reach it, and it ends if
 * we do. Each returns it stopped, or NULL with a message in *cause for the caller to free.
 */
struct tracee *tracee_launch(const struct launch *launch, char **cause);
struct tracee *tracee_attach(pid_t id, char **cause);

/* These need every thread stopped. */
void tracee_detach(struct tracee *tracee);
void tracee_kill(struct tracee *tracee);

void tracee_free(struct tracee *tracee);

/* A thread that ends leaves the list at once, but pointers to it stay good until this call. */
void tracee_free_ended_threads(struct tracee *tracee);

/* Whatever the memory's protection is, unless it is shared and has no writable mapping. */
bool tracee_write(struct tracee *tracee, uint64_t address, const void *bytes, size_t size);

/*
 * Code that was written by way of another mapping may still be old in the instruction cache, which
 * only the process itself can clear. Call it before threads go on. Returns whether a thread has run
 * for that, so that others may have new events.
 */
bool tracee_refresh_code(struct tracee *tracee);

/* For a stopped thread. */
void tracee_jump(struct traced_thread *thread, uint64_t address);
void tracee_set_register(struct traced_thread *thread, size_t word, uint64_t value);
bool tracee_set_watches(struct traced_thread *thread, const struct watches *watches);
void tracee_resume(struct tracee *tracee, struct traced_thread *thread, enum motion motion);

/* Readable when tracee_collect() may have something new. */
int tracee_descriptor(void);

/* Notes what has happened to the threads, without waiting. False if nothing has. */
bool tracee_collect(struct tracee *tracee);

/* A thread that meets an event meanwhile keeps it. */
void tracee_stop_all(struct tracee *tracee);

/* Lets one thread move, and waits for it. False if it has ended. */
bool tracee_run_alone(struct tracee *tracee, struct traced_thread *thread, enum motion motion);

/* Leaves the stopped threads so that they would go on unharmed if we were killed. */
void tracee_make_safe(struct tracee *tracee);

/* Calls a function on a stopped thread, and puts all back. False if it faults or does not return.
 */
bool tracee_call(struct tracee *tracee, struct traced_thread *thread, uint64_t function,
                 const uint64_t arguments[2], uint64_t *result);

/* Whether it is of the kind that an instruction raises. */
bool signal_is_fault(int number);

/* Whether the signal would end the process, as no handler catches it. */
bool tracee_would_die_of(const struct tracee *tracee, int number);

/* For the child of EVENT_FORK or EVENT_VFORK: a descriptor of its memory, and its release. */
int tracee_open_child(pid_t child);
void tracee_release_child(pid_t child);

/* For the files of this folder. */
struct tracee *tracee_new(pid_t id);
struct traced_thread *tracee_add_thread(struct tracee *tracee, pid_t id);
void tracee_forget_thread(struct tracee *tracee, pid_t id); /* 0 stands for all of them */
void tracee_open_memory(struct tracee *tracee);
void tracee_clear_descriptor(void);
void tracee_let_signals_wait(struct traced_thread *thread);
void tracee_store_registers(struct traced_thread *thread);
struct tracee *tracee_seize(pid_t id, char **cause); /* its threads go on running */

#endif
