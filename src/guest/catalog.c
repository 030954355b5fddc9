#include "guest/catalog.h"

#include "guest/resolve.h"
#include "util/host.h"

#include <errno.h>
#include <sys/mman.h>

typedef VECTOR(struct jitsym_insn) insn_vector;

static void add_point(insn_vector *points, uint64_t address)
{
    vector_push(points, (struct jitsym_insn){.guest_pc = address});
}

static void add_unit_points(insn_vector *points, const struct symbol *function,
                            const struct unit *unit)
{
    for (size_t i = vector_first_above(&unit->lines, &function->start, compare_addresses);
         i < unit->lines.count && unit->lines.items[i].address < function->end; i++) {
        if (unit->lines.items[i].statement)
            add_point(points, unit->lines.items[i].address);
    }
    for (size_t i = vector_first_above(&unit->ranges, &function->start, compare_addresses);
         i < unit->ranges.count && unit->ranges.items[i].start < function->end; i++) {
        const struct inlined_range *range = &unit->ranges.items[i];
        if (unit->calls.items[range->call].entry == range->start)
            add_point(points, range->start);
    }
}

/* Every place in the function that a breakpoint can take, once, each in a slot of its own. */
static int list_points(insn_vector *points, const struct module *module,
                       const struct symbol *function, const struct logger *log)
{
    const struct unit *unit;
    if (module_find_unit(module, function->start, log, &unit) != 0)
        return -ENOMEM;
    points->count = 0;
    add_point(points, function->start);
    if (unit && unit->lines.count)
        add_unit_points(points, function, unit);
    if (points->failed)
        return -ENOMEM;

    vector_sort(points, compare_addresses);
    size_t kept = 1;
    for (size_t i = 1; i < points->count; i++) {
        uint64_t pc = points->items[i].guest_pc;
        if (pc != points->items[kept - 1].guest_pc) {
            points->items[kept] = (struct jitsym_insn){pc, kept * LONGEST_TRAP, 0};
            kept++;
        }
    }
    points->count = kept;
    return 0;
}

/* Resolves the points as if they were the instructions of a block. */
static int add_function(struct catalog *catalog, struct module *module, const insn_vector *points,
                        const struct block_owner *owner, const struct guest_options *options)
{
    if (!vector_reserve(&catalog->blocks, 1))
        return -ENOMEM;
    const struct jitsym_block described = {.insns = points->items, .insn_count = points->count};
    const struct block head = {
        .start = catalog->memory_size, .size = points->count * LONGEST_TRAP, .owner = owner};
    struct draft draft;
    jitsym__draft_init(&draft);
    jitsym__resolve_in_module(module, &described, &draft, options);
    struct block *block;
    int error = jitsym__draft_finish(&draft, &head, NULL, NULL, &block);
    if (error)
        return error;
    vector_push(&catalog->blocks, block);
    catalog->memory_size += head.size;
    return 0;
}

static int place_in_memory(struct catalog *catalog)
{
    void *memory = mmap(NULL, catalog->memory_size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return -ENOMEM;
    catalog->memory = memory;
    FOR_EACH (block, &catalog->blocks)
        ((struct block *)*block)->start += (uintptr_t)memory;
    return 0;
}

int jitsym__catalog_build(struct catalog *catalog, struct module *module,
                          const struct block_owner *owner, const struct guest_options *options)
{
    /* The caller's resolver takes run-time addresses, which a module does not have. */
    const struct guest_options alone = {.prefix = options->prefix, .log = options->log};
    insn_vector points = {0};
    int error = 0;
    for (size_t i = 0; !error && i < module->symbols.count; i++) {
        error = list_points(&points, module, &module->symbols.items[i], options->log);
        if (!error)
            error = add_function(catalog, module, &points, owner, &alone);
    }
    vector_free(&points);
    return error || !catalog->memory_size ? error : place_in_memory(catalog);
}

void jitsym__catalog_free(struct catalog *catalog)
{
    FOR_EACH (block, &catalog->blocks)
        free((void *)*block);
    vector_free(&catalog->blocks);
    if (catalog->memory)
        munmap(catalog->memory, catalog->memory_size);
    *catalog = (struct catalog){0};
}
