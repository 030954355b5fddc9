/*
 * The whole integration with libjitsym. Its results are not checked, since the guest runs as well
 * without names; a user who sets JITSYM sees the errors on stderr.
 *
 * Overlays need no call. The library names code by the overlay whose bytes are in guest memory.
 */
#include "symbols.h"

#include "memory.h"

#include <elf.h>
#include <err.h>
#include <jitsym.h>
#include <sys/mman.h>

enum {
    DWARF_HI = 64 /* LO is next, and the other registers have their own numbers */
};

static struct jitsym *js;
static const struct cpu *running_cpu;

/* Every block runs in the finished frame of the trampoline. */
static struct jitsym_frame_step block_steps[MOST_FRAME_STEPS];
static size_t block_step_count;

static struct jitsym_register in_cpu(const char *name, size_t offset)
{
    return (struct jitsym_register){name, (intptr_t)offset, host_registers.cpu, sizeof(uint32_t),
                                    0};
}

/* For JITSYM=listing. */
static void write_instruction(void *cpu, uint32_t space, uint64_t pc, char *text, size_t size)
{
    (void)space;
    instruction_write(memory_read_word(cpu, pc), pc, text, size);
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
    const uintptr_t address = (uintptr_t)info->si_addr - (uintptr_t)running_cpu->memory;
    struct jitsym_location at = JITSYM_INIT(jitsym_location);
    bool is_guests_doing = info->si_code > 0 && address < ADDRESS_SPACE_SIZE;
    if (is_guests_doing && symbols_debugger_withholds(number))
        return;
    signal(number, SIG_DFL);
    if (!is_guests_doing) {
        raise(number);
        return;
    }
    /* Nothing touches guest memory while it holds one of libc's locks, so warnx() is safe. */
    if (jitsym_where(js, host_interrupted_pc(context), &at) != 0)
        warnx("the guest used the wild address 0x%08x near PC 0x%08x", (uint32_t)address,
              running_cpu->pc);
    else
        warnx(at.line ? "the guest used the wild address 0x%08x at PC 0x%08x in %s, %s:%u"
                      : "the guest used the wild address 0x%08x at PC 0x%08x in %s",
              (uint32_t)address, (uint32_t)at.guest_pc, at.function, at.file, at.line);
}

/* A debugger calls this function and the next at any moment, so they take no locks. */
static void *translate_page(void *cpu, uint64_t page)
{
    return page < ADDRESS_SPACE_SIZE && memory_is_ram(page, PAGE_BYTES) ? memory_at(cpu, page)
                                                                        : NULL;
}

static void interrupt(void *cpu)
{
    ((struct cpu *)cpu)->is_interrupted = true;
}

static void describe_machine(const struct cpu *cpu, const void *leave)
{
    uint16_t numbers[REG_COUNT];
    for (int i = 0; i < REG_COUNT; i++)
        numbers[i] = i < REG_HI ? i : DWARF_HI + i - REG_HI;
    const uint32_t mmu = cpu->page_offsets ? JITSYM_MACHINE_MMU : 0;
    const struct jitsym_register pc = in_cpu(NULL, offsetof(struct cpu, pc));
    const struct jitsym_machine machine = JITSYM_INIT(
        jitsym_machine, .memory = (uintptr_t)cpu->memory, .numbers = numbers, .pc = &pc,
        .flags = mmu | JITSYM_MACHINE_REPORTS_FAULTS, .elf_machine = EM_MIPS,
        .elf_class = ELFCLASS32, .elf_data = ELFDATA2MSB, .memory_size = RAM_END, .leave = leave,
        .translate = mmu ? translate_page : NULL, .interrupt = interrupt);
    jitsym_set_machine(js, &machine);
}

