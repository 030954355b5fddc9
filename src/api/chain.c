/* The chain of guest calls, which gives a profile the guest's callers. */
#include "api/call.h"
#include "api/describe/describe.h"
#include "api/internal_calls.h"
#include "util/hash.h"
#include "util/host.h"
#include "util/locks.h"

#include <elf.h>
#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum {
    TOKEN_CACHE_SIZE = 256 << 10,
    MOST_CPUS = 1024,
    BOTTOM_SIZE = 64,
    LENT_STACK_SIZE = 8 << 20,
    LENT_STACK_GUARD = 64 << 10 /* a multiple of every host's pages, as BOTTOMS_SIZE is */
};

#define TABLE_SIZE ((uint64_t)JITSYM_CALL_MASK + sizeof(struct jitsym_call))
#define BOTTOMS_SIZE ((size_t)MOST_CPUS * BOTTOM_SIZE)

/*
 * Never unmapped, since generated code may run on after its context has closed. The CPUs' bottom
 * nodes lie just above it, and their stacks just below it on a host that needs those.
 */
struct call_table {
    char *memory;
    bool has_lent_stack; /* so no other context may have it */
    struct call_table *next_spare;
};

static struct call_table *spare_tables;

/* AArch64's kernel ends a chain at the first node that is not above the one before. */
static bool chain_must_ascend(void)
{
    return jitsym__host()->machine == EM_AARCH64;
}

/* Halfway up the address space, it lies below the stack of every thread, also of later ones. */
static void *place_below_threads(size_t size)
{
    static uintptr_t last_place;
    uintptr_t top = last_place ? last_place : getauxval(AT_RANDOM) / 2;
    last_place = top > size ? (top - size) & -(uintptr_t)LENT_STACK_GUARD : 0;
    return (void *)last_place;
}

