#include "core/host.h"

#include "core/buffer.h"

#include <elf.h>

static const struct host hosts[] = {
    {
        .machine = EM_X86_64,
        .stack_register = 7,
        .return_column = 16,
        .pushed_by_call = 8,
        .trap_size = 1,
        .trap = {0xcc},
    },
};

uint16_t jitsym__host_machine(void)
{
    /* The linker defines this as the header of the file that holds this code. */
    extern const Elf32_Ehdr own_header __asm__("__ehdr_start")
        __attribute__((visibility("hidden")));
    return own_header.e_machine; /* at the same offset in both classes */
}

const struct host *jitsym__host(void)
{
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        if (hosts[i].machine == jitsym__host_machine())
            return &hosts[i];
    }
    return NULL;
}