void symbols_open(const struct cpu *cpu)
{
    struct jitsym_register registers[REG_COUNT];
    for (int i = 0; i < REG_COUNT; i++)
        registers[i] = in_cpu(register_names[i], offsetof(struct cpu, r) + i * sizeof *cpu->r);
    /* report_crash() needs the records, even if the user asks for no output. */
    const struct jitsym_options options =
        JITSYM_INIT(jitsym_options, .outputs = JITSYM_RECORDS, .registers = registers,
                    .register_count = REG_COUNT, .disassemble = write_instruction,
                    .disassemble_data = (void *)cpu);
    jitsym_open(&options, &js);
    describe_machine(cpu, NULL); /* before any guest, and again once `leave` is emitted */
    jitsym_set_cpu(js, cpu, 0);
    /* Code then has the same name, profile row and breakpoints in every mirror. */
    for (int i = 1; i < MIRROR_COUNT; i++)
        jitsym_add_mirror(js, 0, mirror_bases[i], RAM_END, mirror_bases[0]);

    running_cpu = cpu;
    const struct sigaction action = {.sa_sigaction = report_crash, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
}

/* A bare binary has no names in it. Its user gives a list of them with JITSYM=symbols=FILE. */
void symbols_add_guest(const char *elf_path)
{
    jitsym_load_elf(js, elf_path, 0);
}

bool symbols_debugger_is_attached(void)
{
    return jitsym_debugger_attached(js);
}

uint8_t *symbols_map_cache(size_t size)
{
    void *code = NULL;
    jitsym_cache_map(js, NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, &code);
    return code;
}

/* Tells debuggers and profilers how to get from generated code to the dispatcher. */
void symbols_add_trampoline(const struct trampoline *trampoline)
{
    describe_machine(running_cpu, trampoline->leave);

    block_step_count = trampoline->steps_to_enter;
    for (size_t i = 0; i < block_step_count; i++) {
        block_steps[i] = trampoline->steps[i];
        block_steps[i].host_offset = 0;
    }

    const struct jitsym_frame frame =
        JITSYM_INIT(jitsym_frame, .steps = trampoline->steps, .step_count = trampoline->step_count);
    const struct jitsym_block block = JITSYM_INIT(
        jitsym_block, .code = trampoline->code, .code_size = trampoline->end - trampoline->code,
        .name = "console_trampoline", .frame = &frame, .flags = JITSYM_BLOCK_PERMANENT);
    jitsym_add_block(js, &block);
}

void symbols_add_block(const struct translation *translation)
{
    /* An instruction without host code is listed too, so that it takes breakpoints. */
    struct jitsym_insn insns[MOST_MARKS];
    for (size_t i = 0; i < translation->mark_count; i++) {
        const struct mark *mark = &translation->marks[i];
        insns[i] = (struct jitsym_insn){.guest_pc = mark->pc, .host_offset = mark->offset};
        if (mark->resumes_branch) /* or a breakpoint on the branch would stop twice */
            insns[i].flags |= JITSYM_INSN_CONTINUES;
    }

    /*
     * A variable with the name of a guest register says which host register holds that. All the
     * others are right in memory, so no instruction needs JITSYM_INSN_STALE_REGISTERS.
     */
    struct jitsym_variable variables[MOST_MARKS];
    for (size_t i = 0; i < translation->cached_count; i++) {
        const struct cached_register *cached = &translation->cached[i];
        variables[i] = (struct jitsym_variable){.name = register_names[cached->number],
                                                .start = cached->start,
                                                .end = cached->end,
                                                .reg = host_registers.slots[cached->slot]};
    }

    const struct jitsym_frame frame =
        JITSYM_INIT(jitsym_frame, .steps = block_steps, .step_count = block_step_count);
    /* This gives a game without symbols a profile by function. */
    const uint32_t called = translation->is_called ? JITSYM_BLOCK_CALLED : 0;
    /* The preamble is the check for an interrupt, which comes before the first instruction. */
    const struct jitsym_block block = JITSYM_INIT(
        jitsym_block, .code = translation->code, .code_size = translation->size, .insns = insns,
        .insn_count = translation->mark_count, .frame = &frame,
        .flags = JITSYM_BLOCK_PREAMBLE | called, .variables = variables,
        .variable_count = translation->cached_count, .variable_stride = sizeof *variables);
    jitsym_add_block(js, &block);
}

/* The code has run, so a debugger may have a breakpoint in it, which a plain write would lose. */
void symbols_patch(const uint8_t *code, const void *bytes, size_t size)
{
    jitsym_patch(js, code, bytes, size, NULL);
}

void symbols_remove_block(const uint8_t *code, size_t size)
{
    jitsym_remove(js, code, size);
}

/* Before the cache is overwritten, so that a debugger takes its breakpoints out first. */
void symbols_flush(void)
{
    jitsym_flush(js);
}

void *symbols_call_table(void **bottom, void **stack)
{
    return jitsym_call_room(js, 0, bottom, stack) == 0 ? jitsym_call_table(js) : NULL;
}

const void *symbols_call_token(uint32_t pc)
{
    return jitsym_call_token(js, 0, pc);
}
