/* rvjit runs static RV64IM Linux executables by translating them to x86-64. */
#include "cache.h"
#include "symbols.h"

#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_CACHE = 16 << 20,
    EXIT_USAGE = 2
};

static const char usage[] = "usage: rvjit [--cache-size BYTES] GUEST\n"
                            "Set JITSYM=gdb or JITSYM=jitdump to see the guest in gdb or perf.\n";

static size_t parse_cache_size(const char *text)
{
    char *end;
    unsigned long long size = strtoull(text, &end, 0);
    if (*end || size < SMALLEST_CACHE || size > LARGEST_CACHE)
        errx(EXIT_USAGE, "--cache-size takes a number of bytes from %d to %d, not \"%s\"",
             SMALLEST_CACHE, LARGEST_CACHE, text);
    return size;
}

static const char *kind_of_instruction(uint32_t word)
{
    if ((word & 3) != 3)
        return word & 0xffff ? "compressed" : "illegal";
    if (word == 0x00100073)
        return "ebreak";
    switch (word & 0x7f) {
    case 0x2f:
        return "atomic";
    case 0x73:
        return "CSR or system";
    case 0x07:
    case 0x27:
    case 0x43:
    case 0x47:
    case 0x4b:
    case 0x4f:
    case 0x53:
        return "floating-point";
    default:
        return "unknown";
    }
}

static int run_guest(struct cache *cache, struct machine *machine)
{
    int status = -1;
    while (status < 0) {
        enum stop stop = cache_run(cache, machine);
        if (stop == STOP_ECALL)
            status = machine_ecall(machine);
        if (stop == STOP_UNKNOWN_INSTRUCTION) {
            uint32_t word = machine_fetch(machine, machine->pc);
            errx(EXIT_EMULATOR_ERROR,
                 "unsupported instruction 0x%08" PRIx32 " (%s) at guest PC 0x%" PRIx64, word,
                 kind_of_instruction(word), machine->pc);
        }
    }
    return status;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"cache-size", required_argument, NULL, 'c'}, {"help", no_argument, NULL, 'h'}, {0}};
    size_t cache_size = DEFAULT_CACHE;
    int option;
    while ((option = getopt_long(argc, argv, "", options, NULL)) == 'c')
        cache_size = parse_cache_size(optarg);
    if (option != -1 || optind + 1 != argc) {
        fputs(usage, option == 'h' ? stdout : stderr);
        return option == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
    }

    static struct machine machine;
    static struct cache cache;
    machine_load(&machine, argv[optind]);
    symbols_open(argv[optind]);
    cache_open(&cache, &machine, cache_size);
    return run_guest(&cache, &machine);
}
