/*
 * cost library|stdio|stdio-flushed BLOCKS THREADS [GUEST PCS]
 *
 * Adds blocks, and prints what that took as JSON. Each has 128 bytes and four lines, or else 32
 * bytes for each of its guest PCs. In the file PCS, a 0 ends each block's PCs.
 *
 * JITSYM picks the library's outputs. TIME_CALLS times each call too. WARM leaves the loading of
 * the guest, and the decoding of its lines, out of the figures.
 */
#include "../measure.h"
#include "baseline.h"

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    NAME_SIZE = 16,
    MOST_THREADS = 16,
    MOST_PCS = 32,
    INSTRUCTION_SIZE = BLOCK_SIZE / LINES
};

static struct jitsym *js;
static bool use_library, time_calls;
static size_t block_count, thread_count;
static unsigned char *code;
static char (*names)[NAME_SIZE];
static uint64_t *pcs;
static size_t *first_pcs; /* for each block, and one more: an index into `pcs` */
static double slowest;

static void add(size_t number)
{
    struct jitsym_line lines[LINES];
    struct jitsym_insn insns[MOST_PCS];
    struct jitsym_block block = {.struct_size = sizeof block};
    if (pcs) {
        size_t first = first_pcs[number];
        block.insns = insns;
        block.insn_count = first_pcs[number + 1] - first - 1;
        block.code = code + (first - number) * INSTRUCTION_SIZE;
        block.code_size = block.insn_count * INSTRUCTION_SIZE;
        for (uint32_t i = 0; i < block.insn_count; i++)
            insns[i] = (struct jitsym_insn){pcs[first + i], i * INSTRUCTION_SIZE, 0};
    } else {
        block.name = names[number];
        block.lines = lines;
        block.line_count = LINES;
        block.code = code + number * BLOCK_SIZE;
        block.code_size = BLOCK_SIZE;
        for (uint32_t i = 0; i < LINES; i++)
            lines[i] = (struct jitsym_line){"/home/user/game/src/world.c", number % 5000 + i + 1,
                                            i * INSTRUCTION_SIZE};
    }
    if (!use_library)
        baseline_add(&block);
    else if (jitsym_add_block(js, &block) != 0)
        errx(1, "jitsym_add_block failed");
}

static void *add_share(void *thread)
{
    size_t share = block_count / thread_count;
    for (size_t number = (uintptr_t)thread * share; number < ((uintptr_t)thread + 1) * share;
         number++) {
        double start = time_calls ? seconds(CLOCK_THREAD_CPUTIME_ID) : 0;
        add(number);
        double taken = time_calls ? seconds(CLOCK_THREAD_CPUTIME_ID) - start : 0;
        if (taken > slowest)
            slowest = taken;
    }
    return NULL;
}

static void make_names(void)
{
    code = map_code(block_count);
    names = calloc(block_count + 1, NAME_SIZE);
    if (!names)
        err(1, "malloc");
    for (size_t i = 0; i < block_count; i++)
        snprintf(names[i], NAME_SIZE, "block_%u", (unsigned)i % 100000000);
}

static void read_pcs(const char *path)
{
    FILE *file = fopen(path, "re");
    size_t room = (block_count + 1) * (MOST_PCS + 1);
    pcs = calloc(room, sizeof *pcs);
    first_pcs = calloc(block_count + 1, sizeof *first_pcs);
    if (!file || !pcs || !first_pcs)
        err(1, "%s", path);
    size_t count = fread(pcs, sizeof *pcs, room, file);
    fclose(file);
    for (size_t number = 0, at = 0; number < block_count; first_pcs[++number] = ++at) {
        while (at < count && pcs[at])
            at++;
        if (at == count || at - first_pcs[number] > MOST_PCS)
            errx(1, "%s has too few blocks, or one that is too long", path);
    }
    code = map_code(first_pcs[block_count] / LINES + 1);
}

/* callgrind counts the instructions under add_share() alone, and so leaves this out. */
static void warm_up(void)
{
    for (size_t number = 0; number < block_count; number += block_count / 100 + 1)
        add(number);
    if (use_library)
        jitsym_flush(js);
}

static void start(const char *mode, const char *guest)
{
    if (use_library &&
        (jitsym_open(NULL, &js) != 0 || (guest && jitsym_load_elf(js, guest, 0) != 0)))
        errx(1, "cannot open the library or load the guest");
    if (!use_library)
        baseline_open(strcmp(mode, "stdio-flushed") == 0);
    if (!use_library && guest)
        baseline_load_guest(guest);
}

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 6)
        errx(2, "usage: cost library|stdio|stdio-flushed BLOCKS THREADS [GUEST PCS]");
    use_library = strcmp(argv[1], "library") == 0;
    time_calls = getenv("TIME_CALLS");
    block_count = strtoul(argv[2], NULL, 10);
    thread_count = strtoul(argv[3], NULL, 10) % MOST_THREADS;
    const char *guest = argc == 6 ? argv[4] : NULL;
    if (guest)
        read_pcs(argv[5]);
    else
        make_names();
    bool is_warm = getenv("WARM");
    if (is_warm) {
        start(argv[1], guest);
        warm_up();
    }

    size_t memory = private_memory();
    double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    double wall = seconds(CLOCK_MONOTONIC);
    if (!is_warm)
        start(argv[1], guest);
    /* Always in threads, as in an emulator: glibc skips its locks in a process that has none. */
    pthread_t threads[MOST_THREADS];
    for (uintptr_t i = 0; i < thread_count; i++)
        pthread_create(&threads[i], NULL, add_share, (void *)i);
    for (size_t i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    if (use_library)
        jitsym_sync(js);
    else
        baseline_close();
    cpu = seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    wall = seconds(CLOCK_MONOTONIC) - wall;
    printf("{\"cpu\": %f, \"wall\": %f, \"slowest\": %f, \"memory\": %zu}\n", cpu, wall, slowest,
           private_memory() - memory);
    return 0;
}
