/* The emulator's process, seen as its guest. This holds the parts, and start.h brings it to life.
 */
#ifndef JITSYM_TOOL_SERVE_TARGET_H
#define JITSYM_TOOL_SERVE_TARGET_H

#include "tool/serve/breakpoints.h"
#include "tool/serve/false_hits.h"
#include "tool/serve/watchpoints.h"

enum stop_kind {
    STOP_NONE,
    STOP_BREAKPOINT,
    STOP_STEP,
    STOP_WATCH,
    STOP_SIGNAL,
    STOP_FILES,        /* the debugger must read the list of libraries, and will go on */
    STOP_POSTPONED,    /* see early_traps.h */
    STOP_NEW_PROGRAM,  /* as after an exec */
    STOP_NOTHING_RUNS, /* the CPUs that were to run have gone */
    STOP_EXITED,
    STOP_KILLED
};

struct stop {
    enum stop_kind kind;
    uint32_t cpu_id;     /* 0 if there is no CPU */
    int number;          /* a signal's, or an exit status */
    uint64_t address;    /* that a watchpoint covers, or to which a called function returns */
    bool includes_reads; /* of that watchpoint */
    const char *remark;  /* for the user; may be NULL */
};

/* What the server has in mind for one thread of the host. */
struct runner {
    bool is_held;
    enum seek {
        SEEK_NOTHING,
        SEEK_STEP, /* the next instruction of the CPU that steps */
        SEEK_ANY   /* any instruction, to stand still there */
    } seek;
    unsigned stale_starts_left; /* that it may pass in search of one with all registers */
    uint64_t passed;            /* the host address that it stands at, and has been dealt with */
    bool has_caused_pause;      /* by a notice, so it must run no guest code before that pause */
    bool is_walking;            /* it has been let go for one host instruction */
    uint64_t leave_from, leave; /* once it is back at the first, it jumps to the second */

    /* A fault has come before the instruction at `passed` has run, and its handler is at work. */
    struct {
        uint64_t pc, sp;
    } interrupted;

    /* See net.h. */
    bool has_net;
    uint64_t net_key;
    struct watch pc_watch; /* size 0: none */

    struct stop stop;      /* that the debugger has not heard of yet */
    uint64_t open_notice;  /* the address of a reported signal, which waits for its answer */
    bool notice_ends_call; /* the debugger has heard of it as a breakpoint */
    int approved_signal;   /* that the debugger has let the guest have */
    bool expects_report;   /* of that signal, which is then no news */

    unsigned patience; /* how many more rounds drive_to_rest() waits for it */
    uint64_t hash_of_registers;
};

/* Lets a client break in while the guest runs. */
struct interrupter {
    int descriptor;                 /* readable when it has something to do */
    bool (*wants_stop)(void *data); /* does that */
    void *data;
};

struct target {
    struct process *process; /* NULL: none */
    struct tracee *tracee;   /* NULL for a core too */
    bool is_attached;        /* it was running before we came */
    struct interrupter interrupter;

    struct library library;
    struct model model;
    struct memory memory;
    struct cpus cpus;
    struct files files;
    struct traps traps;
    struct wishes wishes;
    struct breakpoints breakpoints;
    struct false_hits false_hits;
    struct watchpoints watchpoints;

    /* How far the search for a guest has come. It starts again after an exec. */
    enum {
        PHASE_SEEKING_LIBRARY,
        PHASE_SEEKING_BLOCK,
        PHASE_SEEKING_INSTRUCTION,
        PHASE_HAS_GUEST
    } phase;
    struct remote_context *first_context; /* of the block that ends that phase */
    uint32_t first_space;
    bool has_said_outputs_are_off;
    char *failure; /* why there can be no guest */

    uint64_t passed_signals; /* a bit for each, from 1, that the debugger need not hear of */
    bool is_resting;         /* no trap is in the code */
    bool is_interrupted;     /* the debugger has asked for a stop */
    bool needs_pause;        /* the server itself has work to do while all stands still */
    bool has_unread_files;
    uint64_t announced_files; /* the serial of those that the debugger has been told to read */

    /* The lists that are known, and the changes to them since. See notices.c. */
    size_t read_list_count, unread_list_count;

    /* During a run. */
    struct cpu *stepper;
    bool must_reenter; /* its step begins only once the dispatcher has brought it back */
    uint64_t reentry_pc;
    bool is_probing; /* see run.c */
    bool has_net_on_all, has_any_net;
};

/* Connects the parts, with no process yet. It must stay where it is. */
void target_init(struct target *target, struct file_store *store, const char *wanted_program);

/* Takes the process. `tracee` is the same one, or NULL for a core. */
void target_take(struct target *target, struct process *process, struct tracee *tracee);

/* Forgets all that belongs to the process's program, as after an exec. */
void target_forget_program(struct target *target);

/* Forgets the process too, which must have ended or been detached. */
void target_drop(struct target *target);

struct runner *runner_of(struct thread *thread);

/* The thread has met something that the debugger is to hear of. */
void runner_stop(struct target *target, struct thread *thread, struct stop stop);

static inline bool runner_seeks(const struct runner *runner)
{
    return runner->seek != SEEK_NOTHING || runner->leave_from;
}

/* announcements.c: when the debugger must be stopped to read the list of libraries. */

/* True once for each change of the files that it would not learn of by itself. */
bool announcements_are_due(struct target *target);

/* tls.c: the guest's thread-local variables. gdb has no other way to find them on a remote target.
 */

/* Where a CPU has those of the program or of a library. False if it has none yet, or it is not
 * known. */
bool tls_find_block(struct target *target, struct cpu *cpu, const struct shown_file *file,
                    uint64_t *address);

#endif
