#include "cache.h"

#include "chain.h"
#include "memory.h"
#include "symbols.h"

#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHAIN_ROOMS = 2 * CHAIN_ROOM /* so that even the smallest cache fits the prologue and a block */
};

struct block_table {
    struct block_table *older;
    uint64_t page;
    uint32_t offsets[PAGE / 2]; /* of the block at each even address in the page; 0: none */
};

static void forget_blocks(struct cache *cache, struct machine *machine)
{
    cache->free = cache->prologue.end;
    for (struct block_table *table; (table = cache->newest_table); free(table)) {
        cache->tables[table->page] = NULL;
        cache->newest_table = table->older;
    }
    memset(machine->jumps, 0xff, sizeof machine->jumps); /* no jump goes to an odd address */
    machine->link = NULL;
    machine->has_changed_code = false;
}

static void flush(struct cache *cache, struct machine *machine)
{
    symbols_flush();
    forget_blocks(cache, machine);
}

void cache_open(struct cache *cache, struct machine *machine, size_t size)
{
    cache->start = symbols_map_cache(size + CHAIN_ROOMS);
    cache->tables = calloc(MEMORY_SIZE / PAGE, sizeof(struct block_table *));
    cache->newest_table = NULL;
    if (!cache->start || !cache->tables)
        errx(EXIT_EMULATOR_ERROR, "no memory for the code cache");
    chain_open(machine, cache->start + host.entry.items[host.entry.count - 1].host_offset);
    cache->end = cache->start + size + (machine->chain.table ? CHAIN_ROOMS : 0);
    cache->prologue = emit_prologue(machine, cache->start);
    __builtin___clear_cache((char *)cache->start, (char *)cache->prologue.end);
    symbols_add_prologue(machine, &cache->prologue);
    forget_blocks(cache, machine);
}

static void remember_block(struct cache *cache, uint64_t pc, const uint8_t *code)
{
    struct block_table **table = &cache->tables[pc / PAGE];
    if (!*table) {
        *table = malloc(sizeof **table);
        if (!*table)
            errx(EXIT_EMULATOR_ERROR, "no memory for the code cache");
        **table = (struct block_table){.older = cache->newest_table, .page = pc / PAGE};
        cache->newest_table = *table;
    }
    (*table)->offsets[pc % PAGE / 2] = code - cache->start;
}

static const uint8_t *find_block(struct cache *cache, struct machine *machine)
{
    if (machine->has_changed_code)
        flush(cache, machine);
    while (!memory_has_instruction(machine, machine->pc) && symbols_debugger_withholds(SIGSEGV))
        machine->link = NULL;           /* the PC may no longer be that jump's target */
    memory_fetch(machine, machine->pc); /* exits if there is still no instruction */
    const struct block_table *table = cache->tables[machine->pc / PAGE];
    uint32_t offset = table ? table->offsets[machine->pc % PAGE / 2] : 0;
    if (offset)
        return cache->start + offset;

    if (cache->end - cache->free < instruction_room(machine))
        flush(cache, machine);
    struct translation block;
    translate(machine, cache->prologue.epilogue, cache->free, cache->end, &block);
    __builtin___clear_cache((char *)cache->free, (char *)cache->free + block.size);
    symbols_add_block(&block);
    remember_block(cache, machine->pc, block.code);
    machine->pages[machine->pc / PAGE] |= PAGE_TRANSLATED;
    machine->pages[(block.end_pc - 1) / PAGE] |= PAGE_TRANSLATED;
    cache->free += block.size;
    return block.code;
}

/* The block has run, so a debugger may have a breakpoint in it. */
static void link_jump(const uint8_t *jump, const uint8_t *target)
{
    const struct link_patch patch = host_link(jump, target);
    symbols_patch(patch.place, &patch.bytes, sizeof patch.bytes);
}

enum stop cache_run(struct cache *cache, struct machine *machine)
{
    const uint8_t *code = find_block(cache, machine);
    if (machine->link)
        link_jump(machine->link, code);
    machine->link = NULL;
    machine->jumps[machine->pc / 2 % JUMP_SLOTS] = (struct jump_slot){machine->pc, code};

    enter_function *enter = (enter_function *)(uintptr_t)cache->start;
    return enter(machine, code, machine->memory);
}
