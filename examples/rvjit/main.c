/* rvjit runs RV64GC Linux executables by translating them to x86-64 or AArch64. */
#include "cache.h"
#include "compressed.h"
#include "instruction.h"
#include "loader.h"
#include "memory.h"
#include "symbols.h"
#include "syscalls.h"

#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_CACHE = 16 << 20,
    EXIT_USAGE = 2
};

static const char usage[] =
    "usage: rvjit [OPTION...] GUEST [ARGUMENT...]\n"
    "  --cache-size BYTES  the room for translated code\n"
    "  --relocate          keep the guest's memory away from host address 0\n"
    "  --sysroot DIR       look for the guest's libraries and other files under DIR first; the\n"
    "                      default is " DEFAULT_SYSROOT " if the host lacks its interpreter\n"
    "`jitsym gdb`, `jitsym debug` and `jitsym record` show the guest by name.\n";

static size_t parse_cache_size(const char *text)
{
    char *end;
    unsigned long long size = strtoull(text, &end, 0);
    if (*end || size < SMALLEST_CACHE || size > host.largest_cache)
        errx(EXIT_USAGE, "--cache-size takes a number of bytes from %d to %zu, not \"%s\"",
             SMALLEST_CACHE, host.largest_cache, text);
    return size;
}

static void fail_at_instruction(const struct machine *machine)
{
    uint32_t word = memory_fetch(machine, machine->pc);
    bool is_trap = (instruction_size(word) == 2 ? compressed_expand(word) : word) == EBREAK;
    if (symbols_debugger_withholds(is_trap ? SIGTRAP : SIGILL))
        return;
    if (is_trap)
        raise(SIGTRAP); /* as __builtin_trap() ends a program on Linux */
    errx(EXIT_EMULATOR_ERROR, "unsupported instruction 0x%08" PRIx32 " at guest PC 0x%" PRIx64,
         word, machine->pc);
}

static int run_guest(struct cache *cache, struct machine *machine)
{
    int status = -1;
    while (status < 0) {
        enum stop stop = cache_run(cache, machine);
        if (stop == STOP_ECALL)
            status = syscalls_run(machine);
        if (stop == STOP_UNKNOWN_INSTRUCTION)
            fail_at_instruction(machine);
    }
    return status;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"cache-size", required_argument, NULL, 'c'},
                                            {"relocate", no_argument, NULL, 'r'},
                                            {"sysroot", required_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    static struct machine machine;
    size_t cache_size = DEFAULT_CACHE;
    bool relocates = false;
    int option;
    while ((option = getopt_long(argc, argv, "+", options, NULL)) != -1 && strchr("crs", option)) {
        if (option == 'c')
            cache_size = parse_cache_size(optarg);
        if (option == 's')
            machine.sysroot = optarg;
        relocates |= option == 'r';
    }
    if (option != -1 || optind == argc) {
        fputs(usage, option == 'h' ? stdout : stderr);
        return option == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
    }

    static struct cache cache;
    loader_start(&machine, argv + optind, environ, relocates);
    machine.called_pc = machine.pc;
    symbols_open(&machine);
    symbols_add_guest(machine.path, machine.bias);
    if (machine.interpreter)
        symbols_add_guest(machine.interpreter, machine.interpreter_bias);
    cache_open(&cache, &machine, cache_size);
    return run_guest(&cache, &machine);
}
