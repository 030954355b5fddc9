/*
 * guests biases|spaces COUNT FILE PC
 *
 * Loads the file so many times, side by side or into as many address spaces, and then adds blocks
 * at that PC of each copy in turn. Prints the CPU time of a block, and the loads' memory, as JSON.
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

int main(int argc, char **argv)
{
    size_t count = argc == 5 ? strtoul(argv[2], NULL, 10) : 0;
    if (!count)
        errx(2, "usage: guests biases|spaces COUNT FILE PC");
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
