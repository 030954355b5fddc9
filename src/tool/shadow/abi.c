#include "tool/shadow/abi.h"

#include "util/buffer.h"

static const struct abi table[] = {
    {.machine = EM_RISCV,
     .word_size = 8,
     .stack_pointer = 2,
     .return_address = 1,
     .return_mask = UINT64_MAX,
     .kept = {8,  9,  18, 19, 20, 21, 22, 23, 24, 25, 26, 27,
              40, 41, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59},
     .integer_results = {10, 11},
     .float_result = 42,
     .largest_aggregate_result = 16,
     .hard_float_flags = 6, /* EF_RISCV_FLOAT_ABI, which musl lacks */
     .has_quad_long_double = true},
    /* The bits above an address may hold its signature. */
    {.machine = EM_AARCH64,
     .word_size = 8,
     .stack_pointer = 31,
     .return_address = 30,
     .return_mask = (UINT64_C(1) << 48) - 1,
     .kept = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 72, 73, 74, 75, 76, 77, 78, 79},
     .integer_results = {0, 1},
     .float_result = 64,
     .largest_aggregate_result = 16,
     .has_quad_long_double = true},
    {.machine = EM_X86_64,
     .word_size = 8,
     .stack_pointer = 7,
     .return_address = NO_REGISTER,
     .return_mask = UINT64_MAX,
     .kept = {3, 6, 12, 13, 14, 15},
     .integer_results = {0, 1},
     .float_result = 17,
     .largest_aggregate_result = 16},
    /* The lowest bit of an address selects Thumb code. */
    {.machine = EM_ARM,
     .word_size = 4,
     .stack_pointer = 13,
     .return_address = 14,
     .return_mask = UINT32_MAX - 1,
     .kept = {4, 5, 6, 7, 8, 9, 10, 11, 264, 265, 266, 267, 268, 269, 270, 271},
     .integer_results = {0, 1},
     .float_result = 256,
     .largest_aggregate_result = 4,
     .hard_float_flags = EF_ARM_ABI_FLOAT_HARD,
     .halves = {64, 32, 256}},
};

const struct abi *abi_of(const GElf_Ehdr *header)
{
    size_t word_size = header->e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    for (const struct abi *abi = table; abi < table + COUNT_OF(table); abi++) {
        if (abi->machine == header->e_machine && abi->word_size == word_size)
            return abi;
    }
    return NULL;
}

size_t abi_kept_count(const struct abi *abi)
{
    size_t count = 0;
    while (count < MOST_KEPT && abi->kept[count])
        count++;
    return count;
}

int abi_kept_index(const struct abi *abi, unsigned number)
{
    for (int i = 0; i < MOST_KEPT && abi->kept[i]; i++) {
        if (abi->kept[i] == number)
            return i;
    }
    return -1;
}
