/* The row for AArch64. */
#include "tool/process/host_cpu.h"

#ifdef __aarch64__

#include "tool/common/hex.h"
#include "tool/common/tool.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <ucontext.h>

enum {
    SYSTEM_CALL_NUMBER = 8,
    LINK = 30,
    SP,
    PC,
    PSTATE,
    VECTOR_COUNT = 32,
    VECTOR_SIZE = 16,
    LARGEST_VECTOR = 256,
    PREDICATE_COUNT = 16,
    SVE_IS_IN_USE = 1,
    INSTRUCTION_SIZE = 4,
    LONGEST_ATOMIC = 16 * INSTRUCTION_SIZE,
    /* In PSTATE: the thread has come by an indirect branch, so BTI wants a landing pad. */
    BRANCH_TYPE = 3 << 10
};

/* NT_ARM_HW_WATCH and NT_ARM_HW_BREAK. The kernel's header for it clashes with the C library's. */
struct debug_registers {
    uint32_t facts, padding; /* the lowest byte says how many there are */
    struct {
        uint64_t address;
        uint32_t control, padding;
    } slots[MOST_WATCHES];
};

/* The bits of `control`. Those from CONTROL_FIRST_BYTE on select bytes of an aligned word. */
enum {
    CONTROL_ON_IN_USER_CODE = 5,
    CONTROL_READS = 1 << 3,
    CONTROL_WRITES = 1 << 4,
    CONTROL_FIRST_BYTE = 5
};

static uint32_t instruction_at(pid_t thread, uint64_t address)
{
    long word = ptrace(PTRACE_PEEKTEXT, thread, address & ~UINT64_C(7), 0);
    return (uint64_t)word >> (address & 4 ? 32 : 0);
}

static void jump(struct host_registers *registers, uint64_t address)
{
    registers->words[PC] = address;
    registers->words[PSTATE] &= ~(uint64_t)BRANCH_TYPE;
}

/* The kernel has put the PC back to the `svc 0` before it stops the thread. */
static bool is_blocked(pid_t thread, const struct host_registers *registers)
{
    return instruction_at(thread, registers->words[PC]) == 0xd4000001;
}

static uint32_t control_of(unsigned offset, unsigned size, uint32_t kinds)
{
    return ((1U << size) - 1) << (offset + CONTROL_FIRST_BYTE) | kinds | CONTROL_ON_IN_USER_CODE;
}

/* The slots after the first `count` go off. */
static bool write_slots(pid_t thread, int set, struct debug_registers *wanted, size_t count)
{
    struct debug_registers present;
    struct iovec part = {&present, offsetof(struct debug_registers, slots)};
    if (ptrace(PTRACE_GETREGSET, thread, set, &part) != 0 || count > (uint8_t)present.facts)
        return false;
    size_t slots = (uint8_t)present.facts < MOST_WATCHES ? (uint8_t)present.facts : MOST_WATCHES;
    part = (struct iovec){wanted, part.iov_len + slots * sizeof *wanted->slots};
    return ptrace(PTRACE_SETREGSET, thread, set, &part) == 0;
}

static bool set_watches(pid_t thread, const struct watches *watches)
{
    struct debug_registers wanted = {0};
    for (size_t i = 0; i < watches->count; i++) {
        const struct watch *watch = &watches->items[i];
        wanted.slots[i].address = watch->address & ~UINT64_C(7);
        wanted.slots[i].control =
            control_of(watch->address % 8, watch->size,
                       CONTROL_WRITES | (watch->includes_reads ? CONTROL_READS : 0));
    }
    return write_slots(thread, NT_ARM_HW_WATCH, &wanted, watches->count);
}

/* The processor may name any byte of a wide access, so as in the kernel the nearest watch wins. */
static unsigned take_fired_watches(pid_t thread, const siginfo_t *signal,
                                   const struct watches *watches)
{
    (void)thread;
    uint64_t address = (uintptr_t)signal->si_addr;
    uint64_t least = UINT64_MAX;
    unsigned fired = 0;
    for (size_t i = 0; signal->si_code == TRAP_HWBKPT && i < watches->count; i++) {
        uint64_t first = watches->items[i].address;
        uint64_t last = first + watches->items[i].size - 1;
        uint64_t distance = address < first ? first - address : address > last ? address - last : 0;
        if (distance <= least)
            fired = (distance == least ? fired : 0) | 1U << i;
        least = distance < least ? distance : least;
    }
    return fired;
}

