#include "util/host.h"

#include "util/buffer.h"

#include <link.h>

static const struct host hosts[] = {
    {.machine = EM_X86_64,
     .stack_register = 7,
     .return_column = 16,
     .pushed_by_call = 8,
     .traps = {{1, {0xcc}}},
     .nop = {0x0f, 0x1f, 0x40, 0x00},
     .pc_register = 16,
     .kept = {6, 3, 12, 13, 14, 15},
     .kept_address_count = 6},
    {.machine = EM_386,
     .stack_register = 4,
     .return_column = 8,
     .pushed_by_call = 4,
     .traps = {{1, {0xcc}}},
     .nop = {0x0f, 0x1f, 0x40, 0x00},
     .pc_register = 8,
     .kept = {5, 3, 6, 7},
     .kept_address_count = 4},
    {.machine = EM_AARCH64,
     .stack_register = 31,
     .return_column = 30,
     .traps = {{4, {0x00, 0x00, 0x20, 0xd4}}},
     .nop = {0x1f, 0x20, 0x03, 0xd5},
     .pc_register = 32,
     .kept = {29, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 72, 73, 74, 75, 76, 77, 78, 79},
     .kept_address_count = 11},
    {.machine = EM_RISCV,
     .stack_register = 2,
     .return_column = 1,
     .traps = {{2, {0x02, 0x90}}, {4, {0x73, 0x00, 0x10, 0x00}}},
     .nop = {0x13, 0, 0, 0}},
};

/* The linker defines this as the header of the file that holds this code. */
extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

uint16_t jitsym__host_machine(void)
{
    return own_header.e_machine;
}

uint32_t jitsym__host_flags(void)
{
    return own_header.e_flags;
}

const struct host *_Atomic jitsym__host_found;

const struct host *jitsym__host_find(void)
{
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        if (hosts[i].machine == jitsym__host_machine()) {
            jitsym__host_found = &hosts[i];
            return &hosts[i];
        }
    }
    return NULL;
}
