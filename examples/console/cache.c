#include "cache.h"

#include "chain.h"
#include "memory.h"
#include "symbols.h"

#include <err.h>
#include <string.h>

enum {
    MOST_BLOCKS = 1 << 16,
    MOST_LINKS = 2 * MOST_BLOCKS, /* a block has at most two exits */
    BUCKET_COUNT = 1 << 12
};

struct block {
    uint32_t pc, guest_size;
    const uint8_t *code;
    uint32_t size;
    bool is_valid;
    struct block *next_in_bucket;
};

struct link {
    const uint8_t *jump;
    const struct block *target;
};

static struct {
    struct trampoline trampoline;
    uint8_t *first_block, *free, *end;
    bool caches_registers;
    struct block blocks[MOST_BLOCKS], *buckets[BUCKET_COUNT];
    struct link links[MOST_LINKS];
    size_t block_count, link_count;
} cache;

void cache_open(struct cpu *cpu, size_t size)
{
    uint8_t *code = symbols_map_cache(size);
    if (!code)
        errx(EXIT_EMULATOR_ERROR, "no memory for the code cache");
    chain_open(cpu, code + 1);
    cache.trampoline = emit_trampoline(code, &cpu->chain);
    __builtin___clear_cache((char *)code, (char *)cache.trampoline.end);
    symbols_add_trampoline(&cache.trampoline);
    cache.first_block = cache.free = code + (cache.trampoline.end - code);
    cache.end = code + size;
}

static void flush(struct cpu *cpu)
{
    symbols_flush();
    cache.free = cache.first_block;
    cache.block_count = cache.link_count = 0;
    memset(cache.buckets, 0, sizeof cache.buckets);
    cpu->unlinked_jump = NULL;
}

void cache_set_register_caching(struct cpu *cpu, bool caches_registers)
{
    if (caches_registers != cache.caches_registers && cache.block_count)
        flush(cpu);
    cache.caches_registers = caches_registers;
}

static struct block **bucket_of(uint32_t pc)
{
    return &cache.buckets[pc / 4 % BUCKET_COUNT];
}

static void refuse_fetch(struct cpu *cpu)
{
    if (symbols_debugger_withholds(SIGSEGV))
        longjmp(cpu->restart, 1);
    if (cpu->pc % 4)
        errx(EXIT_EMULATOR_ERROR, "the guest jumped to the unaligned address 0x%08x", cpu->pc);
    warnx("the guest used the wild address 0x%08x near PC 0x%08x", cpu->pc, cpu->pc);
    raise(SIGSEGV);
}

static const struct block *add_block(struct cpu *cpu)
{
    if (cpu->pc % 4 || !memory_is_ram(cpu->pc, 4))
        refuse_fetch(cpu);
    if (cache.end - cache.free < SMALLEST_ROOM || cache.block_count == MOST_BLOCKS)
        flush(cpu);

    struct translation made;
    const struct emitter out = {cache.free, cache.trampoline.leave, cpu->page_offsets != NULL};
    translate(cpu, out, cache.end - cache.free, cache.caches_registers, &made);
    __builtin___clear_cache((char *)cache.free, (char *)cache.free + made.size);
    symbols_add_block(&made);
    cache.free += made.size;

    struct block *block = &cache.blocks[cache.block_count++], **bucket = bucket_of(cpu->pc);
    *block = (struct block){cpu->pc, made.guest_size, made.code, made.size, true, *bucket};
    return *bucket = block;
}

static void point_jump(const uint8_t *jump, const uint8_t *target)
{
    uint8_t bytes[LONGEST_JUMP];
    symbols_patch(jump, bytes, host_encode_link(bytes, jump, target));
}

void cache_run(struct cpu *cpu)
{
    const struct block *block = *bucket_of(cpu->pc);
    while (block && block->pc != cpu->pc)
        block = block->next_in_bucket;
    if (!block)
        block = add_block(cpu);

    if (cpu->unlinked_jump) {
        point_jump(cpu->unlinked_jump, block->code);
        cache.links[cache.link_count++] = (struct link){cpu->unlinked_jump, block};
        cpu->unlinked_jump = NULL;
    }
    ((enter_function *)(uintptr_t)cache.trampoline.code)(cpu, block->code, cpu->memory);
}

static void remove_block(struct block *block)
{
    struct block **place = bucket_of(block->pc);
    while (*place != block)
        place = &(*place)->next_in_bucket;
    *place = block->next_in_bucket;
    block->is_valid = false;
    symbols_remove_block(block->code, block->size);
}

void cache_invalidate(uint32_t address, uint32_t size)
{
    const uint32_t start = memory_unmirrored(address), end = start + size;
    for (struct block *block = cache.blocks; block < cache.blocks + cache.block_count; block++) {
        uint32_t block_start = memory_unmirrored(block->pc);
        if (block->is_valid && block_start < end && start < block_start + block->guest_size)
            remove_block(block);
    }

    size_t kept = 0;
    for (size_t i = 0; i < cache.link_count; i++) {
        if (cache.links[i].target->is_valid)
            cache.links[kept++] = cache.links[i];
        else
            point_jump(cache.links[i].jump, NULL);
    }
    cache.link_count = kept;
}
