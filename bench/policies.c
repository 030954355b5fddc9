/*
 * policies POLICY SLOTS
 *
 * Uses a cache of so many blocks in one way, and prints the CPU time of a step as JSON. A step adds
 * or moves one block. JITSYM picks the outputs.
 */
#include "measure.h"

#include <stdlib.h>

enum {
    LAPS = 3, /* of the policies that reuse the cache */
    REGIONS = 64,
    SPARSE_STRIDE = 100 /* slots */
};

static struct jitsym *js;
static unsigned char *code;
static size_t slots;
static size_t *shuffled;

static void add_at(const unsigned char *address, size_t number)
{
    struct jitsym_line lines[LINES];
    for (uint32_t i = 0; i < LINES; i++)
        lines[i] =
            (struct jitsym_line){"/home/user/game/src/world.c", number % 5000 + i + 1, i * 32};
    const struct jitsym_block block = {.struct_size = sizeof block,
                                       .code = address,
                                       .bytes = code,
                                       .code_size = BLOCK_SIZE,
                                       .name = "update_world",
                                       .lines = lines,
                                       .line_count = LINES};
    check(jitsym_add_block(js, &block), "jitsym_add_block");
}

static void append(size_t step)
{
    add_at(code + step * BLOCK_SIZE, step);
}

static void replace(size_t slot)
{
    check(jitsym_remove(js, code + slot * BLOCK_SIZE, BLOCK_SIZE), "jitsym_remove");
    append(slot);
}

static void ring(size_t step)
{
    replace(step % slots);
}

static void replace_at_random(size_t step)
{
    replace(shuffled[(step + step / slots) % slots]);
}

static void replace_one(size_t step)
{
    (void)step;
    replace(slots / 2);
}

static void add_at_random(size_t step)
{
    append(shuffled[step]);
}

/* The addresses are never read, so they need no memory. */
static void add_pages_apart(size_t step)
{
    add_at((const unsigned char *)((1 + shuffled[step] * SPARSE_STRIDE) * BLOCK_SIZE), step);
}

static void add_in_regions(size_t step)
{
    append(step % REGIONS * (slots / REGIONS + 1) + step / REGIONS);
}

static void fill_every_other(size_t step)
{
    append(2 * step + 1);
}

static void compact(size_t step)
{
    check(jitsym_move(js, code + (2 * step + 1) * BLOCK_SIZE, code + step * BLOCK_SIZE, NULL),
          "jitsym_move");
}

static void flush_at_the_end(size_t step)
{
    if (step + 1 == slots)
        check(jitsym_flush(js), "jitsym_flush");
}

static const struct policy {
    const char *name;
    void (*fill)(size_t step); /* before the clock starts; may be NULL */
    void (*run)(size_t step);
    size_t laps;
} policies[] = {
    {"append", NULL, append, 1},
    {"ring", append, ring, LAPS},
    {"random-replacement", append, replace_at_random, LAPS},
    {"one-slot", append, replace_one, LAPS},
    {"random-addresses", NULL, add_at_random, 1},
    {"pages-apart", NULL, add_pages_apart, 1},
    {"regions", NULL, add_in_regions, 1},
    {"compaction", fill_every_other, compact, 1},
    {"flush", append, flush_at_the_end, 1},
};

static void shuffle(void)
{
    shuffled = calloc(slots + 1, sizeof *shuffled);
    if (!shuffled)
        err(1, "calloc");
    for (size_t i = 0; i < slots; i++) {
        size_t other = (size_t)random() % (i + 1);
        shuffled[i] = shuffled[other];
        shuffled[other] = i;
    }
}

int main(int argc, char **argv)
{
    const struct policy *policy = policies;
    while (argc == 3 && strcmp(policy->name, argv[1]) != 0) {
        if (++policy == policies + sizeof policies / sizeof *policies)
            errx(2, "unknown policy: %s", argv[1]);
    }
    if (argc != 3)
        errx(2, "usage: policies POLICY SLOTS");
    slots = strtoul(argv[2], NULL, 10);
    code = map_code(2 * slots + REGIONS);
    shuffle();

    size_t memory = private_memory();
    check(jitsym_open(NULL, &js), "jitsym_open");
    for (size_t step = 0; policy->fill && step < slots; step++)
        policy->fill(step);
    size_t steps = policy->laps * slots;
    double start = seconds(CLOCK_PROCESS_CPUTIME_ID);
    for (size_t step = 0; step < steps; step++)
        policy->run(step);
    printf("{\"cpu\": %g, \"memory\": %zu}\n",
           (seconds(CLOCK_PROCESS_CPUTIME_ID) - start) / (double)steps, private_memory() - memory);
    return 0;
}
