/* Whether two translations are the same host code, but for the addresses in it. */
#ifndef JITSYM_TOOL_INJECT_SAME_CODE_H
#define JITSYM_TOOL_INJECT_SAME_CODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct host_code {
    const unsigned char *bytes;
    uint64_t address; /* at which it ran */
};

/*
 * Both have `size` bytes, for the ELF machine given. They may differ in the targets of jumps, which
 * linking changes, and in addresses, which differ when code is translated to another place.
 */
bool is_same_code(uint32_t machine, struct host_code a, struct host_code b, size_t size);

#endif
