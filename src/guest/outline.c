/* Outlines a guest by resolving, for each function, a block of its statements. */
#include "core/host.h"
#include "core/sorted.h"
#include "guest/resolve.h"

#include <errno.h>
#include <sys/mman.h>

static void add_point(struct buffer *insns, const struct guest *guest, uint64_t address)
{
    struct jitsym_insn insn = {.guest_pc = address + guest->bias};
    put_bytes(insns, &insn, sizeof insn);
}

static void add_unit_points(struct buffer *insns, const struct guest *guest,
                            const struct symbol *function, const struct unit *unit)
{
    const struct guest_line *line = jitsym__unit_line(unit, function->start);
    const struct guest_line *lines_end = (const void *)(unit->lines.data + unit->lines.size);
    for (; line && line < lines_end && line->address < function->end; line++) {
        if (line->statement && line->address > function->start &&
            jitsym__ranges_find(&guest->code, line->address))
            add_point(insns, guest, line->address);
    }

    const struct inlined_call *calls = (const struct inlined_call *)unit->calls.data;
    const struct inlined_range *ranges = (const struct inlined_range *)unit->ranges.data;
    const struct inlined_range *below =
        last_at_or_below(&unit->ranges, sizeof *ranges, function->start);
    for (size_t i = below ? below + 1 - ranges : 0;
         i < BUFFER_COUNT(&unit->ranges, struct inlined_range) && ranges[i].start < function->end;
         i++) {
        if (calls[ranges[i].call].entry == ranges[i].start)
            add_point(insns, guest, ranges[i].start);
    }
}

/* Every place in the function that a breakpoint can take, once, each in a slot of its own. */
static int list_points(struct buffer *insns, struct guest *guest, const struct symbol *function,
                       const struct logger *log)
{
    const struct unit *unit = NULL;
    struct guest_source *source = guest->source;
    if (source->find_unit && source->find_unit(source, function->start, log, &unit) != 0)
        return -ENOMEM;
    insns->size = 0;
    add_point(insns, guest, function->start);
    if (unit && unit->lines.size)
        add_unit_points(insns, guest, function, unit);
    if (insns->failed)
        return -ENOMEM;

    sort_items(insns, sizeof(struct jitsym_insn), compare_addresses);
    struct jitsym_insn *points = (struct jitsym_insn *)insns->data;
    size_t kept = 1;
    for (size_t i = 1; i < BUFFER_COUNT(insns, struct jitsym_insn); i++) {
        if (points[i].guest_pc != points[kept - 1].guest_pc) {
            points[kept] = (struct jitsym_insn){points[i].guest_pc, kept * LONGEST_TRAP, 0};
            kept++;
        }
    }
    insns->size = kept * sizeof *points;
    return 0;
}

static int add_function(struct outline *outline, struct guest *guest, const struct buffer *insns,
                        const struct settings *settings)
{
    const struct jitsym_block points = {
        .insns = (const struct jitsym_insn *)insns->data,
        .insn_count = BUFFER_COUNT(insns, struct jitsym_insn),
        .space = guest->space,
    };
    const struct block head = {
        .start = outline->memory_size,
        .size = points.insn_count * LONGEST_TRAP,
        .owner = &settings->owner,
    };
    if (!buffer_reserve(&outline->blocks, sizeof(struct block *)))
        return -ENOMEM;

    struct guest alone = *guest;
    alone.older = NULL;
    struct draft draft;
    jitsym__draft_init(&draft);
    jitsym__resolve(&(struct guest_set){&alone}, &points, &draft, settings);
    struct block *block;
    int error = jitsym__draft_finish(&draft, &head, NULL, NULL, &block);
    if (error)
        return error;
    put_pointer(&outline->blocks, block);
    outline->memory_size += head.size;
    return 0;
}

static int place_in_memory(struct outline *outline)
{
    void *memory = mmap(NULL, outline->memory_size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return -ENOMEM;
    outline->memory = memory;
    for (size_t i = 0; i < BUFFER_COUNT(&outline->blocks, struct block *); i++)
        ((struct block **)outline->blocks.data)[i]->start += (uintptr_t)memory;
    return 0;
}

int jitsym__outline(struct guest *guest, const struct settings *settings, struct outline *outline)
{
    const struct symbol *functions = (const struct symbol *)guest->symbols.items.data;
    struct buffer insns = {0};
    int error = 0;
    for (size_t i = 0; !error && i < BUFFER_COUNT(&guest->symbols.items, struct symbol); i++) {
        if (!jitsym__ranges_find(&guest->code, functions[i].start))
            continue;
        error = list_points(&insns, guest, &functions[i], &settings->log);
        if (!error)
            error = add_function(outline, guest, &insns, settings);
    }
    buffer_free(&insns);
    return error || !outline->memory_size ? error : place_in_memory(outline);
}
