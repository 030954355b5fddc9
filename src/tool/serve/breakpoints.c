#include "tool/serve/breakpoints.h"

#include "tool/common/tool.h"
#include "tool/serve/instructions.h"

static struct breakpoint *noted_at(const struct breakpoints *breakpoints, uint64_t address)
{
    return (struct breakpoint *)(uintptr_t)jitsym__map_get(&breakpoints->by_address, address);
}

struct breakpoint *breakpoints_find(const struct breakpoints *breakpoints, uint64_t address)
{
    struct breakpoint *breakpoint = noted_at(breakpoints, address);
    return breakpoint && breakpoint->is_wanted ? breakpoint : NULL;
}

static void set_kinds(struct breakpoints *breakpoints, struct breakpoint *breakpoint, uint8_t kinds)
{
    if (!breakpoint->is_changed)
        append(&breakpoints->changed, breakpoint);
    breakpoint->is_changed = true;
    breakpoint->kinds = kinds;
    breakpoint->is_wanted = kinds;
    breakpoint->may_be_forgotten = false;
    buffer_free(&breakpoint->conditions);
}

bool breakpoints_insert(struct breakpoints *breakpoints, uint64_t address, uint8_t kind,
                        const struct buffer *conditions)
{
    struct breakpoint *breakpoint = noted_at(breakpoints, address);
    if (!breakpoint && breakpoints->all.count == MOST_BREAKPOINTS)
        return false;
    if (!breakpoint) {
        breakpoint = allocate(1, sizeof *breakpoint);
        *breakpoint = (struct breakpoint){address, .index = breakpoints->all.count};
        append(&breakpoints->all, breakpoint);
        require_memory(jitsym__map_set(&breakpoints->by_address, address, (uintptr_t)breakpoint));
    }
    set_kinds(breakpoints, breakpoint, breakpoint->kinds | kind);
    /* The other kind's conditions may differ, and without any the debugger decides. */
    if (breakpoint->kinds == kind)
        put_buffer(&breakpoint->conditions, conditions);
    return true;
}

void breakpoints_remove(struct breakpoints *breakpoints, uint64_t address, uint8_t kinds)
{
    struct breakpoint *breakpoint = breakpoints_find(breakpoints, address);
    if (breakpoint)
        set_kinds(breakpoints, breakpoint, breakpoint->kinds & ~kinds);
}

static void add_if_there(const struct breakpoints *breakpoints,
                         const struct remote_context *context, uint32_t space, uint64_t address,
                         breakpoint_vector *found)
{
    address = model_code_address(breakpoints->files->model, address);
    struct breakpoint *breakpoint = breakpoints_find(breakpoints, address);
    if (breakpoint && !(found->count && *found->items == breakpoint) &&
        files_are_seen_from(breakpoints->files, context, space, address))
        append(found, breakpoint);
}

void breakpoints_covering(const struct breakpoints *breakpoints,
                          const struct remote_context *context, uint32_t space, uint64_t pc,
                          breakpoint_vector *found)
{
    found->count = 0;
    add_if_there(breakpoints, context, space, pc, found);
    if (!context->mirrors.count)
        return;
    uint64_t original = context_key(context, space, pc);
    add_if_there(breakpoints, context, space, original, found);
    FOR_EACH (mirror, &context->mirrors) {
        uint64_t address;
        if (jitsym__mirrors_show(&context->mirrors, mirror, space, original, &address))
            add_if_there(breakpoints, context, space, address, found);
    }
}

static bool has_jump_over(const struct breakpoints *breakpoints, uint64_t start, uint64_t address)
{
    return start < address && address - start < LONGEST_JUMP &&
           traps_jump_size(breakpoints->traps, start) > address - start;
}

/* An emulator links or retires a block by writing a jump over the code of short instructions. */
static bool lies_inside_jump(const struct breakpoints *breakpoints, const struct block *block,
                             uint32_t index)
{
    uint64_t address = instruction_address(block, index);
    while (index-- && address - instruction_address(block, index) < LONGEST_JUMP) {
        if (has_jump_over(breakpoints, instruction_address(block, index), address))
            return true;
    }
    return has_jump_over(breakpoints, block->start, address);
}

static void set_trap(struct breakpoints *breakpoints, const struct translation *block,
                     uint32_t index, bool is_wanted)
{
    uint64_t address = instruction_address(&block->head, index);
    if (is_wanted && lies_inside_jump(breakpoints, &block->head, index)) {
        /* The patch that takes the jump away will cover no trap, and yet we must hear of it. */
        wishes_set(breakpoints->wishes, wants_every_patch, true);
        is_wanted = false;
    }
    if (is_wanted)
        traps_add(breakpoints->traps, block, address, TRAP_FOR_BREAKPOINT);
    else
        traps_drop(breakpoints->traps, address, TRAP_FOR_BREAKPOINT);
}

