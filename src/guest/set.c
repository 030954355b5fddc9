#include "guest/set.h"

#include "util/locks.h"

#include <errno.h>

struct module *jitsym__guest_set_find_module(const struct guest_set *set,
                                             const struct digest *digest)
{
    struct module *found = NULL;
    jitsym__locks_take(LOCK_GUESTS_SHARED);
    for (size_t i = 0; !found && i < set->modules.count; i++) {
        if (memcmp(&set->modules.items[i]->digest, digest, sizeof *digest) == 0) {
            found = set->modules.items[i];
            found->references++;
        }
    }
    jitsym__locks_release(LOCK_GUESTS_SHARED);
    return found;
}

static struct space *find_space(const struct guest_set *set, uint64_t id)
{
    struct space *space = vector_last_at_or_below(&set->spaces, id);
    return space && space->id == id ? space : NULL;
}

/* NULL without memory. */
static struct space *find_or_add_space(struct guest_set *set, uint64_t id)
{
    const struct space added = {.id = id};
    if (!find_space(set, id))
        vector_splice(&set->spaces, vector_first_above(&set->spaces, &added.id, compare_addresses),
                      0, &added, 1);
    return find_space(set, id);
}

static void free_mapping(struct mapping *mapping)
{
    vector_free(&mapping->code);
    free(mapping);
}

static void free_space(struct space *space)
{
    FOR_EACH (mapping, &space->mappings)
        free_mapping(*mapping);
    vector_free(&space->mappings);
    vector_free(&space->visible);
}

/* The mappings that go: those that a newer one covers wholly, or else those in a range. */
struct selection {
    const struct mapping *newer;
    uint64_t address, size;
};

static bool is_selected(const struct mapping *mapping, const struct selection *selection)
{
    if (!selection->newer)
        return jitsym__ranges_overlap(&mapping->code, selection->address, selection->size);
    return mapping != selection->newer &&
           jitsym__ranges_contain(&selection->newer->code, &mapping->code);
}

static void unmap_from(struct guest_set *set, struct space *space,
                       const struct selection *selection, const struct logger *log)
{
    for (size_t i = space->mappings.count; i--;) {
        struct mapping *mapping = space->mappings.items[i];
        if (!is_selected(mapping, selection))
            continue;
        if (jitsym__space_remove(space, i) != 0)
            jitsym__log(log, JITSYM_LOG_ERROR, "without memory, the guests that %s hid stay hidden",
                        mapping->module->path);
        set->unused_count += --mapping->module->mapping_count == 0;
        free_mapping(mapping);
    }
}

static void unmap_selected(struct guest_set *set, uint64_t id, struct selection selection,
                           const struct logger *log)
{
    for (size_t i = set->spaces.count; i--;) {
        struct space *space = &set->spaces.items[i];
        if (space->id == id || (id == JITSYM_ALL_SPACES && space->id != USERS_SPACE))
            unmap_from(set, space, &selection, log);
        if (!space->mappings.count) {
            free_space(space);
            vector_remove(&set->spaces, i);
        }
    }
}

/* The set must have room for it. */
static void count_mapping(struct guest_set *set, struct module *module)
{
    if (module->mapping_count++)
        return;
    module->references++;
    module->id = ++set->last_module_id;
    module->told_outputs = 0;
    vector_push(&set->modules, module);
}

int jitsym__guest_set_map(struct guest_set *set, struct module *module,
                          struct guest_placement placement, const struct logger *log)
{
    struct mapping *mapping = calloc(1, sizeof *mapping);
    if (!mapping)
        return -ENOMEM;
    *mapping =
        (struct mapping){.module = module, .bias = placement.bias, .order = ++set->last_order};
    mapping->order |=
        placement.space == USERS_SPACE ? UINT64_C(1) << 63 : 0; /* for the gdb helper */
    jitsym__ranges_add_shifted(&mapping->code, &module->code, placement.bounds, placement.bias);
    int error = jitsym__ranges_finish(&mapping->code);
    if (!error && mapping->code.count) {
        struct space *space = find_or_add_space(set, placement.space);
        error =
            space && vector_reserve(&set->modules, 1) ? jitsym__space_add(space, mapping) : -ENOMEM;
    }
    if (error || !mapping->code.count) {
        free_mapping(mapping);
        return error;
    }
    count_mapping(set, module);
    if (!module->is_list && (mapping->hides_others || placement.space == JITSYM_ALL_SPACES))
        unmap_selected(set, placement.space, (struct selection){.newer = mapping}, log);
    return 0;
}

void jitsym__guest_set_unmap(struct guest_set *set, uint32_t space, uint64_t address, uint64_t size,
                             const struct logger *log)
{
    unmap_selected(set, space, (struct selection){.address = address, .size = size}, log);
}

struct module *jitsym__guest_set_take_unused(struct guest_set *set)
{
    for (size_t i = set->modules.count; set->unused_count && i--;) {
        struct module *module = set->modules.items[i];
        if (!module->mapping_count) {
            vector_remove(&set->modules, i);
            set->unused_count--;
            return module;
        }
    }
    return NULL;
}

void jitsym__guest_set_free(struct guest_set *set)
{
    FOR_EACH (space, &set->spaces)
        free_space(space);
    FOR_EACH (module, &set->modules) {
        (*module)->mapping_count = 0; /* a load on another thread may still hold it */
        jitsym__module_release(*module);
    }
    vector_free(&set->spaces);
    vector_free(&set->modules);
}

struct guest_view jitsym__guest_set_view(const struct guest_set *set, uint32_t space)
{
    return (struct guest_view){.own.space = find_space(set, space),
                               .shared.space = find_space(set, JITSYM_ALL_SPACES),
                               .users.space = find_space(set, USERS_SPACE)};
}

static const struct mapping *find_in(struct space_view *view, uint64_t pc)
{
    const struct segment *segment = view->last_found;
    if (view->space && !(segment && pc >= segment->start && pc < segment->end))
        segment = view->last_found = space_find(view->space, pc);
    return segment ? segment->mapping : NULL;
}

const struct mapping *jitsym__guest_set_find(struct guest_view *view, uint64_t pc)
{
    const struct mapping *users = find_in(&view->users, pc);
    if (users)
        return users;
    const struct mapping *own = find_in(&view->own, pc);
    const struct mapping *shared = find_in(&view->shared, pc);
    return own && !(shared && shared->order > own->order) ? own : shared;
}
