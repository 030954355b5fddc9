#include "gdb/traps.h"

#include "util/host.h"

#include <errno.h>

enum {
    /* Without lines, gdb steps over what looks like a prologue before it sets a breakpoint. */
    PROLOGUE_SIZE = 12,
    USUAL_BLOCK_SIZE = 2048
};

static inline size_t trap_size(const struct host *host, const unsigned char *code, size_t available)
{
    for (const struct trap *trap = host->traps; trap < host->traps + COUNT_OF(host->traps);
         trap++) {
        if (code[0] == trap->bytes[0] && trap->size && trap->size <= available &&
            memcmp(code, trap->bytes, trap->size) == 0)
            return trap->size;
    }
    return 0;
}

size_t jitsym__traps_size_at(const unsigned char *code, size_t available)
{
    const struct host *host = jitsym__host();
    return host ? trap_size(host, code, available) : 0;
}

static inline bool trap_at(const struct host *host, const struct block *block,
                           const unsigned char *code, uint32_t offset)
{
    return offset < block->size && trap_size(host, code + offset, block->size - offset);
}

uint8_t jitsym__traps_count(const struct block *block, const unsigned char *code)
{
    const struct host *host = jitsym__host();
    if (!host)
        return 0;
    size_t count = 0;
    for (uint32_t i = 0; i < block_place_count(block); i++)
        count += trap_at(host, block, code, block_place(block, i));
    for (struct stretch stretch = {0}; next_stretch(block, &stretch);) {
        uint32_t entry = stretch.scope->start ? stretch.scope->start : block->entry;
        for (uint32_t offset = entry; !stretch.row_count && offset < entry + PROLOGUE_SIZE;
             offset++)
            count += trap_at(host, block, code, offset);
    }
    return count < UINT8_MAX ? count : UINT8_MAX;
}

bool jitsym__traps_has_breakpoint(const struct block *block)
{
    unsigned char storage[USUAL_BLOCK_SIZE];
    struct buffer code = BUFFER_IN(storage);
    int error = buffer_reserve(&code, block->size)
                    ? jitsym__memory_read(code.data, block->start, block->size)
                    : -ENOMEM;
    bool found =
        error ? error != -EFAULT : jitsym__traps_count(block, code.data) > block->own_traps;
    buffer_free(&code);
    return found;
}
