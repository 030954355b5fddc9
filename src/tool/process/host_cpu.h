/* The registers, traps and debug registers of the processor that we run on. Each host is a row. */
#ifndef JITSYM_TOOL_PROCESS_HOST_CPU_H
#define JITSYM_TOOL_PROCESS_HOST_CPU_H

#include "util/buffer.h"

#include <sys/types.h>

enum {
    MOST_REGISTER_WORDS = 34,
    MOST_DWARF_REGISTERS = 32,
    MOST_WATCHES = 4,
    LARGEST_FLOAT_STATE = 528 /* in bytes */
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

struct host_cpu {
    uint8_t word_count;
    /* Each of these is an index into the words. */
    uint8_t pc, sp, arguments[2], result, system_call, thread_pointer;
    uint8_t dwarf_count, by_dwarf_number[MOST_DWARF_REGISTERS];

    uint8_t pc_after_trap;     /* how far the PC has moved when a trap is reported */
    uint8_t red_zone;          /* bytes below the stack pointer that may be in use */
    uint8_t breakpoint_length; /* that perf_event_open(2) wants for an instruction */
    uint32_t whole_state; /* the register set with all that a function may change beside those */

    /* Whether the thread waits in a system call, which the kernel will restart. */
    bool (*is_blocked)(const struct host_registers *registers);
    /* Keeps the kernel from restarting that call, since the PC has been changed. */
    void (*forget_system_call)(struct host_registers *registers);

    /* For a stopped thread. False if the kernel refuses. */
    bool (*set_watches)(pid_t thread, const struct watches *watches);
    /* The bits of the watches that have fired since the last call. */
    unsigned (*take_fired_watches)(pid_t thread);

    /* Appends the registers in the order and sizes that gdb expects. `floats` may be NULL. */
    void (*put_for_gdb)(struct buffer *hex, const struct host_registers *registers,
                        const unsigned char *floats);
    /* The DWARF numbers from here on are vector registers, at these places of NT_FPREGSET. */
    struct {
        uint8_t first_number, count, size;
        uint16_t offset;
    } vectors;
};

/* NULL on a host without a row. */
extern const struct host_cpu *const host_cpu;

#endif