/* ldxr, stxr and their kin, for pairs too. `casp` differs from those only in its size field. */
static bool is_exclusive(uint32_t word, bool is_load)
{
    bool is_casp = word >> 21 & 1 && !(word >> 31);
    return (word & 0x3f800000) == 0x08000000 && !is_casp && (word >> 22 & 1) == is_load;
}

/* Of b.cond, cbz, cbnz, tbz and tbnz. Otherwise 0. */
static uint64_t conditional_target(uint32_t word, uint64_t address)
{
    if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000)
        return address + (int64_t)((int32_t)(word << 8) >> 13) * INSTRUCTION_SIZE;
    if ((word & 0x7e000000) == 0x36000000)
        return address + (int64_t)((int32_t)(word << 13) >> 18) * INSTRUCTION_SIZE;
    return 0;
}

/*
 * The watch has made an exclusive store fail, and would do so for ever. So the steps go on through
 * the branch that tries again, and through the sequence once more.
 */
static unsigned count_steps_of_access(pid_t thread, uint64_t pc)
{
    uint64_t next = pc + INSTRUCTION_SIZE;
    if (!is_exclusive(instruction_at(thread, pc), false))
        return 1;
    uint64_t retry = conditional_target(instruction_at(thread, next), next);
    for (uint64_t at = retry; at < pc && pc - retry <= LONGEST_ATOMIC; at += INSTRUCTION_SIZE) {
        if (is_exclusive(instruction_at(thread, at), true))
            return 3 + (at - retry) / INSTRUCTION_SIZE;
    }
    return 1;
}

static bool set_atomic_exits(pid_t thread, uint64_t pc)
{
    if (!is_exclusive(instruction_at(thread, pc), true))
        return false;
    struct debug_registers wanted = {0};
    size_t count = 0;
    for (uint64_t at = pc; at < pc + LONGEST_ATOMIC && count < MOST_WATCHES;
         at += INSTRUCTION_SIZE) {
        uint32_t word = instruction_at(thread, at);
        bool is_last = is_exclusive(word, false);
        uint64_t exit = is_last ? at + INSTRUCTION_SIZE : conditional_target(word, at);
        if (!exit)
            continue;
        wanted.slots[count].address = exit;
        wanted.slots[count++].control = control_of(0, INSTRUCTION_SIZE, 0);
        if (is_last)
            return write_slots(thread, NT_ARM_HW_BREAK, &wanted, count);
    }
    return false;
}

static void clear_atomic_exits(pid_t thread)
{
    write_slots(thread, NT_ARM_HW_BREAK, &(struct debug_registers){0}, 0);
}

/* The head of NT_ARM_SVE. Unless `flags` has SVE_IS_IN_USE, the vectors' upper parts are zero. */
struct sve_header {
    uint32_t size, largest_size;
    uint16_t vector_size, largest_vector_size, flags, padding;
};

/* It is all zero on a processor without SVE. */
static struct sve_header take_sve_header(struct cursor *state)
{
    struct sve_header header;
    take_into(state, &header, sizeof header);
    return header.vector_size <= LARGEST_VECTOR ? header : (struct sve_header){0};
}

static void describe_vectors(struct buffer *xml, char letter, unsigned size)
{
    put_format(xml, "<vector id='lanes' type='uint64' count='%u'/>", size / 8);
    for (int i = 0; i < VECTOR_COUNT; i++)
        put_format(xml, "<reg name='%c%d' bitsize='%u' type='lanes'/>", letter, i, size * 8);
    put_text(xml, "<reg name='fpsr' bitsize='32'/><reg name='fpcr' bitsize='32'/>");
}

/*
 * gdb takes the signatures off return addresses only if it has the two masks. And gdb 13 hangs in a
 * signal's frame that has a part for SVE, unless it has those registers in their true size.
 */