static char *map_table(void)
{
    size_t stacks = chain_must_ascend() ? (size_t)MOST_CPUS * LENT_STACK_SIZE : 0;
    size_t size = stacks + (size_t)TABLE_SIZE + BOTTOMS_SIZE;
    char *start = mmap(stacks ? place_below_threads(size) : NULL, size, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    /* gdb's `gcore` would write all of it, and huge pages would fill it for a few stacks. */
    madvise(start, size, MADV_DONTDUMP);
    madvise(start, size, MADV_NOHUGEPAGE);
    if (mprotect(start + stacks, size - stacks, PROT_READ | PROT_WRITE) == 0)
        return start + stacks;
    munmap(start, size);
    return NULL;
}

static struct call_table *new_table(const struct logger *log)
{
    struct call_table *table = calloc(1, sizeof *table);
    if (table && sizeof(void *) == sizeof(uint64_t))
        table->memory = map_table();
    if (table && table->memory)
        return table;
    jitsym__log(log, JITSYM_LOG_ERROR,
                "profiles get no guest callers: the address space has no room for their table");
    free(table);
    return NULL;
}

static struct call_table *take_table(const struct logger *log)
{
    struct call_table *table = spare_tables;
    if (!table)
        return new_table(log);
    spare_tables = table->next_spare;
    return table;
}

static bool wants_stacks(const struct jitsym *js)
{
    return outputs_of(js) && js->settings.flags & JITSYM_STACKS && jitsym__host();
}

PUBLIC void *jitsym_call_table(struct jitsym *js)
{
    if (!wants_stacks(js))
        return NULL;
    struct call call = enter_call();
    jitsym__locks_take(LOCK_OUTPUTS);
    if (!js->chain.table)
        js->chain.table = take_table(&js->settings.log);
    void *memory = js->chain.table ? js->chain.table->memory : NULL;
    jitsym__locks_release(LOCK_OUTPUTS);
    leave_call(call, 0);
    return memory;
}

/* Its lowest part stays closed, so that an overflow faults. */
static int lend_stack(struct call_table *table, uint32_t cpu, void **top)
{
    char *end = table->memory - (size_t)cpu * LENT_STACK_SIZE;
    size_t size = LENT_STACK_SIZE - LENT_STACK_GUARD;
    if (mprotect(end - size, size, PROT_READ | PROT_WRITE) != 0)
        return -ENOMEM;
    madvise(end - size, size, MADV_DODUMP);
    table->has_lent_stack = true;
    *top = end;
    return 0;
}

PUBLIC int jitsym_call_room(struct jitsym *js, uint32_t cpu, void **bottom, void **stack)
{
    if (!bottom || !stack)
        return js ? LOG_FAILURE(&js->settings.log, -EINVAL, "jitsym_call_room: %s is NULL",
                                bottom ? "stack" : "bottom")
                  : -EINVAL;
    *bottom = *stack = NULL;
    char *table = jitsym_call_table(js);
    if (!table)
        return -ENOENT;
    struct call call = enter_call();
    if (cpu >= MOST_CPUS)
        return leave_call(call, LOG_FAILURE(&js->settings.log, -E2BIG,
                                            "jitsym_call_room: there is room for only %d CPUs",
                                            MOST_CPUS));
    jitsym__locks_take(LOCK_OUTPUTS);
    int error = chain_must_ascend() ? lend_stack(js->chain.table, cpu, stack) : 0;
    jitsym__locks_release(LOCK_OUTPUTS);
    if (!error)
        *bottom = table + (size_t)TABLE_SIZE + (size_t)cpu * BOTTOM_SIZE;
    return leave_call(call, error);
}

/* perf names only addresses in executable memory. 0 without memory. */
static uint64_t new_token_address(struct jitsym *js, uint64_t key)
{
    struct call_chain *chain = &js->chain;
    if (!chain->room) {
        if (!vector_reserve(&chain->caches, 1) ||
            jitsym__cache_calls_map(js, NULL, TOKEN_CACHE_SIZE, PROT_READ | PROT_EXEC,
                                    &chain->caches.items[chain->caches.count]) != 0)
            return 0;
        chain->caches.count++;
        chain->room = TOKEN_CACHE_SIZE;
    }
    uint64_t address =
        (uintptr_t)chain->caches.items[chain->caches.count - 1] + TOKEN_CACHE_SIZE - chain->room;
    if (!jitsym__map_set(&chain->tokens, key, address))
        return 0;
    chain->room -= NOP_SIZE;
    return address;
}

/* Takes the record. Call sites that read the same share a token. Returns 0 without memory. */
static uint64_t place_token(struct jitsym *js, struct block *token)
{
    uint64_t key =
        hash_bytes(EMPTY_HASH, token + 1, jitsym__block_record_size(token) - sizeof *token);
    uint64_t address = jitsym__map_get(&js->chain.tokens, key);
    if (!address)
        address = new_token_address(js, key);
    struct index_cursor cursor = jitsym__index_seek(&js->outputs.blocks, address);
    const struct block *live = jitsym__index_next(&js->outputs.blocks, &cursor);
    if (address && (!live || live->start != address)) {
        token->start = address;
        token->flags |= BLOCK_TOKEN;
        struct change change = {
            .low = address, .high = block_end(token), .added = token, .bytes = jitsym__host()->nop};
        if (jitsym__output_set_apply(&js->outputs, &change) >= 0)
            return address;
        address = 0;
    }
    free(token);
    return address;
}

PUBLIC const void *jitsym_call_token(struct jitsym *js, uint32_t space, uint64_t pc)
{
    if (!wants_stacks(js))
        return NULL;
    struct call call = enter_call();
    const struct jitsym_block described = {
        .code_size = NOP_SIZE,
        .insns = &(struct jitsym_insn){.guest_pc = pc},
        .insn_count = 1,
        .flags = JITSYM_BLOCK_PERMANENT | JITSYM_BLOCK_CONTINUES,
        .space = space,
    };
    struct block *token;
    uint64_t address = 0;
    if (jitsym__describe(js, &described, &token) == 0) {
        jitsym__locks_take(LOCK_OUTPUTS);
        address = place_token(js, token);
        jitsym__locks_release(LOCK_OUTPUTS);
    }
    leave_call(call, 0);
    /* Some profilers look a return address up one byte earlier, and some do not. */
    return address ? (const void *)(uintptr_t)(address + 1) : NULL;
}

void jitsym__chain_free(struct call_chain *chain)
{
    if (chain->table)
        madvise(chain->table->memory, (size_t)TABLE_SIZE + BOTTOMS_SIZE, MADV_DONTNEED);
    if (chain->table && chain->table->has_lent_stack) {
        free(chain->table);
    } else if (chain->table) {
        chain->table->next_spare = spare_tables;
        spare_tables = chain->table;
    }
    FOR_EACH (cache, &chain->caches)
        jitsym__cache_calls_unmap(NULL, *cache);
    vector_free(&chain->caches);
    jitsym__map_free(&chain->tokens);
}
