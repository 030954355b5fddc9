#include "guest/overlays.h"

#include "util/bounds.h"

#include <errno.h>

enum {
    /* Overlays that are alike near the PC, as with a shared library function, differ further on. */
    WIDE_REACH = 64 << 10,
    COMPARED_UNIT = 4, /* in bytes; single ones would often agree by chance */
    FULL_SCORE = 1 << 20,
    /* Relocations and patches change some instructions, and here and there most of them. */
    LEAST_SCORE = FULL_SCORE / 3 * 2,
    LEAST_NEAR_SCORE = FULL_SCORE / 3
};

static const char *origin_of(const struct module *module)
{
    return module->file ? module->file : module->has_path ? module->path : NULL;
}

/* A file that was rebuilt is no rival of its old self, nor a list of the ELF file that it refines.
 */
static bool can_be_rivals(const struct module *a, const struct module *b)
{
    return a != b && a->label_id && b->label_id && a->is_list == b->is_list &&
           !(origin_of(a) && origin_of(b) && strcmp(origin_of(a), origin_of(b)) == 0);
}

bool jitsym__overlays_are_rivals(const struct mapping *a, const struct mapping *b)
{
    return a->has_rivals && b->has_rivals && can_be_rivals(a->module, b->module);
}

static bool share_addresses(const struct mapping *a, const struct mapping *b)
{
    FOR_EACH (range, &a->code) {
        if (jitsym__ranges_overlap(&b->code, range->start, range->end - range->start))
            return true;
    }
    return false;
}

static bool can_be_recognised(struct module *module)
{
    if (!module->contents.count && module->source->read_code)
        module->source->read_code(module);
    return module->contents.count || module->overlays.count;
}

static void give_rivals(struct space *space, struct mapping *mapping)
{
    space->rival_count += !mapping->has_rivals;
    mapping->has_rivals = true;
}

/*
 * Where no bytes can decide, a file that has named code has had its turn: the emulator is loading
 * each file as the guest loads that overlay, so the newest is right.
 */
static void consider_as_rivals(struct space *space, struct mapping *older, struct mapping *newest,
                               bool has_memory)
{
    struct module *module = older->module;
    if (!can_be_rivals(module, newest->module) || (module->has_named_code && !has_memory) ||
        !share_addresses(older, newest))
        return;
    /* Both are read even without memory, since the machine may come later. */
    bool have_bytes = can_be_recognised(newest->module) && can_be_recognised(module);
    if (have_bytes || !module->has_named_code) {
        give_rivals(space, older);
        give_rivals(space, newest);
    }
}

static bool have_same_code(const struct mapping *a, const struct mapping *b)
{
    return a->code.count == b->code.count &&
           memcmp(a->code.items, b->code.items, a->code.count * sizeof *a->code.items) == 0;
}

/*
 * Lists replace nothing, so any number can lie at one address. Two kinds stop awaiting rivals, and
 * later lists do not meet them. One has named code, and has no bytes that could bring it back. The
 * other has been loaded again for the same addresses: it is then the new mapping's older self, is
 * considered along with that one, and can only be unmapped together with it.
 */
static void meet_older_list(struct space *space, struct mapping *older, struct mapping *newest)
{
    bool has_had_turn = true;
    if (can_be_rivals(older->module, newest->module)) {
        for (struct mapping *self = older; self; self = self->older_self) {
            consider_as_rivals(space, self, newest, false);
            has_had_turn &= self->module->has_named_code;
        }
    } else if (!newest->older_self && have_same_code(older, newest)) {
        newest->older_self = older;
    } else {
        has_had_turn = !older->older_self && older->module->has_named_code;
    }
    if (has_had_turn)
        jitsym__space_end_wait_for_rivals(space, older);
}