static void describe_for_gdb(struct buffer *xml, const struct further_registers *further)
{
    struct cursor state = further->whole_state;
    unsigned sve_size = take_sve_header(&state).vector_size;
    put_text(xml, "<target><architecture>aarch64</architecture>"
                  "<feature name='org.gnu.gdb.aarch64.core'>");
    for (int i = 0; i < SP; i++)
        put_format(xml, "<reg name='x%d' bitsize='64'/>", i);
    put_text(xml, "<reg name='sp' bitsize='64' type='data_ptr'/>"
                  "<reg name='pc' bitsize='64' type='code_ptr'/><reg name='cpsr' bitsize='32'/>"
                  "</feature><feature name='org.gnu.gdb.aarch64.pauth'>"
                  "<reg name='pauth_dmask' bitsize='64'/><reg name='pauth_cmask' bitsize='64'/>");
    put_format(xml, "</feature><feature name='org.gnu.gdb.aarch64.%s'>", sve_size ? "sve" : "fpu");
    describe_vectors(xml, sve_size ? 'z' : 'v', sve_size ? sve_size : VECTOR_SIZE);
    if (sve_size) {
        put_format(xml, "<vector id='mask' type='uint8' count='%u'/>", sve_size / 8);
        put_text(xml, "<reg name='vg' bitsize='64'/>");
        for (int i = 0; i < PREDICATE_COUNT; i++)
            put_format(xml, "<reg name='p%d' bitsize='%u' type='mask'/>", i, sve_size);
        put_format(xml, "<reg name='ffr' bitsize='%u' type='mask'/>", sve_size);
    }
    put_text(xml, "</feature></target>");
}

static void put_for_gdb(struct buffer *hex, const struct host_registers *registers,
                        const struct further_registers *further)
{
    static const unsigned char zeros[LARGEST_VECTOR];
    const uint64_t masks[] = {further->signature_bits, further->signature_bits};
    put_hex_bytes(hex, registers->words, PSTATE * sizeof(uint64_t) + sizeof(uint32_t));
    put_hex_bytes(hex, masks, sizeof masks);

    struct cursor floats = further->floats;
    struct cursor state = further->whole_state;
    const struct sve_header sve = take_sve_header(&state);
    size_t size = sve.vector_size ? sve.vector_size : VECTOR_SIZE;
    size_t stored_size = sve.flags & SVE_IS_IN_USE ? size : VECTOR_SIZE;
    const unsigned char *vectors = take_bytes(&floats, (size_t)VECTOR_COUNT * VECTOR_SIZE);
    const unsigned char *status_and_control = take_bytes(&floats, 2 * sizeof(uint32_t));
    if (sve.flags & SVE_IS_IN_USE)
        vectors = take_bytes(&state, VECTOR_COUNT * size);
    if (!vectors || !status_and_control || size < VECTOR_SIZE)
        return;
    for (size_t i = 0; i < VECTOR_COUNT; i++) {
        put_hex_bytes(hex, vectors + i * stored_size, stored_size);
        put_hex_bytes(hex, zeros, size - stored_size);
    }
    put_hex_bytes(hex, status_and_control, 2 * sizeof(uint32_t));
    if (!sve.vector_size)
        return;
    put_hex_bytes(hex, &(uint64_t){size / sizeof(uint64_t)}, sizeof(uint64_t));
    size_t predicates_size = (PREDICATE_COUNT + 1) * size / 8; /* with ffr */
    if (sve.flags & SVE_IS_IN_USE && predicates_size <= bytes_left(&state))
        put_hex_bytes(hex, state.at, predicates_size);
    else
        put_unavailable_bytes(hex, predicates_size);
}

static const struct host_cpu aarch64 = {
    .word_count = sizeof(struct user_regs_struct) / sizeof(uint64_t),
    .pc = PC,
    .sp = SP,
    .arguments = {0, 1, 2},
    .result = 0,
    .system_call = SYSTEM_CALL_NUMBER,
    .link_register = LINK,
    .dwarf_count = 32,
    .by_dwarf_number = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14,   15,
                        16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, LINK, SP},
    .thread_pointer_set = NT_ARM_TLS,
    .whole_state = NT_ARM_SVE,
    .trap_code = TRAP_BRKPT,
    .breakpoint_length = INSTRUCTION_SIZE,
    .steps_past_breakpoints = true,
    .has_instruction_cache = true,
    .jump = jump,
    .is_blocked = is_blocked,
    .set_watches = set_watches,
    .take_fired_watches = take_fired_watches,
    .count_steps_of_access = count_steps_of_access,
    .set_atomic_exits = set_atomic_exits,
    .clear_atomic_exits = clear_atomic_exits,
    /* mov x8, #SYS_rt_sigreturn; svc 0 */
    .signal_return = {8,
                      {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4},
                      sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs)},
    .describe_for_gdb = describe_for_gdb,
    .put_for_gdb = put_for_gdb,
    .vectors = {64, VECTOR_COUNT, VECTOR_SIZE, 0},
};

const struct host_cpu *const host_cpu = &aarch64;

#endif
