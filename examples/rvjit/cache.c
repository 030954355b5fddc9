#include "cache.h"

#include "chain.h"
#include "memory.h"
#include "symbols.h"

#include <err.h>
#include <signal.h>
#include <stdlib.h>

static size_t instruction_count(const struct machine *machine)
{
    return (machine->code_end - machine->code_start) / 2 + 1;
}

static void forget_blocks(struct cache *cache, struct machine *machine)
{
    cache->free = cache->prologue.end;
    memset(cache->offsets, 0, instruction_count(machine) * sizeof *cache->offsets);
    memset(machine->jumps, 0xff, sizeof machine->jumps); /* no jump goes to an odd address */
    machine->link = NULL;
}

void cache_open(struct cache *cache, struct machine *machine, size_t size)
{
    cache->start = symbols_map_cache(size);
    cache->offsets = calloc(instruction_count(machine), sizeof *cache->offsets);
    if (!cache->start || !cache->offsets)
        errx(EXIT_EMULATOR_ERROR, "no memory for the code cache");
    cache->end = cache->start + size;
    chain_open(machine, cache->start + PROLOGUE_PUSHED_R15);
    cache->prologue = emit_prologue(machine, cache->start);
    symbols_add_prologue(machine, &cache->prologue);
    forget_blocks(cache, machine);
}

static const uint8_t *find_block(struct cache *cache, struct machine *machine)
{
    while (!memory_has_instruction(machine, machine->pc) && symbols_debugger_withholds(SIGSEGV))
        machine->link = NULL;           /* the PC may no longer be that jump's target */
    memory_fetch(machine, machine->pc); /* exits if there is still no instruction */
    uint32_t *offset = &cache->offsets[(machine->pc - machine->code_start) / 2];
    if (*offset)
        return cache->start + *offset;

    if (cache->end - cache->free < INSTRUCTION_ROOM) {
        symbols_flush();
        forget_blocks(cache, machine);
    }
    struct translation block;
    translate(machine, cache->prologue.epilogue, cache->free, cache->end, &block);
    symbols_add_block(&block);
    *offset = cache->free - cache->start;
    cache->free += block.size;
    return block.code;
}

/* The block has run, so a debugger may have a breakpoint in it. */
static void link_jump(const uint8_t *jump_end, const uint8_t *target)
{
    int32_t distance = (int32_t)(target - jump_end);
    symbols_patch(jump_end - sizeof distance, &distance, sizeof distance);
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
