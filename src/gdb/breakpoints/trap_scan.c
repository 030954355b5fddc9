#include "gdb/breakpoints/trap_scan.h"

#include <errno.h>

enum {
    /* Without lines, gdb steps over what looks like a prologue before it sets a breakpoint. */
    PROLOGUE_SIZE = 12,
    USUAL_BLOCK_SIZE = 2048
};

static inline bool trap_at(const struct host *host, const struct block *block,
                           const unsigned char *code, uint32_t offset)
{
    return offset < block->size && host_trap_size(host, code + offset, block->size - offset);
}

uint8_t jitsym__trap_scan_count(const struct block *block, const unsigned char *code)
{
    const struct host *host = jitsym__host();
    if (!host)
        return 0;
    size_t count = 0;
    const struct jitsym_insn *insns = block_insns(block);
    const struct row *rows = block_rows(block);
    for (size_t i = 0; i < block->insn_count; i++)
        count += trap_at(host, block, code, insns[i].host_offset);
    for (size_t i = 0; !block->insn_count && i < block->row_count; i++)
        count += trap_at(host, block, code, rows[i].offset);
    for (struct stretch stretch = {0}; next_stretch(block, &stretch);) {
        uint32_t entry_point = stretch.scope->start ? stretch.scope->start : block->entry_point;
        for (uint32_t offset = entry_point;
             !stretch.row_count && offset < entry_point + PROLOGUE_SIZE; offset++)
            count += trap_at(host, block, code, offset);
    }
    return count < UINT8_MAX ? count : UINT8_MAX;
}

bool jitsym__trap_scan_finds_breakpoint(const struct block *block)
{
    unsigned char storage[USUAL_BLOCK_SIZE];
    struct buffer code = BUFFER_IN(storage);
    int error = buffer_reserve(&code, block->size)
                    ? jitsym__host_memory_read(code.data, block->start, block->size)
                    : -ENOMEM;
    bool found =
        error ? error != -EFAULT : jitsym__trap_scan_count(block, code.data) > block->own_traps;
    buffer_free(&code);
    return found;
}
