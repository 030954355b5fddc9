#include "self_guest.h"

#include <link.h>

static int take_first_bias(struct dl_phdr_info *object, size_t size, void *bias)
{
    (void)size;
    *(uint64_t *)bias = object->dlpi_addr;
    return 1;
}

uint64_t self_bias(void)
{
    uint64_t bias = 0;
    dl_iterate_phdr(take_first_bias, &bias);
    return bias;
}

struct jitsym_block guest_block(size_t offset, size_t size, const struct jitsym_insn *insns,
                                size_t count)
{
    struct jitsym_block block = named_block(NULL, offset, size);
    block.insns = insns;
    block.insn_count = count;
    return block;
}

void add_pc(size_t offset, uint64_t pc)
{
    add(guest_block(offset, 1, &(struct jitsym_insn){.guest_pc = pc}, 1));
}

/* clang-format off */
#line 1000
int guest_alpha(void) { return 100000; }
#line 2000
int guest_beta(void) { return 200000; }
