#include "gdb/breakpoints/trap_scan.h"

#include <errno.h>

enum {
    /* Without lines, gdb steps over what looks like a prologue before it sets a breakpoint. */
    PROLOGUE_SIZE = 12,
    USUAL_BLOCK_SIZE = 2048
};

static inline bool trap_at(const struct host *host, const unsigned char *code, uint32_t size,
                           uint32_t offset)
{
    return offset < size && host_trap_size(host, code + offset, size - offset);
}

static size_t count_in_prologues(const struct host *host, const struct block *block,
                                 const unsigned char *code)
{
    size_t count = 0;
    for (struct stretch stretch = {0}; next_stretch(block, &stretch);) {
        uint32_t entry_point = stretch.scope->start ? stretch.scope->start : block->entry_point;
        for (uint32_t offset = entry_point;
             !stretch.row_count && offset < entry_point + PROLOGUE_SIZE; offset++)
            count += trap_at(host, code, block->size, offset);
    }
    return count;
}

uint8_t jitsym__trap_scan_count(const struct block *block, const unsigned char *code)
{
    const struct host *host = jitsym__host();
    if (!host)
        return 0;
    size_t count =
        block->row_count && block_is_one_stretch(block) ? 0 : count_in_prologues(host, block, code);
    const struct jitsym_insn *insn = block_insns(block);
    for (const struct jitsym_insn *end = insn + block->insn_count; insn < end; insn++)
        count += trap_at(host, code, block->size, insn->host_offset);
    const struct row *row = block_rows(block);
    for (const struct row *end = row + (block->insn_count ? 0 : block->row_count); row < end; row++)
        count += trap_at(host, code, block->size, row->offset);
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
