/*
 * guests biases|spaces COUNT FILE PC
 *
 * Loads the file so many times, side by side or into as many address spaces, and then adds blocks
 * at that PC of each copy in turn. Prints the CPU time of a block, and the loads' memory, as JSON.
 *
 * guests tables COUNT SIZE
 *
 * Adds so many tables of one symbol of that size, each with a block, and then unloads them. Both go
 * in scattered order. Prints the CPU time of it all, and the tables' and blocks' memory.
 */
#include "measure.h"

#include <stdbool.h>
#include <stdlib.h>

enum {
    BLOCKS = 100000,
    GUEST_STRIDE = 16 << 20
};

static struct jitsym *js;
static unsigned char *code;
static bool in_spaces;

static void add(size_t slot, size_t copy, uint64_t pc)
{
    struct jitsym_insn insns[LINES];
    for (uint32_t i = 0; i < LINES; i++)
        insns[i] = (struct jitsym_insn){pc + (in_spaces ? 0 : copy * GUEST_STRIDE) + i, i * 32, 0};
    const struct jitsym_block block = {.struct_size = sizeof block,
                                       .code = code + slot * BLOCK_SIZE,
                                       .code_size = BLOCK_SIZE,
                                       .insns = insns,
                                       .insn_count = LINES,
                                       .space = in_spaces ? copy : 0};
    check(jitsym_add_block(js, &block), "jitsym_add_block");
}

static int add_and_unload_tables(size_t count, uint64_t size)
{
    const uint64_t distance = 16;
    code = map_code(count);
    check(jitsym_open(NULL, &js), "jitsym_open");
    size_t memory = private_memory();
    double start = seconds(CLOCK_PROCESS_CPUTIME_ID);
    for (uint64_t i = 0; i < count; i++) {
        const struct jitsym_symbol symbol = {i * 7919 % count * distance, size, "function", 0};
        check(jitsym_add_symbols(js, 0, &symbol, 1), "jitsym_add_symbols");
        add(i, 0, symbol.address);
    }
    memory = private_memory() - memory;
    for (uint64_t i = 0; i < count; i++)
        check(jitsym_unload(js, 0, i * 104729 % count * distance, 1), "jitsym_unload");
    printf("{\"cpu\": %g, \"memory\": %zu}\n", seconds(CLOCK_PROCESS_CPUTIME_ID) - start, memory);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "tables") == 0)
        return add_and_unload_tables(strtoul(argv[2], NULL, 10), strtoul(argv[3], NULL, 10));
    size_t count = argc == 5 ? strtoul(argv[2], NULL, 10) : 0;
    if (!count)
        errx(2, "usage: guests biases|spaces COUNT FILE PC, or guests tables COUNT SIZE");
    in_spaces = strcmp(argv[1], "spaces") == 0;
    uint64_t pc = strtoull(argv[4], NULL, 16);
    code = map_code(BLOCKS + count);

    size_t memory = private_memory();
    check(jitsym_open(NULL, &js), "jitsym_open");
    for (size_t copy = 0; copy < count; copy++) {
        const struct jitsym_guest guest = {.struct_size = sizeof guest,
                                           .path = argv[3],
                                           .bias = in_spaces ? 0 : copy * GUEST_STRIDE,
                                           .space = in_spaces ? copy : 0};
        check(jitsym_load_guest(js, &guest), "jitsym_load_guest");
        add(BLOCKS + copy, copy, pc); /* decodes its lines */
    }
    memory = private_memory() - memory;
    check(jitsym_flush(js), "jitsym_flush");

    double start = seconds(CLOCK_PROCESS_CPUTIME_ID);
    for (size_t slot = 0; slot < BLOCKS; slot++)
        add(slot, slot * 7919 % count, pc);
    printf("{\"cpu\": %g, \"memory\": %zu}\n", (seconds(CLOCK_PROCESS_CPUTIME_ID) - start) / BLOCKS,
           memory);
    return 0;
}