void breakpoints_plant_in(struct breakpoints *breakpoints, const struct translation *block)
{
    const struct block *head = &block->head;
    if (!breakpoints->all.count || !model_fits(breakpoints->files->model, block->context))
        return;
    breakpoint_vector found = {0};
    uint32_t first = NO_INSTRUCTION; /* of the starts that share an address */
    bool is_wanted = false;
    for (uint32_t i = 0; i < head->insn_count; i++) {
        if (!instruction_is_start(head, i))
            continue;
        if (first != NO_INSTRUCTION &&
            instruction_address(head, i) != instruction_address(head, first)) {
            set_trap(breakpoints, block, first, is_wanted);
            first = NO_INSTRUCTION;
        }
        breakpoints_covering(breakpoints, block->context, head->space,
                             block_insns(head)[i].guest_pc, &found);
        is_wanted = found.count || (is_wanted && first != NO_INSTRUCTION);
        first = first == NO_INSTRUCTION ? i : first;
    }
    if (first != NO_INSTRUCTION)
        set_trap(breakpoints, block, first, is_wanted);
    vector_free(&found);
}

static void visit_block(void *breakpoints, const struct translation *block)
{
    breakpoints_plant_in(breakpoints, block);
}

static void follow_key(struct breakpoints *breakpoints, struct remote_context *context,
                       uint64_t key, bool is_wanted)
{
    wishes_count_key(breakpoints->wishes, key, is_wanted);
    blocks_visit_key(context, key, visit_block, breakpoints);
}

/* An address has one key in each space with mirrors of its own, and one in all the others. */
static void follow_breakpoint(struct breakpoints *breakpoints, struct breakpoint *breakpoint)
{
    if (breakpoint->has_traps == breakpoint->is_wanted)
        return;
    breakpoint->has_traps = breakpoint->is_wanted;
    FOR_EACH (each, &breakpoints->files->library->contexts) {
        struct remote_context *context = *each;
        uint64_t common_key = context_key(context, JITSYM_ALL_SPACES, breakpoint->address);
        follow_key(breakpoints, context, common_key, breakpoint->is_wanted);
        FOR_EACH (mirror, &context->mirrors) {
            if (mirror != context->mirrors.items && mirror[-1].space == mirror->space)
                continue;
            uint64_t key = context_key(context, mirror->space, breakpoint->address);
            if (key != common_key)
                follow_key(breakpoints, context, key, breakpoint->is_wanted);
        }
    }
}

static void free_breakpoint(struct breakpoints *breakpoints, struct breakpoint *breakpoint)
{
    struct breakpoint *last = vector_last(&breakpoints->all);
    last->index = breakpoint->index;
    breakpoints->all.items[last->index] = last;
    breakpoints->all.count--;
    jitsym__map_remove(&breakpoints->by_address, breakpoint->address);
    buffer_free(&breakpoint->conditions);
    free(breakpoint);
}

/* Mirrors decide the keys, and the files decide to which spaces a breakpoint applies. */
static void plant_all_anew(struct breakpoints *breakpoints)
{
    wishes_clear_keys(breakpoints->wishes);
    traps_change_purpose(breakpoints->traps, TRAP_FOR_BREAKPOINT, TRAP_IN_REVIEW);
    FOR_EACH (breakpoint, &breakpoints->all) {
        (*breakpoint)->has_traps = false;
        follow_breakpoint(breakpoints, *breakpoint);
    }
    traps_change_purpose(breakpoints->traps, TRAP_IN_REVIEW, 0);
    breakpoints->library_serial = breakpoints->files->library->serial;
    breakpoints->files_serial = breakpoints->files->serial;
}

void breakpoints_plant(struct breakpoints *breakpoints)
{
    if (breakpoints->library_serial != breakpoints->files->library->serial ||
        breakpoints->files_serial != breakpoints->files->serial)
        plant_all_anew(breakpoints);
    FOR_EACH (breakpoint, &breakpoints->changed)
        follow_breakpoint(breakpoints, *breakpoint);
    FOR_EACH (breakpoint, &breakpoints->changed) {
        (*breakpoint)->is_changed = false;
        if (!(*breakpoint)->is_wanted)
            free_breakpoint(breakpoints, *breakpoint);
    }
    breakpoints->changed.count = 0;
}

void breakpoints_clear(struct breakpoints *breakpoints)
{
    while (breakpoints->all.count)
        free_breakpoint(breakpoints, vector_last(&breakpoints->all));
    vector_free(&breakpoints->all);
    vector_free(&breakpoints->changed);
    jitsym__map_free(&breakpoints->by_address);
    breakpoints->library_serial = 0;
}
