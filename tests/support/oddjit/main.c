#include "host_code.h"

#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CPU_COUNT = 2,
    COUNTERS = 0x80000, /* a CPU's thread pointer points to its count of ticks */
    BETWEEN_ROUNDS = 1,
    MANY_GUESTS = 300,
    HEAD_START_US = 100000,
    MACHINE_SIZE_OF_0_2 = offsetof(struct jitsym_machine, elf_machine)
};

struct jitsym *js;

static char **arguments;
static struct cpu cpus[CPU_COUNT];
static pthread_t second_thread;
static sem_t second_is_ready;

bool has_trait(const char *name)
{
    for (char **trait = arguments + 3; *trait; trait++) {
        if (strcmp(*trait, name) == 0)
            return true;
    }
    return false;
}

/* The page after guest memory is the emulator's, and readable. */
static void load(struct cpu *cpu, const char *path)
{
    cpu->memory =
        mmap(NULL, MEMORY_SIZE + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    if (cpu->memory == MAP_FAILED || read(fd, &header, sizeof header) != sizeof header)
        err(1, "%s", path);
    for (size_t i = 0; i < header.e_phnum; i++) {
        if (pread(fd, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) < 0 ||
            (segment.p_type == PT_LOAD && pread(fd, cpu->memory + segment.p_vaddr, segment.p_filesz,
                                                (off_t)segment.p_offset) < 0))
            err(1, "%s", path);
    }
    close(fd);
    cpu->pc = header.e_entry;
}

static void *translate_page(void *cpu, uint64_t page)
{
    return page < MEMORY_SIZE ? ((struct cpu *)cpu)->memory + page : NULL;
}

static void interrupt(void *cpu)
{
    ((struct cpu *)cpu)->must_return = true;
}

static void open_context(void)
{
    static char names[32][4];
    struct jitsym_register registers[32];
    uint16_t numbers[32];
    for (int i = 0; i < 32; i++) {
        snprintf(names[i], sizeof names[i], i == REG_S1 ? "s1" : "x%d", i);
        registers[i] = (struct jitsym_register){names[i], i * (intptr_t)sizeof(uint64_t),
                                                CPU_REGISTER, sizeof(uint64_t), 0};
        numbers[i] = i;
    }
    const struct jitsym_register pc = {NULL, offsetof(struct cpu, pc), CPU_REGISTER,
                                       sizeof(uint64_t), 0};
    const void *leave = cache_open();
    struct jitsym_machine machine = {MACHINE_SIZE_OF_0_2, (uintptr_t)cpus->memory, numbers,
                                     .pc = has_trait("no-pc") ? NULL : &pc};
    if (has_trait("modern") || has_trait("spaces")) {
        machine.struct_size = sizeof machine;
        machine.memory_size = MEMORY_SIZE;
        machine.leave = leave;
        machine.interrupt = interrupt;
        machine.flags = has_trait("spaces") ? JITSYM_MACHINE_MMU : 0;
        machine.translate = has_trait("spaces") ? translate_page : NULL;
    }
    const struct jitsym_options options = {sizeof options,        JITSYM_RECORDS,
                                           .frame = &block_frame, .registers = registers,
                                           .register_count = 32,  .machine = &machine};
    if (jitsym_open(&options, &js) != 0)
        errx(1, "cannot open a context");
}

static void take_signal(int number)
{
    if (number == SIGSEGV)
        mprotect(guard_page, PAGE, PROT_READ | PROT_WRITE);
}

static void start_signals(void)
{
    const struct sigaction action = {.sa_handler = take_signal, .sa_flags = SA_RESTART};
    const struct timeval period = {.tv_usec = 500};
    if (has_trait("faults"))
        sigaction(SIGSEGV, &action, NULL);
    if (has_trait("timer") && sigaction(SIGALRM, &action, NULL) == 0)
        setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

/* The child runs the next round, through the code that the parent has translated. */
static void fork_a_copy(struct cpu *cpu)
{
    static bool is_child;
    int status = 0;
    if (is_child)
        _exit(jitsym_debugger_attached(js));
    if (cpu->x[REG_S0] == 1)
        return;
    is_child = fork() == 0;
    if (!is_child && (wait(&status) < 0 || status != 0))
        errx(1, "the child has ended with status %#x at PC %#llx", status,
             (unsigned long long)cpu->pc);
}

/* In falling order. The lists with odd numbers go again. */
static void load_many_guests(void)
{
    for (uint64_t i = MANY_GUESTS; i; i--) {
        char name[32];
        snprintf(name, sizeof name, "listed_%d", (int)i);
        if (has_trait("libraries"))
            jitsym_load_elf(js, arguments[1], i * MEMORY_SIZE);
        else
            jitsym_add_symbols(js, 0, &(struct jitsym_symbol){i * MEMORY_SIZE, 4, name, 0}, 1);
    }
    for (uint64_t i = 1; has_trait("lists") && i <= MANY_GUESTS; i += 2)
        jitsym_unload(js, 0, i * MEMORY_SIZE, 1);
}

static void *run_alone(void *cpu);

static void *run_late(void *cpu)
{
    if (!has_trait("anonymous"))
        jitsym_set_cpu(js, cpu, 0);
    usleep(HEAD_START_US);
    sem_post(&second_is_ready);
    return run_alone(cpu);
}

/* As for a guest's clone(), the first CPU's system call lasts until the second has a thread. */
static void start_second_cpu(void)
{
    sem_init(&second_is_ready, 0, 0);
    if (pthread_create(&second_thread, NULL, run_late, &cpus[1]) != 0)
        errx(1, "cannot start a thread");
    while (sem_wait(&second_is_ready) != 0)
        continue;
    usleep(HEAD_START_US);
}

static void between_rounds(struct cpu *cpu)
{
    if (has_trait("late") && cpu == cpus && cpu->x[REG_S0] == 2)
        start_second_cpu();
    if ((has_trait("libraries") || has_trait("lists")) && cpu->x[REG_S0] == 2)
        load_many_guests();
    if (has_trait("flush"))
        cache_flush();
    if (has_trait("move"))
        cache_move_all();
    if (has_trait("patch"))
        cache_redirect_all(cpu);
    if (has_trait("fork"))
        fork_a_copy(cpu);
    if (has_trait("spawn") && system("exit 0") != 0) /* NOLINT(cert-env33-c): it uses vfork */
        errx(1, "the shell has failed");
    if (has_trait("exec"))
        execv("/proc/self/exe", (char *[]){*arguments, "other", arguments[2], NULL});
    if (has_trait("wait") && printf("waiting as %d\n", getpid()) && fflush(stdout) == 0)
        getchar();
}

static void run_one_block(struct cpu *cpu)
{
    if (!has_trait("anonymous"))
        jitsym_set_cpu(js, cpu, cpu->space);
    cache_run(cpu);
    if (cpu->must_return)
        cache_flush();
    cpu->must_return = false;
    if (!cpu->is_in_call)
        return;
    if (cpu->x[REG_A7] == BETWEEN_ROUNDS)
        between_rounds(cpu);
    else
        cpu->has_exited = printf("counted %llu\n", (unsigned long long)cpu->x[REG_A0]);
    cpu->is_in_call = false;
    cpu->pc += 4;
}

static void *run_alone(void *cpu)
{
    while (!((struct cpu *)cpu)->has_exited)
        run_one_block(cpu);
    return NULL;
}

static void run_both(void)
{
    if (has_trait("late") ||
        (has_trait("threads") && pthread_create(&second_thread, NULL, run_alone, &cpus[1]) == 0)) {
        run_alone(cpus);
        pthread_join(second_thread, NULL);
    }
    for (size_t turn = 0; !cpus[0].has_exited || !cpus[1].has_exited; turn++) {
        if (!cpus[turn % CPU_COUNT].has_exited)
            run_one_block(&cpus[turn % CPU_COUNT]);
    }
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(2, "usage: oddjit GUEST ROUNDS [TRAIT...]");
    arguments = argv;
    load(cpus, argv[1]);
    cpus[1] = cpus[0];
    if (has_trait("spaces"))
        load(&cpus[1], "other");
    for (size_t i = 0; i < CPU_COUNT; i++) {
        cpus[i].space = has_trait("spaces") ? i : 0;
        cpus[i].x[REG_A0] = strtoull(argv[2], NULL, 10);
        cpus[i].x[REG_TP] = COUNTERS + i * sizeof(uint64_t);
        cpus[i].x[REG_SP] = MEMORY_SIZE - i * PAGE;
    }
    open_context();
    jitsym_load_elf(js, argv[1], 0);
    if (has_trait("spaces"))
        jitsym_load_guest(js,
                          &(struct jitsym_guest){sizeof(struct jitsym_guest), "other", .space = 1});
    start_signals();
    if (!cpus->x[REG_A0] && printf("waiting as %d\n", getpid()))
        fflush(stdout);
    if (has_trait("turns") || has_trait("threads") || has_trait("late") || has_trait("spaces"))
        run_both();
    else
        run_alone(cpus);
    return 0;
}
