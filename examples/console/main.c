/* A small games console with a big-endian MIPS processor, whose code is translated for the host. */
#include "bios.h"
#include "cache.h"
#include "loader.h"
#include "memory.h"
#include "symbols.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

enum {
    DEFAULT_CACHE = 16 << 20,
    TICKS_A_SECOND = 60,
    EXIT_USAGE = 2
};

static const char usage[] =
    "usage: console [OPTION...] GUEST [ARGUMENT...]\n"
    "  --bare              GUEST is a bare binary, not an ELF file\n"
    "  --mmu               translate every address through a page table\n"
    "  --keep-cached       cache guest registers in host registers under a debugger too\n"
    "  --cache-size BYTES  the room for translated code\n"
    "`jitsym gdb`, `jitsym debug` and `jitsym record` show the guest by name.\n";

static struct cpu cpu;
static int is_bare, has_mmu, keeps_cached;
static size_t cache_size = DEFAULT_CACHE;

static void parse_options(int argc, char **argv)
{
    static const struct option options[] = {{"bare", no_argument, &is_bare, true},
                                            {"mmu", no_argument, &has_mmu, true},
                                            {"keep-cached", no_argument, &keeps_cached, true},
                                            {"cache-size", required_argument, NULL, 'c'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    int option;
    while ((option = getopt_long(argc, argv, "+", options, NULL)) == 0 || option == 'c') {
        if (option != 'c')
            continue;
        char *end;
        cache_size = strtoull(optarg, &end, 0);
        if (*end || cache_size < SMALLEST_CACHE || cache_size > LARGEST_CACHE)
            errx(EXIT_USAGE, "--cache-size takes a number of bytes from %d to %d, not \"%s\"",
                 SMALLEST_CACHE, LARGEST_CACHE, optarg);
    }
    if (option != -1 || optind == argc) {
        fputs(usage, option == 'h' ? stdout : stderr);
        exit(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
    }
}

static void note_tick(int number)
{
    (void)number;
    cpu.timer_has_ticked = cpu.is_interrupted = true;
}

static void start_timer(void)
{
    const struct sigaction action = {.sa_handler = note_tick, .sa_flags = SA_RESTART};
    const struct timeval period = {.tv_usec = 1000000 / TICKS_A_SECOND};
    if (sigaction(SIGALRM, &action, NULL) != 0 ||
        setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL) != 0)
        err(EXIT_EMULATOR_ERROR, "cannot start the timer");
}

/* A debugger shows more when all registers are in memory, and it may attach at any time. */
static void adapt_to_debugger(void)
{
    cache_set_register_caching(&cpu, keeps_cached || !symbols_debugger_is_attached());
}

/* The guest ends the process, with a BIOS call. */
static _Noreturn void dispatch(void)
{
    setjmp(cpu.restart);
    cpu.unlinked_jump = NULL; /* the PC may no longer be its target */
    for (;;) {
        cache_run(&cpu);
        if (cpu.calls_bios) {
            cpu.calls_bios = false;
            bios_call(&cpu);
        }
        if (cpu.is_interrupted) {
            cpu.is_interrupted = false;
            adapt_to_debugger();
        }
        if (cpu.timer_has_ticked) {
            cpu.timer_has_ticked = false;
            bios_tick(&cpu);
        }
    }
}

int main(int argc, char **argv)
{
    parse_options(argc, argv);
    memory_open(&cpu, has_mmu);
    loader_start(&cpu, is_bare, argc - optind, argv + optind);
    symbols_open(&cpu);
    if (!is_bare)
        symbols_add_guest(argv[optind]);
    cpu.called_pc = cpu.pc;
    cache_open(&cpu, cache_size);
    adapt_to_debugger();
    start_timer();
    dispatch();
}
