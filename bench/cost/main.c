/*
 * cost library|stdio|stdio-flushed BLOCKS THREADS [GUEST PCS]
 *
 * Adds blocks of 128 bytes and four lines, or four guest PCs from the file PCS, and prints what
 * that took as JSON. JITSYM picks the library's outputs; TIME_CALLS times each call too.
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
    MOST_THREADS = 16
};

static struct jitsym *js;
static bool use_library, time_calls;
static size_t block_count, thread_count;
static unsigned char *code;
static char (*names)[NAME_SIZE];
static uint64_t *pcs;
static double slowest;

static void add(size_t number)
{
    struct jitsym_line lines[LINES];
    struct jitsym_insn insns[LINES];
    struct jitsym_block block = {
        .struct_size = sizeof block, .code = code + number * BLOCK_SIZE, .code_size = BLOCK_SIZE};
    for (uint32_t i = 0; i < LINES; i++) {
        lines[i] =
            (struct jitsym_line){"/home/user/game/src/world.c", number % 5000 + i + 1, i * 32};
        insns[i] = (struct jitsym_insn){pcs ? pcs[number * LINES + i] : 0, i * 32, 0};
    }
    if (pcs) {
        block.insns = insns;
        block.insn_count = LINES;
    } else {
        block.name = names[number];
        block.lines = lines;
        block.line_count = LINES;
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

static void prepare(const char *pcs_path)
{
    code = map_code(block_count);
    names = calloc(block_count + 1, NAME_SIZE);
    if (!names)
        err(1, "malloc");
    for (size_t i = 0; i < block_count; i++)
        snprintf(names[i], NAME_SIZE, "block_%u", (unsigned)i % 100000000);
    if (!pcs_path)
        return;
    FILE *file = fopen(pcs_path, "re");
    pcs = calloc(block_count * LINES + 1, sizeof *pcs);
    if (!file || !pcs || fread(pcs, sizeof *pcs, block_count * LINES, file) != block_count * LINES)
        errx(1, "cannot read %s", pcs_path);
    fclose(file);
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
    prepare(argc == 6 ? argv[5] : NULL);

    size_t memory = private_memory();
    double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    double wall = seconds(CLOCK_MONOTONIC);
    start(argv[1], argc == 6 ? argv[4] : NULL);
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
