/* The registers, traps and debug registers of the processor that we run on. Each host is a row. */
#ifndef JITSYM_TOOL_PROCESS_HOST_CPU_H
#define JITSYM_TOOL_PROCESS_HOST_CPU_H

#include "util/buffer.h"
#include "util/cursor.h"

#include <signal.h>
#include <sys/types.h>

enum {
    MOST_REGISTER_WORDS = 34,
    MOST_DWARF_REGISTERS = 32,
    MOST_WATCHES = 4,
    LARGEST_REGISTER_SET = 64 << 10 /* in bytes */
};

/* As ptrace and core files have them, in NT_PRSTATUS. */
struct host_registers {
    uint64_t words[MOST_REGISTER_WORDS];
};

/* What one debug register watches. The address is a multiple of the size, which is 1, 2, 4 or 8. */
struct watch {
    uint64_t address;
    uint8_t size;
    bool includes_reads;
};

struct watches {
    struct watch items[MOST_WATCHES];
    size_t count;
};

/* A member that says "0:" or "NULL:" is left out on a host that has no use for it. */
/* What gdb is shown beside the words. Each set is empty if it is unknown. */
struct further_registers {
    struct cursor floats, whole_state;
    uint64_t signature_bits;
};

struct host_cpu {
    uint8_t word_count;
    /* Each of these is an index into the words. */
    uint8_t pc, sp, arguments[3], result, system_call;
    uint8_t link_register;  /* 0: a call pushes its return address */
    uint8_t thread_pointer; /* 0: it is the register set below */
    uint8_t dwarf_count, by_dwarf_number[MOST_DWARF_REGISTERS];

    /* Register sets. The second has all that a function may change beside the words. */
    uint32_t thread_pointer_set, whole_state;

    int trap_code;             /* the si_code that only a trap instruction gives */
    uint8_t pc_after_trap;     /* how far the PC has moved when a trap is reported */
    uint8_t red_zone;          /* bytes below the stack pointer that may be in use */
    uint8_t breakpoint_length; /* that perf_event_open(2) wants for an instruction */
    /* The kernel gets past such a breakpoint by a single step, which PTRACE_CONT would cancel. */
    bool steps_past_breakpoints;
    bool has_instruction_cache; /* that a write to the code does not reach by itself */

    void (*jump)(struct host_registers *registers, uint64_t address);

    /* Whether the thread waits in a system call, which the kernel will restart. */
    bool (*is_blocked)(pid_t thread, const struct host_registers *registers);
    /* Keeps the kernel from restarting that call. NULL: a change of the PC is enough. */
    void (*forget_system_call)(struct host_registers *registers);

    /* For a stopped thread. False if the kernel refuses. */
    bool (*set_watches)(pid_t thread, const struct watches *watches);
    /* The bits of the watches that have raised this SIGTRAP. */
    unsigned (*take_fired_watches)(pid_t thread, const siginfo_t *signal,
                                   const struct watches *watches);
    /* How many steps make the access at which a watch has fired. NULL: it fires after that. */
    unsigned (*count_steps_of_access)(pid_t thread, uint64_t pc);

    /*
     * An atomic sequence of instructions fails if the thread stops inside it. If one starts at
     * `pc`, the first sets hardware breakpoints at its exits and returns true. NULL: there are
     * none.
     */
    bool (*set_atomic_exits)(pid_t thread, uint64_t pc);
    void (*clear_atomic_exits)(pid_t thread);

    /*
     * If a signal handler returns to this code, the registers that the signal has interrupted lie
     * that far above the stack pointer, as in the words. Size 0: the C library's CFI says so.
     */
    struct {
        uint8_t size, code[8];
        uint16_t registers_offset;
    } signal_return;

    /* Appends gdb's target.xml. NULL: gdb's default for the architecture serves. */
    void (*describe_for_gdb)(struct buffer *xml, const struct further_registers *further);
    /* Appends the registers in the order and sizes that gdb expects. */
    void (*put_for_gdb)(struct buffer *hex, const struct host_registers *registers,
                        const struct further_registers *further);
    /* The DWARF numbers from here on are vector registers, at these places of NT_FPREGSET. */
    struct {
        uint8_t first_number, count, size;
        uint16_t offset;
    } vectors;
};

/* NULL on a host without a row. */
extern const struct host_cpu *const host_cpu;

#endif
