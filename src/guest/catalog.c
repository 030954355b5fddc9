#include "guest/catalog.h"

#include "guest/resolve.h"
#include "util/host.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    MOST_SEPARATE_UNITS = 16384 /* each takes one of an ELF file's 65,000 sections */
};

typedef VECTOR(struct jitsym_insn) insn_vector;

static void add_point(insn_vector *points, uint64_t address)
{
    vector_push(points, (struct jitsym_insn){.guest_pc = address});
}

static void add_unit_points(insn_vector *points, const struct symbol *function,
                            const struct unit *unit)
{
    for (size_t i = jitsym__unit_first_statement(unit, function->start);
         i < unit->statements.count && unit->statements.items[i].address < function->end; i++) {
        if (unit->statements.items[i].takes_breakpoint)
            add_point(points, unit->statements.items[i].address);
    }
    for (size_t i = vector_first_above(&unit->ranges, &function->start, compare_addresses);
         i < unit->ranges.count && unit->ranges.items[i].start < function->end; i++) {
        const struct nested_range *range = &unit->ranges.items[i];
        if (unit->instances.items[range->owner].entry_point == range->start)
            add_point(points, range->start);
    }
    const struct instance *whole = function_of(jitsym__unit_instance(unit, function->start));
    if (whole && whole->body > function->start && whole->body < function->end)
        add_point(points, whole->body);
}

/* Every place in the function that a breakpoint can take, once, each in a slot of its own. */
static int list_points(insn_vector *points, const struct symbol *function, const struct unit *unit)
{
    points->count = 0;
    add_point(points, function->start);
    add_point(points, function->start + function->local_entry);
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
static int add_catalog_function(struct catalog *catalog, struct module *module,
                                const insn_vector *points, struct block head,
                                const struct guest_options *options)
{
    if (!vector_reserve(&catalog->blocks, 1))
        return -ENOMEM;
    const struct jitsym_block described = {.insns = points->items, .insn_count = points->count};
    head.start = catalog->memory_size;
    head.size = points->count * LONGEST_TRAP;
    head.insn_count = points->count;
    struct draft draft;
    jitsym__draft_init(&draft, &head);
    draft.insns = points->items;
    jitsym__resolve_in_module(module, 0, &described, &draft, options);
    struct block *block;
    int error = jitsym__draft_record_finish(&draft, &block);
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
    const struct guest_options alone = {
        .prefix = options->prefix, .shows_listing = options->shows_listing, .log = options->log};
    insn_vector points = {0};
    int error = 0;
    const struct unit *previous = NULL;
    size_t unit_count = 0;
    for (size_t i = 0; !error && i < module->symbols.count; i++) {
        const struct symbol *function = &module->symbols.items[i];
        const struct unit *unit = NULL;
        if (!options->shows_listing)
            error = module_find_unit(module, function->start, options->log, &unit);
        /* `break FILE:FUNCTION` looks at every function of a unit that names the file. */
        struct block head = {.owner = owner};
        if (unit != previous && unit_count++ < MOST_SEPARATE_UNITS)
            head.flags = BLOCK_STARTS_UNIT;
        previous = unit;
        if (!error)
            error = list_points(&points, function, unit);
        if (!error)
            error = add_catalog_function(catalog, module, &points, head, &alone);
    }
    vector_free(&points);
    return error || !catalog->memory_size ? error : place_in_memory(catalog);
}

static bool slot_has_trap(const struct block *block, uint32_t offset)
{
    const volatile unsigned char *slot = (void *)(uintptr_t)(block->start + offset);
    unsigned char bits = 0;
    for (size_t i = 0; i < LONGEST_TRAP; i++)
        bits |= slot[i];
    return bits;
}

bool jitsym__catalog_has_trap(const struct catalog *catalog, size_t function, uint64_t offset)
{
    const struct block *block = catalog->blocks.items[function];
    uint64_t address = block_insns(block)->guest_pc + offset;
    const struct jitsym_insn *point = last_not_above(block_insns(block), block->insn_count,
                                                     sizeof *point, &address, compare_addresses);
    return point && point->guest_pc == address && slot_has_trap(block, point->host_offset);
}

bool jitsym__catalog_has_trap_at_body(const struct catalog *catalog, size_t function)
{
    const struct block *block = catalog->blocks.items[function];
    for (struct stretch stretch = {0}; next_stretch(block, &stretch);) {
        if (stretch.scope->flags & SCOPE_HAS_BODY)
            return slot_has_trap(block, stretch.detail->body);
    }
    return false;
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
