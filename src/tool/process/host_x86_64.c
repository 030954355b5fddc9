/* The row for x86-64. */
#include "tool/process/host_cpu.h"

#ifdef __x86_64__

#include "tool/common/hex.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/reg.h>
#include <sys/user.h>

enum {
    STATUS_REGISTER = 6,
    CONTROL_REGISTER = 7,
    XMM_COUNT = 16,
    XMM_SIZE = 16,
    X87_BYTES_FOR_GDB = 8 * 10 + 8 * 4
};

/* The kernel's own error numbers for a call to restart, which no program ever sees. */
static bool is_blocked(pid_t thread, const struct host_registers *registers)
{
    (void)thread;
    int64_t error = -(int64_t)registers->words[RAX];
    return (int64_t)registers->words[ORIG_RAX] >= 0 &&
           (error == 512 || error == 513 || error == 514 || error == 516);
}

static void jump(struct host_registers *registers, uint64_t address)
{
    registers->words[RIP] = address;
}

static void forget_system_call(struct host_registers *registers)
{
    registers->words[ORIG_RAX] = UINT64_MAX;
}

static size_t place_of_debug_register(size_t number)
{
    return offsetof(struct user, u_debugreg) + number * sizeof(uint64_t);
}

static bool set_debug_register(pid_t thread, size_t number, uint64_t value)
{
    return ptrace(PTRACE_POKEUSER, thread, place_of_debug_register(number), value) == 0;
}

/* All go off first, since the kernel checks each new address against the old size. */
static bool set_watches(pid_t thread, const struct watches *watches)
{
    static const uint64_t size_codes[] = {[1] = 0, [2] = 1, [4] = 3, [8] = 2};
    bool is_set = set_debug_register(thread, CONTROL_REGISTER, 0);
    uint64_t control = 0;
    for (size_t i = 0; is_set && i < watches->count; i++) {
        const struct watch *watch = &watches->items[i];
        uint64_t kind = (watch->includes_reads ? 3 : 1) | size_codes[watch->size] << 2;
        control |= UINT64_C(1) << 2 * i | kind << (16 + 4 * i);
        is_set = set_debug_register(thread, i, watch->address);
    }
    return is_set && (!control || set_debug_register(thread, CONTROL_REGISTER, control));
}

static unsigned take_fired_watches(pid_t thread, const siginfo_t *signal,
                                   const struct watches *watches)
{
    (void)signal, (void)watches;
    long status = ptrace(PTRACE_PEEKUSER, thread, place_of_debug_register(STATUS_REGISTER), 0);
    unsigned fired = status == -1 ? 0 : status & ((1 << MOST_WATCHES) - 1);
    if (fired)
        set_debug_register(thread, STATUS_REGISTER, 0);
    return fired;
}

static void put_for_gdb(struct buffer *hex, const struct host_registers *registers,
                        const struct further_registers *further)
{
    static const uint8_t wide[] = {RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, R8,
                                   R9,  R10, R11, R12, R13, R14, R15, RIP};
    static const uint8_t narrow[] = {EFLAGS, CS, SS, DS, ES, FS, GS};
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        put_hex_bytes(hex, &registers->words[wide[i]], sizeof(uint64_t));
    for (size_t i = 0; i < COUNT_OF(narrow); i++)
        put_hex_bytes(hex, &registers->words[narrow[i]], sizeof(uint32_t));
    if (bytes_left(&further->floats) < sizeof(struct user_fpregs_struct))
        return;
    const unsigned char *floats = further->floats.at;
    put_unavailable_bytes(hex, X87_BYTES_FOR_GDB);
    put_hex_bytes(hex, floats + host_cpu->vectors.offset, XMM_COUNT * XMM_SIZE);
    put_hex_bytes(hex, floats + offsetof(struct user_fpregs_struct, mxcsr), sizeof(uint32_t));
}

static const struct host_cpu x86_64 = {
    .word_count = sizeof(struct user_regs_struct) / sizeof(uint64_t),
    .pc = RIP,
    .sp = RSP,
    .arguments = {RDI, RSI, RDX},
    .result = RAX,
    .system_call = ORIG_RAX,
    .thread_pointer = offsetof(struct user_regs_struct, fs_base) / sizeof(uint64_t),
    .dwarf_count = 17,
    .by_dwarf_number = {RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14,
                        R15, RIP},
    .trap_code = SI_KERNEL,
    .pc_after_trap = 1,
    .red_zone = 128,
    .breakpoint_length = sizeof(long),
    .whole_state = NT_X86_XSTATE,
    .jump = jump,
    .is_blocked = is_blocked,
    .forget_system_call = forget_system_call,
    .set_watches = set_watches,
    .take_fired_watches = take_fired_watches,
    .put_for_gdb = put_for_gdb,
    .vectors = {17, XMM_COUNT, XMM_SIZE, offsetof(struct user_fpregs_struct, xmm_space)},
};

const struct host_cpu *const host_cpu = &x86_64;

#endif
