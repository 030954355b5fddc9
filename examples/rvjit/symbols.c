/*
 * Until the user sets JITSYM, which also shows errors on stderr, the library only keeps its
 * records. No result needs a check: without symbols the guest still runs. The context lives until
 * the process ends.
 */
#include "symbols.h"

#include "compressed.h"
#include "disassemble.h"
#include "instruction.h"
#include "memory.h"

#include <err.h>
#include <inttypes.h>
#include <jitsym.h>
#include <signal.h>

enum {
    /* All but x0. The ABI numbers x1 as 1, and f0 as 32. */
    DECLARED_COUNT = 2 * REG_COUNT - 1
};

/* A thread runs one machine. */
static _Thread_local struct jitsym *js;
static _Thread_local uintptr_t guest_memory; /* for the signal handler */

static struct jitsym_register in_machine(const char *name, size_t offset, uint32_t flags)
{
    return (struct jitsym_register){name, (intptr_t)offset, host.machine_register, sizeof(uint64_t),
                                    flags};
}

static void describe_registers(struct jitsym_register *registers)
{
    for (int i = 0; i < DECLARED_COUNT; i++) {
        int number = i + 1;
        const char *name = register_name(number);
        registers[i] =
            number < REG_COUNT
                ? in_machine(name, offsetof(struct machine, x[number]), JITSYM_REGISTER_SIGNED)
                : in_machine(name, offsetof(struct machine, f[number - REG_COUNT]),
                             JITSYM_REGISTER_FLOAT);
    }
}

/*
 * This lets a debugger show the guest's callers and variables. With `leave`, `jitsym debug` can
 * also call the guest's functions and change its PC.
 */
static void describe_machine(const struct machine *machine, const void *leave)
{
    uint16_t numbers[DECLARED_COUNT];
    for (int i = 0; i < DECLARED_COUNT; i++)
        numbers[i] = i + 1;
    const struct jitsym_register pc = in_machine(NULL, offsetof(struct machine, pc), 0);
    const struct jitsym_machine facts = JITSYM_INIT(
        jitsym_machine, .memory = machine->memory, .memory_size = MEMORY_SIZE, .numbers = numbers,
        .pc = &pc, .flags = JITSYM_MACHINE_REPORTS_FAULTS, .leave = leave);
    jitsym_set_machine(js, &facts);
}

/* For JITSYM=listing. */
static void write_instruction(void *machine, uint32_t space, uint64_t pc, char *text, size_t size)
{
    (void)space;
    uint32_t word = memory_fetch(machine, pc);
    disassemble(instruction_size(word) == 2 ? compressed_expand(word) : word, pc, text, size);
}

/* The guest has no handlers, so another signal that the debugger asks for goes to the process. */
bool symbols_debugger_withholds(int number)
{
    int delivered = jitsym_report_signal(js, number);
    if (delivered && delivered != number)
        raise(delivered);
    return delivered != number;
}

/* Unless a debugger steps in, the faulting instruction runs again and ends the process. */
static void report_crash(int number, siginfo_t *info, void *context)
{
    const void *pc = host_interrupted_pc(context);
    struct jitsym_location at = JITSYM_INIT(jitsym_location);
    bool was_sent = info->si_code <= 0;
    if (!was_sent && (uintptr_t)info->si_addr - guest_memory < MEMORY_SIZE + PAGE &&
        symbols_debugger_withholds(number))
        return;
    signal(number, SIG_DFL);
    if (was_sent)
        raise(number);
    if (jitsym_where(js, pc, &at) != 0 || !(at.flags & JITSYM_LOCATION_GUEST_PC))
        return;
    /* Generated code holds none of libc's locks. */
    warnx(at.line ? "the guest crashed at PC 0x%" PRIx64 " in %s, %s:%" PRIu32
                  : "the guest crashed at PC 0x%" PRIx64 " in %s",
          at.guest_pc, at.function, at.file, at.line);
}

