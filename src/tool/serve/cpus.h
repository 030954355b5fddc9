/* The guest's CPUs, which the debugger sees as threads, and where each of them stands. */
#ifndef JITSYM_TOOL_SERVE_CPUS_H
#define JITSYM_TOOL_SERVE_CPUS_H

#include "tool/process/stack.h"
#include "tool/serve/memory.h"

struct position {
    enum {
        POSITION_AWAY,  /* no block of its own runs, as in a system call; its state is in memory */
        POSITION_START, /* before an instruction */
        POSITION_INSIDE /* in the middle of one */
    } kind;
    bool has_pc;
    uint64_t pc;
    uint64_t shown_pc; /* differs where a breakpoint has stopped it through a mirror */

    /* Unless it is away. */
    struct block_frame frame;
    uint32_t instruction; /* in the frame's block */
    bool is_stale;
    bool is_in_delay_slot; /* if it is inside that, its PC is the branch's */
    bool is_mid_branch;    /* a part of its branch or of that branch's slot has run already */
    bool is_approximate;   /* the host code is of no instruction, and its PC that of one nearby */

    bool is_reported; /* the debugger has heard of a stop here */
    bool can_restart; /* it is at no start, and yet all its state could be read anew from memory */
    bool is_changed;  /* all its state is in memory, and it must go on through the dispatcher */
};

#define REMARK_ON_APPROXIMATE_PC                                                                   \
    "The host is in code of no guest instruction, so the guest's PC is that of one nearby."

enum action {
    ACTION_NONE,
    ACTION_CONTINUE,
    ACTION_STEP
};

/* See early_traps.h. */
enum early_trap_state {
    EARLY_TRAP_NONE,
    EARLY_TRAP_TOLD,   /* the debugger would take it for a second hit if it came again */
    EARLY_TRAP_AWAITED /* gdb waits for it to come again */
};

struct early_trap {
    enum early_trap_state state;
    uint64_t pc;
};

struct cpu {
    struct noted_cpu self; /* its thread is good until the next run */
    uint32_t id;
    pid_t thread_id;
    bool is_new;   /* it has come since the debugger's last orders */
    bool is_noted; /* by jitsym_set_cpu(); if not, it has been seen in a block */
    struct position position;
    uint64_t run_count; /* its thread's, when the position was found */

    /* What the debugger has asked for. A step goes on while the PC stays in the range. */
    enum action action;
    struct range step_range;
    int signal;
    bool is_decided; /* that signal, or none, has been passed on */

    struct early_trap early_trap;
    pid_t signalled_thread; /* whose signal it has been reported to have */
    struct {
        int number;
        uint64_t pc;
    } last_fault;

    /* The debugger calls a function, and will put this PC back. */
    uint64_t pc_before_call, shown_pc_before_call;
    bool may_be_in_call;
    struct range stack_in_call; /* where the call's breakpoint may be */

    /* For each of the model's registers, as of the library's serial. */
    const struct jitsym_register **declarations;
    uint64_t declarations_serial;
};

struct cpus {
    VECTOR(struct cpu *); /* by id */
    struct library *library;
    struct memory *memory;
    struct stack_walker walker;
    uint32_t last_id;
    /*
     * gdb has named the CPUs that may run, as it does while a breakpoint is out for a step. Another
     * one could pass that breakpoint unseen, and gdb would crash at its stop.
     */
    bool locks_new;
};

/* With every thread stopped: lists them anew, and finds the position of those that have moved. */
void cpus_update(struct cpus *cpus);

/* The one that a stopped thread runs in that block, put at one of its starts. NULL if none fits. */
struct cpu *cpus_meet(struct cpus *cpus, struct thread *thread, const struct translation *block,
                      uint32_t instruction);

/* Whether the thread, which is in that block, runs this CPU there. */
bool cpus_is_in_block(const struct cpu *cpu, const struct thread *thread,
                      const struct translation *block);

/* To another start at the same host address. */
void cpus_move_to(struct cpus *cpus, struct cpu *cpu, uint32_t instruction);

/* Into the instruction that has the host code at an address of its frame's block. */
void cpus_move_inside(struct cpus *cpus, struct cpu *cpu, uint64_t address);

/* The debugger has not let it go, but it runs all the same if its thread has another CPU to run. */
static inline bool cpu_is_locked(const struct cpu *cpu)
{
    return cpu->action == ACTION_NONE;
}

/* Whether a CPU that is locked takes turns with this one. */
bool cpus_has_locked_sibling(const struct cpus *cpus, const struct cpu *cpu);

/* Whether it is new and locked, and so is to wait at an instruction, with its thread. */
bool cpus_must_park(const struct cpus *cpus, const struct cpu *cpu);

/* Each may be NULL. */
struct cpu *cpus_with_id(const struct cpus *cpus, uint32_t id);
struct cpu *cpus_of_thread(const struct cpus *cpus, pid_t thread_id);
const struct translation *cpus_block(const struct cpus *cpus, const struct cpu *cpu);

/* Where in the host a declared register is kept. False if that is not known now. */
bool cpus_home_of(const struct cpu *cpu, const struct jitsym_register *declared, uint64_t *address);

/* False if the machine has none. */
bool cpus_read_stored_pc(const struct cpus *cpus, const struct cpu *cpu, uint64_t *pc);

/* Drops all the others, and makes this one the debugger's first thread. */
void cpus_keep_only(struct cpus *cpus, struct cpu *kept);

void cpus_clear(struct cpus *cpus);

#endif