void jitsym__overlays_find_rivals(struct space *space, struct mapping *newest, bool has_memory)
{
    if (!newest->module->label_id || space->rival_count >= LIMIT_RIVAL_FILES)
        return;
    struct mapping *chain = jitsym__space_gather_below(space, newest);
    for (struct mapping *older; (older = next_gathered(&chain));) {
        if (!newest->module->is_list)
            consider_as_rivals(space, older, newest, has_memory);
        else if (older->awaits_rivals && older != newest)
            meet_older_list(space, older, newest);
    }
}

struct contender {
    struct guest_hit hit;
    const struct code_bytes *section; /* NULL: its bytes are not known */
    uint32_t score;
};

typedef VECTOR(struct contender) contender_vector;

static void add_contender(contender_vector *all, struct guest_hit hit)
{
    const struct code_bytes *section = vector_last_at_or_below(&hit.module->contents, hit.address);
    vector_push(all,
                (struct contender){hit, section && hit.address < section->end ? section : NULL, 0});
}

static void add_contenders_of(contender_vector *all, const struct mapping *mapping, uint64_t pc)
{
    struct module *module = mapping->module;
    uint64_t address = pc - mapping->bias;
    if (!jitsym__ranges_find(&module->overlaid, address))
        add_contender(all, (struct guest_hit){mapping, module, address});
    for (size_t i = module->overlays.count; i--;) {
        if (jitsym__ranges_find(&module->overlays.items[i]->code, address))
            add_contender(all, (struct guest_hit){mapping, module->overlays.items[i], address});
    }
}

struct rival_search {
    const struct mapping *top;
    VECTOR(const struct mapping *) found;
};

static bool note_rival(const struct range_node *node, void *data)
{
    struct rival_search *search = data;
    if (jitsym__overlays_are_rivals(node->value, search->top))
        vector_push(&search->found, node->value);
    return search->found.failed;
}

static int by_order(const void *a, const void *b)
{
    return compare_u64((*(const struct mapping *const *)a)->order,
                       (*(const struct mapping *const *)b)->order);
}

/* The newest comes first. */
static void list_contenders(contender_vector *all, const struct space *space, struct guest_hit top)
{
    uint64_t pc = top.address + top.mapping->bias;
    add_contenders_of(all, top.mapping, pc);
    if (!top.mapping->has_rivals)
        return;
    const struct mapping *few[16];
    struct rival_search search = {.top = top.mapping};
    vector_start_in(&search.found, few);
    jitsym__range_tree_search(&space->covered, (struct range_query){.range = {pc, pc + 1}},
                              note_rival, &search);
    vector_sort(&search.found, by_order);
    for (size_t i = search.found.count; i--;)
        add_contenders_of(all, search.found.items[i], pc);
    all->failed |= search.found.failed;
    vector_free(&search.found);
}

static struct surroundings surroundings_of(const struct contender *contender,
                                           struct surroundings reach)
{
    if (!contender->section)
        return (struct surroundings){0};
    uint64_t before = contender->hit.address - contender->section->start;
    uint64_t after = contender->section->end - contender->hit.address;
    return (struct surroundings){before < reach.before ? before : reach.before,
                                 after < reach.after ? after : reach.after};
}

/* `found` points to the PC's byte in a copy of guest memory. */
static uint32_t score_of(const struct contender *contender, const unsigned char *found,
                         struct surroundings reach)
{
    const struct surroundings around = surroundings_of(contender, reach);
    size_t size = around.before + around.after;
    if (!size)
        return 0;
    const unsigned char *expected = contender->section->bytes +
                                    (contender->hit.address - contender->section->start) -
                                    around.before;
    found -= around.before;
    uint64_t agreeing = 0;
    for (size_t at = 0; at < size; at += COMPARED_UNIT) {
        size_t unit = size - at < COMPARED_UNIT ? size - at : COMPARED_UNIT;
        agreeing += memcmp(expected + at, found + at, unit) == 0 ? unit : 0;
    }
    return agreeing * FULL_SCORE / size;
}

