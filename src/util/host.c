#include "util/host.h"

#include "util/buffer.h"

#include <link.h>

static const struct host hosts[] = {
    {EM_X86_64, 7, 16, 8, {{1, {0xcc}}}, {0x0f, 0x1f, 0x40, 0x00}},
    {EM_386, 4, 8, 4, {{1, {0xcc}}}, {0x0f, 0x1f, 0x40, 0x00}},
    {EM_AARCH64, 31, 30, 0, {{4, {0x00, 0x00, 0x20, 0xd4}}}, {0x1f, 0x20, 0x03, 0xd5}},
    {EM_RISCV, 2, 1, 0, {{2, {0x02, 0x90}}, {4, {0x73, 0x00, 0x10, 0x00}}}, {0x13, 0, 0, 0}},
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

const struct host *jitsym__host(void)
{
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        if (hosts[i].machine == jitsym__host_machine())
            return &hosts[i];
    }
    return NULL;
}
