#include "guest/guest_set.h"

#include "guest/overlays.h"
#include "util/hash.h"
#include "util/locks.h"

#include <errno.h>

static bool can_be_shared(const struct module *module)
{
    return memcmp(&module->digest, &(struct digest){0}, sizeof module->digest) != 0;
}

static uint64_t number_of_digest(const struct digest *digest)
{
    return hash_bytes(EMPTY_HASH, digest, sizeof *digest) >> 1;
}

static bool has_digest(const struct range_node *node, void *digest)
{
    const struct module *module = node->value;
    return memcmp(&module->digest, digest, sizeof module->digest) == 0;
}

struct module *jitsym__guest_set_find_module(const struct guest_set *set,
                                             const struct digest *digest)
{
    uint64_t number = number_of_digest(digest);
    jitsym__locks_take(LOCK_GUESTS_SHARED);
    const struct range_node *node = jitsym__range_tree_search(
        &set->digests, (struct range_query){.range = {number, number + 1}}, has_digest,
        (void *)digest);
    struct module *found = node ? node->value : NULL;
    if (found)
        found->references++;
    jitsym__locks_release(LOCK_GUESTS_SHARED);
    return found;
}

static bool has_room_for_module(struct guest_set *set, const struct module *module)
{
    return jitsym__range_tree_reserve(&set->digests, 1 + module->overlays.count);
}

static void count_use(struct guest_set *set, struct module *module)
{
    if (module->mapping_count++)
        return;
    module->references++;
    module->id = ++set->last_module_id;
    module->told_outputs = 0;
    module->newer = NULL;
    module->older = set->newest_module;
    if (module->older)
        module->older->newer = module;
    set->newest_module = module;
    if (can_be_shared(module)) {
        struct range_node node = numbered_node(number_of_digest(&module->digest), module);
        node.rank = module->id;
        jitsym__range_tree_add(&set->digests, node);
    }
}

static void uncount_use(struct guest_set *set, struct module *module)
{
    if (--module->mapping_count)
        return;
    if (can_be_shared(module))
        jitsym__range_tree_remove(&set->digests, number_of_digest(&module->digest), module->id);
    vector_trim(&set->digests);
    if (module->older)
        module->older->newer = module->newer;
    *(module->newer ? &module->newer->older : &set->newest_module) = module->older;
    module->older = set->unused_modules;
    set->unused_modules = module;
}

static void count_mapping(struct guest_set *set, const struct mapping *mapping)
{
    count_use(set, mapping->module);
    FOR_EACH (overlay, &mapping->module->overlays)
        count_use(set, *overlay);
}

static void uncount_mapping(struct guest_set *set, const struct mapping *mapping)
{
    if (mapping->is_dormant)
        return;
    uncount_use(set, mapping->module);
    FOR_EACH (overlay, &mapping->module->overlays)
        uncount_use(set, *overlay);
}

/* NULL without memory. */
static struct space *find_or_add_space(struct guest_set *set, uint64_t id)
{
    struct space *space = guest_set_space(set, id);
    if (!space && jitsym__range_tree_reserve(&set->spaces, 1) &&
        (space = calloc(1, sizeof *space))) {
        space->id = id;
        jitsym__range_tree_add(&set->spaces, numbered_node(id, space));
    }
    return space;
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
    range_tree_free(&space->visible);
    range_tree_free(&space->covered);
    free(space);
}