/* Leaves those that fit guest memory best. Returns 0, -ENOMEM, or -EFAULT with no change. */
static int keep_best(contender_vector *all, const struct memory_place *place, size_t reach)
{
    struct surroundings widest = {0, 1};
    FOR_EACH (contender, all) {
        const struct surroundings own =
            surroundings_of(contender, (struct surroundings){reach, reach});
        widest.before = own.before > widest.before ? own.before : widest.before;
        widest.after = own.after > widest.after ? own.after : widest.after;
    }
    unsigned char *copy = malloc(widest.before + widest.after);
    if (!copy)
        return -ENOMEM;
    unsigned char *at_pc = copy + widest.before;
    if (!jitsym__guest_memory_read(place, &widest, at_pc)) {
        free(copy);
        return -EFAULT;
    }
    size_t kept = 0;
    FOR_EACH (contender, all) {
        contender->score = score_of(contender, at_pc, widest);
        if (kept && contender->score > all->items->score)
            kept = 0;
        if (!kept || contender->score == all->items->score)
            all->items[kept++] = *contender;
    }
    all->count = kept;
    free(copy);
    return 0;
}

static const char *function_name_of(const struct contender *contender)
{
    const struct symbol *function =
        jitsym__symbols_find(&contender->hit.module->symbols, contender->hit.address);
    return function ? function->name.symbol : "";
}

/* Takes the newest. That is in no doubt if the others would give the same name. */
static struct overlay_choice take_first(const contender_vector *all, const char *doubt)
{
    const struct contender *first = all->items;
    FOR_EACH (other, all) {
        if (strcmp(function_name_of(other), function_name_of(first)) != 0)
            return (struct overlay_choice){first->hit, doubt, first->hit.module, other->hit.module};
    }
    return (struct overlay_choice){.hit = first->hit};
}

/*
 * Of several files the newest is the best guess, as it would replace the others if they were no
 * overlays. But nothing says which section of one file has its turn, so those name nothing.
 */
static struct overlay_choice choose_without_bytes(const contender_vector *all, const char *doubt)
{
    const struct contender *first = all->items;
    if (all->count > 1 && first[1].hit.mapping == first->hit.mapping)
        return (struct overlay_choice){.doubt = doubt, first->hit.module, first[1].hit.module};
    return take_first(all, doubt);
}

static int choose_by_bytes(contender_vector *all, const struct memory_place *place,
                           struct overlay_choice *out)
{
    const struct overlay_choice none = {.doubt = "guest memory holds none of them",
                                        .chosen = all->items->hit.module,
                                        .other = vector_last(all).hit.module};
    int error = keep_best(all, place, OVERLAY_REACH);
    if (error) {
        *out = choose_without_bytes(all, "guest memory cannot be read there");
        return error == -ENOMEM ? error : 0;
    }
    uint32_t near_score = all->items->score;
    if (near_score >= LEAST_NEAR_SCORE && (all->count > 1 || near_score < LEAST_SCORE))
        error = keep_best(all, place, WIDE_REACH);
    bool is_there = near_score >= LEAST_SCORE || all->items->score >= LEAST_SCORE;
    *out = is_there ? take_first(all, "their bytes are alike") : none;
    return error == -ENOMEM ? error : 0;
}

int jitsym__overlays_choose(const struct space *space, struct guest_hit top,
                            const struct memory_place *place, struct overlay_choice *out)
{
    contender_vector all = {0};
    list_contenders(&all, space, top);
    int error = all.failed ? -ENOMEM : 0;
    if (error || !all.count || (all.count == 1 && !all.items->hit.module->section))
        *out = (struct overlay_choice){.hit = top};
    else if (!all.items->section)
        *out = choose_without_bytes(&all, "the first has no code to compare");
    else if (!place->memory->is_given)
        *out = choose_without_bytes(&all, "the machine gives no memory");
    else if (place->memory->translate && !place->cpu)
        *out =
            choose_without_bytes(&all, "jitsym_set_cpu has given this thread no CPU of that space");
    else
        error = choose_by_bytes(&all, place, out);
    vector_free(&all);
    return error;
}
