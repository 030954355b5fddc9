#include "guest/guest_set.h"

#include "guest/overlays.h"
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

/* NULL without memory. */
static struct space *find_or_add_space(struct guest_set *set, uint64_t id)
{
    const struct space added = {.id = id};
    if (!guest_set_space(set, id))
        vector_splice(&set->spaces, vector_first_above(&set->spaces, &added.id, compare_addresses),
                      0, &added, 1);
    return guest_set_space(set, id);
}

static void free_mapping(struct mapping *mapping)
{
    if (mapping->is_dormant)
        jitsym__module_release(mapping->module);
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

static void uncount_mapping(struct guest_set *set, const struct mapping *mapping)
{
    if (mapping->is_dormant)
        return;
    set->unused_count += --mapping->module->mapping_count == 0;
    FOR_EACH (overlay, &mapping->module->overlays)
        set->unused_count += --(*overlay)->mapping_count == 0;
}

static void keep_as_rival(struct guest_set *set, struct mapping *mapping)
{
    if (set->memory.is_given || mapping->is_dormant)
        return;
    uncount_mapping(set, mapping);
    mapping->module->references++;
    mapping->is_dormant = true;
}

/* Returns whether it has selected any. */
static bool unmap_from(struct guest_set *set, struct space *space,
                       const struct selection *selection, const struct logger *log)
{
    bool has_selected = false;
    for (size_t i = space->mappings.count; i--;) {
        struct mapping *mapping = space->mappings.items[i];
        if (!is_selected(mapping, selection))
            continue;
        has_selected = true;
        if (selection->newer && jitsym__overlays_are_rivals(mapping, selection->newer)) {
            keep_as_rival(set, mapping);
            continue;
        }
        if (jitsym__space_remove(space, i) != 0)
            jitsym__log(log, JITSYM_LOG_ERROR, "without memory, the guests that %s hid stay hidden",
                        mapping->module->path);
        uncount_mapping(set, mapping);
        free_mapping(mapping);
    }
    return has_selected;
}

static bool unmap_selected(struct guest_set *set, uint64_t id, struct selection selection,
                           const struct logger *log)
{
    bool has_selected = false;
    for (size_t i = set->spaces.count; i--;) {
        struct space *space = &set->spaces.items[i];
        if (space->id == id || (id == JITSYM_ALL_SPACES && space->id != USERS_SPACE))
            has_selected |= unmap_from(set, space, &selection, log);
        if (!space->mappings.count) {
            free_space(space);
            vector_remove(&set->spaces, i);
        }
    }
    return has_selected;
}

static void settle_architecture(struct guest_set *set)
{
    uint16_t machine = set->has_several_machines ? 0 : set->of_files.elf_machine;
    set->elf_machine = set->declared.elf_machine ? set->declared.elf_machine : machine;
    /* A 64-bit processor that runs only 32-bit files counts as one of 32 bits. */
    uint8_t declared = set->declared.address_bits;
    uint8_t of_files = set->of_files.address_bits;
    set->mirrors.is_64_bit = declared != 32 && (of_files ? of_files : declared) == 64;
}

static void learn_architecture(struct guest_set *set, const struct mapping *mapping)
{
    /* A list's last function may reach a little past the top of 32 bits. */
    const uint64_t wide = UINT64_C(0x101000000);
    const struct module *module = mapping->module;
    uint8_t bits = module->address_bits;
    if (!bits && jitsym__ranges_overlap(&mapping->code, wide, LOWEST_SIGN_EXTENDED - wide))
        bits = 64;
    if (bits > set->of_files.address_bits)
        set->of_files.address_bits = bits;
    if (!module->is_list) {
        set->has_several_machines |=
            set->of_files.elf_machine && set->of_files.elf_machine != module->elf_machine;
        set->of_files.elf_machine = module->elf_machine;
    }
    settle_architecture(set);
}

static void count_use(struct guest_set *set, struct module *module)
{
    if (module->mapping_count++)
        return;
    module->references++;
    module->id = ++set->last_module_id;
    module->told_outputs = 0;
    vector_push(&set->modules, module);
}

static bool has_room_for_module(struct guest_set *set, const struct module *module)
{
    return vector_reserve(&set->modules, 1 + module->overlays.count);
}

static void count_mapping(struct guest_set *set, const struct mapping *mapping)
{
    count_use(set, mapping->module);
    FOR_EACH (overlay, &mapping->module->overlays)
        count_use(set, *overlay);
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
    struct space *space = NULL;
    if (!error && mapping->code.count) {
        space = find_or_add_space(set, placement.space);
        error =
            space && has_room_for_module(set, module) ? jitsym__space_add(space, mapping) : -ENOMEM;
    }
    if (error || !mapping->code.count) {
        free_mapping(mapping);
        return error;
    }
    count_mapping(set, mapping);
    learn_architecture(set, mapping);
    if (mapping->hides_others)
        jitsym__overlays_find_rivals(space, mapping, set->memory.is_given);
    if (!module->is_list && (mapping->hides_others || placement.space == JITSYM_ALL_SPACES))
        unmap_selected(set, placement.space, (struct selection){.newer = mapping}, log);
    return 0;
}

bool jitsym__guest_set_unmap(struct guest_set *set, uint32_t space, uint64_t address, uint64_t size,
                             const struct logger *log)
{
    bool has_unmapped =
        unmap_selected(set, space, (struct selection){.address = address, .size = size}, log);
    if (!set->mirrors.is_64_bit && twin_of(address) != address && size <= UINT32_MAX)
        has_unmapped |= unmap_selected(
            set, space, (struct selection){.address = twin_of(address), .size = size}, log);
    return has_unmapped;
}

void jitsym__guest_set_unmap_users(struct guest_set *set, const struct logger *log)
{
    unmap_selected(set, USERS_SPACE, (struct selection){.size = UINT64_MAX}, log);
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

/* Without memory for that, the mapping still names code, and only lacks its catalog. */
static void wake_mapping(struct guest_set *set, struct mapping *mapping)
{
    if (!mapping->is_dormant || !has_room_for_module(set, mapping->module))
        return;
    count_mapping(set, mapping);
    mapping->module->references--;
    mapping->is_dormant = false;
}

void jitsym__guest_set_declare(struct guest_set *set, struct architecture declared,
                               struct guest_memory memory)
{
    set->declared = declared;
    set->memory = memory;
    settle_architecture(set);
    for (size_t i = 0; memory.is_given && i < set->spaces.count; i++) {
        FOR_EACH (mapping, &set->spaces.items[i].mappings)
            wake_mapping(set, *mapping);
    }
}

void jitsym__guest_set_clear(struct guest_set *set)
{
    FOR_EACH (space, &set->spaces)
        free_space(space);
    FOR_EACH (module, &set->modules) {
        (*module)->mapping_count = 0; /* a load on another thread may still hold it */
        jitsym__module_release(*module);
    }
    vector_free(&set->spaces);
    vector_free(&set->modules);
    set->of_files = (struct architecture){0};
    set->has_several_machines = false;
    settle_architecture(set);
}

void jitsym__guest_set_free(struct guest_set *set)
{
    jitsym__guest_set_clear(set);
    vector_free(&set->mirrors);
}
