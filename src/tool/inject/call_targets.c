#include "tool/inject/call_targets.h"

#include "tool/common/progress.h"
#include "tool/common/tool.h"

#include <inttypes.h>

enum {
    /* Code that lies further behind a call target is taken to be of another program or overlay. */
    LARGEST_FUNCTION = 1 << 20
};

struct guest_place {
    uintptr_t family;  /* a process and its forks */
    uint32_t identity; /* of its module, overlay or address space; 0 for named code */
    uint64_t address;
    uint32_t block;
};

typedef VECTOR(struct guest_place) place_vector;

struct guest_places {
    place_vector starts, unnamed, named;
};

/* Unnamed code is called "guest-0xPC", after any prefix, with the original's PC for a mirror's. */
static const char *address_in_name(const struct dump_load *load)
{
    const char *dash = load->tail.flags & TAIL_UNNAMED ? strrchr(load->name, '-') : NULL;
    return dash ? dash + 1 : NULL;
}

static void add_places(struct guest_places *places, const struct dumps *dumps, uint32_t block,
                       const struct process *ancestor)
{
    const struct loaded_block *loaded = loaded_block(dumps, block);
    const struct dump_load load = read_load(&loaded->dump->reader, loaded->records);
    const char *digits = address_in_name(&load);
    struct guest_place place = {(uintptr_t)ancestor, 0, load.tail.guest_pc, block};
    if (!digits) {
        if (load.tail.flags & TAIL_HAS_GUEST_PC)
            append(&places->named, place);
        return;
    }
    place.identity = load.tail.identity;
    place.address = strtoull(digits, NULL, 16);
    append(&places->unnamed, place);
    /* The guest's .eh_frame also knows the functions that are only ever jumped to. */
    place.address -= load.module.function_offset;
    if (loaded->is_called || load.module.function_offset)
        append(&places->starts, place);
}

static int by_guest_address(const void *left, const void *right)
{
    const struct guest_place *a = left;
    const struct guest_place *b = right;
    if (a->family != b->family)
        return compare_u64(a->family, b->family);
    return a->identity != b->identity ? compare_u64(a->identity, b->identity)
                                      : compare_u64(a->address, b->address);
}

/* How far the place is from the nearest one of a sorted list below it; UINT64_MAX if none is. */
static uint64_t distance_from(const place_vector *list, struct guest_place place)
{
    const struct guest_place *below = vector_last_not_above(list, &place, by_guest_address);
    return below && below->family == place.family && below->identity == place.identity
               ? place.address - below->address
               : UINT64_MAX;
}

static bool has_call_targets(const struct dumps *dumps)
{
    FOR_EACH (block, &dumps->blocks) {
        if (block->is_called)
            return true;
    }
    return false;
}

void group_unnamed_blocks(struct dumps *dumps, const struct processes *processes)
{
    if (!has_call_targets(dumps))
        return;
    struct guest_places places = {0};
    FOR_EACH (process, &processes->all) {
        const struct process *ancestor = process;
        while (ancestor->parent)
            ancestor = ancestor->parent;
        FOR_EACH (span, &process->blocks.spans) {
            if (span->value == NO_BLOCK)
                continue;
            show_progress("finding functions", span->value, dumps->blocks.count);
            add_places(&places, dumps, span->value, ancestor);
        }
    }
    vector_sort(&places.starts, by_guest_address);
    vector_sort(&places.named, by_guest_address);
    FOR_EACH (place, &places.unnamed) {
        uint64_t offset = distance_from(&places.starts, *place);
        place->identity = 0;
        if (offset < LARGEST_FUNCTION && offset < distance_from(&places.named, *place))
            loaded_block(dumps, place->block)->function_offset = offset;
    }
    vector_free(&places.starts);
    vector_free(&places.unnamed);
    vector_free(&places.named);
}

char *name_after_function(const struct loaded_block *block, struct dump_load *load)
{
    const char *digits = address_in_name(load);
    if (!digits || !block->function_offset)
        return NULL;
    uint32_t offset = load->module.function_offset;
    offset = offset ? offset : block->function_offset;
    char *name = format_text("%.*s0x%" PRIx64 "+0x%" PRIx32, (int)(digits - load->name), load->name,
                             (uint64_t)strtoull(digits, NULL, 16) - offset, offset);
    load->name = name;
    load->function_length = strrchr(name, '+') - name;
    load->tail.guest_offset = load->module.function_offset = offset;
    return name;
}