static void drop_space_if_empty(struct guest_set *set, struct space *space)
{
    if (space->mappings.count)
        return;
    jitsym__range_tree_remove(&set->spaces, space->id, 0);
    vector_trim(&set->spaces);
    free_space(space);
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

/* A chain that has them all, and may have others. */
static struct mapping *gather_selected(struct space *space, const struct selection *selection)
{
    if (selection->newer)
        return jitsym__space_gather(space, &selection->newer->code);
    /* The bytes may wrap round the end of the address space. */
    uint64_t end = selection->address + selection->size;
    bool wraps = end < selection->address;
    struct range parts[2];
    struct ranges ranges;
    vector_start_in(&ranges, parts);
    jitsym__ranges_add(&ranges, 0, wraps ? end : 0);
    jitsym__ranges_add(&ranges, selection->address, wraps ? UINT64_MAX : end);
    return jitsym__space_gather(space, &ranges);
}

static void keep_as_rival(struct guest_set *set, struct mapping *mapping)
{
    if (set->memory.is_given || mapping->is_dormant)
        return;
    uncount_mapping(set, mapping);
    mapping->module->references++;
    mapping->is_dormant = true;
}

/* Returns the kinds that it has selected. The space goes with its last mapping. */
static unsigned unmap_from(struct guest_set *set, struct space *space,
                           const struct selection *selection, const struct logger *log)
{
    unsigned kinds = 0;
    struct mapping *going = NULL;
    struct mapping *chain = gather_selected(space, selection);
    for (struct mapping *mapping; (mapping = next_gathered(&chain));) {
        if (!is_selected(mapping, selection))
            continue;
        kinds |= mapping->module->is_list ? UNMAPPED_LIST : UNMAPPED_ELF_FILE;
        if (selection->newer && jitsym__overlays_are_rivals(mapping, selection->newer)) {
            keep_as_rival(set, mapping);
            continue;
        }
        jitsym__space_take_out(space, mapping);
        mapping->next_gathered = going;
        going = mapping;
    }
    for (struct mapping *mapping; (mapping = next_gathered(&going));) {
        if (jitsym__space_uncover(space, mapping) != 0)
            jitsym__log(log, JITSYM_LOG_ERROR, "without memory, the guests that %s hid stay hidden",
                        mapping->module->path);
        uncount_mapping(set, mapping);
        free_mapping(mapping);
    }
    drop_space_if_empty(set, space);
    return kinds;
}

static unsigned unmap_selected(struct guest_set *set, uint64_t id, struct selection selection,
                               const struct logger *log)
{
    if (id != JITSYM_ALL_SPACES) {
        struct space *space = guest_set_space(set, id);
        return space ? unmap_from(set, space, &selection, log) : 0;
    }
    unsigned kinds = 0;
    for (size_t i = set->spaces.count; i--;) {
        struct space *space = set->spaces.items[i].value;
        if (space->id != USERS_SPACE)
            kinds |= unmap_from(set, space, &selection, log);
    }
    return kinds;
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
    mapping->awaits_rivals = module->is_list && module->label_id;
    vector_start_in(&mapping->code, mapping->room_for_code);
    jitsym__ranges_add_shifted(&mapping->code, &module->code, placement.bounds, placement.bias);
    int error = jitsym__ranges_finish(&mapping->code);
    struct space *space = NULL;
    if (!error && mapping->code.count) {
        space = find_or_add_space(set, placement.space);
        error =
            space && has_room_for_module(set, module) ? jitsym__space_add(space, mapping) : -ENOMEM;
    }
    if (error || !mapping->code.count) {
        if (space)
            drop_space_if_empty(set, space);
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

unsigned jitsym__guest_set_unmap(struct guest_set *set, uint32_t space, uint64_t address,
                                 uint64_t size, const struct logger *log)
{
    unsigned kinds =
        unmap_selected(set, space, (struct selection){.address = address, .size = size}, log);
    if (!set->mirrors.is_64_bit && twin_of(address) != address && size <= UINT32_MAX)
        kinds |= unmap_selected(set, space,
                                (struct selection){.address = twin_of(address), .size = size}, log);
    return kinds;
}

void jitsym__guest_set_unmap_users(struct guest_set *set, const struct logger *log)
{
    unmap_selected(set, USERS_SPACE, (struct selection){.size = UINT64_MAX}, log);
}

struct module *jitsym__guest_set_take_unused(struct guest_set *set)
{
    struct module *module = set->unused_modules;
    if (module)
        set->unused_modules = module->older;
    return module;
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
        struct space *space = set->spaces.items[i].value;
        FOR_EACH (mapping, &space->mappings)
            wake_mapping(set, *mapping);
    }
}

void jitsym__guest_set_clear(struct guest_set *set)
{
    FOR_EACH (node, &set->spaces)
        free_space(node->value);
    for (struct module *module; (module = set->newest_module);) {
        set->newest_module = module->older;
        module->mapping_count = 0; /* a load on another thread may still hold it */
        jitsym__module_release(module);
    }
    range_tree_free(&set->spaces);
    range_tree_free(&set->digests);
    set->of_files = (struct architecture){0};
    set->has_several_machines = false;
    settle_architecture(set);
}

void jitsym__guest_set_free(struct guest_set *set)
{
    jitsym__guest_set_clear(set);
    vector_free(&set->mirrors);
}