void symbols_open(const struct machine *machine)
{
    /* Blocks run in the prologue's frame, so all the steps that make it lie behind them. */
    struct frame_steps steps = host.entry;
    for (size_t i = 0; i < steps.count; i++)
        steps.items[i].host_offset = 0;
    const struct jitsym_frame frame =
        JITSYM_INIT(jitsym_frame, .steps = steps.items, .step_count = steps.count);

    struct jitsym_register registers[DECLARED_COUNT];
    describe_registers(registers);
    const struct jitsym_options options =
        JITSYM_INIT(jitsym_options, .outputs = JITSYM_RECORDS, .frame = &frame,
                    .registers = registers, .register_count = DECLARED_COUNT,
                    .disassemble = write_instruction, .disassemble_data = (void *)machine);
    jitsym_open(&options, &js);
    describe_machine(machine, NULL); /* before any guest, and again once `leave` is emitted */
    jitsym_set_cpu(js, machine, 0);

    guest_memory = machine->memory;
    const struct sigaction action = {.sa_sigaction = report_crash, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
}

void symbols_add_guest(const char *path, uint64_t bias)
{
    jitsym_load_elf(js, path, bias);
}

/* The guest has mapped a part of a file as code. The library works out the bias from that. */
void symbols_add_mapping(int fd, uint64_t address, uint64_t size, uint64_t offset)
{
    const struct jitsym_guest guest =
        JITSYM_INIT(jitsym_guest, .flags = JITSYM_GUEST_FD | JITSYM_GUEST_MAPPING, .fd = fd,
                    .map_address = address, .map_offset = offset, .map_size = size);
    jitsym_load_guest(js, &guest);
}

void symbols_remove_mapping(uint64_t address, uint64_t size)
{
    jitsym_unload(js, 0, address, size);
}

/* Under JITSYM=image this memory is a file that perf reads. */
uint8_t *symbols_map_cache(size_t size)
{
    void *code = NULL;
    jitsym_cache_map(js, NULL, size, host_cache_protection(), &code);
    return code;
}

void symbols_add_prologue(const struct machine *machine, const struct prologue *prologue)
{
    describe_machine(machine, prologue->leave);
    uint32_t size = prologue->end - prologue->start;
    struct jitsym_frame_step steps[2 * MOST_FRAME_STEPS];
    size_t count = 0;
    for (size_t i = 0; i < host.entry.count; i++)
        steps[count++] = host.entry.items[i];
    for (size_t i = 0; i < host.exit.count; i++) {
        steps[count] = host.exit.items[i];
        steps[count++].host_offset += prologue->exit - prologue->start;
    }
    const struct jitsym_frame frame =
        JITSYM_INIT(jitsym_frame, .steps = steps, .step_count = count);
    const struct jitsym_block block =
        JITSYM_INIT(jitsym_block, .code = prologue->start, .code_size = size,
                    .name = "rvjit_prologue", .frame = &frame, .flags = JITSYM_BLOCK_PERMANENT);
    jitsym_add_block(js, &block);
}

void symbols_add_block(const struct translation *translation)
{
    struct jitsym_insn insns[MOST_BLOCK_INSTRUCTIONS];
    for (size_t i = 0; i < translation->count; i++)
        insns[i] = (struct jitsym_insn){.guest_pc = translation->pcs[i],
                                        .host_offset = translation->offsets[i]};
    const struct jitsym_block block =
        JITSYM_INIT(jitsym_block, .code = translation->code, .code_size = translation->size,
                    .insns = insns, .insn_count = translation->count,
                    .flags = translation->is_called ? JITSYM_BLOCK_CALLED : 0);
    jitsym_add_block(js, &block);
}

/* The code has run, so a debugger may have a breakpoint in it, which a plain write would lose. */
void symbols_patch(const uint8_t *code, const void *bytes, size_t size)
{
    jitsym_patch(js, code, bytes, size, NULL);
}

/* Before the cache is overwritten, so that a debugger takes its breakpoints out first. */
void symbols_flush(void)
{
    jitsym_flush(js);
}

/* A context has one CPU here, so that is number 0. */
void *symbols_call_table(void **bottom, void **stack)
{
    return jitsym_call_room(js, 0, bottom, stack) == 0 ? jitsym_call_table(js) : NULL;
}

const void *symbols_call_token(uint64_t pc)
{
    return jitsym_call_token(js, 0, pc);
}
