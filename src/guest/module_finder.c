#include "guest/module_finder.h"

#include <inttypes.h>

struct module_finder jitsym__module_finder_begin(struct guest_set *set, uint32_t space,
                                                 const void *cpu, const struct logger *log)
{
    return (struct module_finder){.set = set,
                                  .space = space,
                                  .cpu = cpu,
                                  .log = log,
                                  .own.space = guest_set_space(set, space),
                                  .shared.space = guest_set_space(set, JITSYM_ALL_SPACES),
                                  .users.space = guest_set_space(set, USERS_SPACE)};
}

static inline const struct mapping *find_in(struct space_finder *finder, uint64_t pc)
{
    const struct range_node *segment = finder->last_found;
    if (finder->space && !(segment && pc >= segment->start && pc < segment->end))
        segment = finder->last_found = range_tree_find(&finder->space->visible, pc);
    return segment ? segment->value : NULL;
}

/* Among the user's files, or else among the emulator's. */
static inline struct guest_hit find_exactly(struct module_finder *finder, bool is_users,
                                            uint64_t pc)
{
    const struct mapping *own = find_in(is_users ? &finder->users : &finder->own, pc);
    const struct mapping *shared = is_users ? NULL : find_in(&finder->shared, pc);
    const struct mapping *newest = own && !(shared && shared->order > own->order) ? own : shared;
    return newest ? (struct guest_hit){newest, newest->module, pc - newest->bias}
                  : (struct guest_hit){0};
}

static struct guest_hit find_twin(struct module_finder *finder, bool is_users, uint64_t pc)
{
    const struct guest_hit hit =
        twin_of(pc) == pc ? (struct guest_hit){0} : find_exactly(finder, is_users, twin_of(pc));
    return hit.module && (hit.module->address_bits == 32 || !finder->set->mirrors.is_64_bit)
               ? hit
               : (struct guest_hit){0};
}

static struct guest_hit find_in_either_form(struct module_finder *finder, bool is_users,
                                            uint64_t pc)
{
    const struct guest_hit hit = find_exactly(finder, is_users, pc);
    return hit.module ? hit : find_twin(finder, is_users, pc);
}

/* A program may well be linked for a mirror, and not for the original. */
static struct guest_hit find_elsewhere(struct module_finder *finder, bool is_users, uint64_t pc)
{
    const struct mirrors *mirrors = &finder->set->mirrors;
    struct guest_hit hit = find_twin(finder, is_users, pc);
    uint64_t original = module_finder_original(finder, pc);
    if (!hit.module && original != pc)
        hit = find_in_either_form(finder, is_users, original);
    for (size_t i = 0; !hit.module && i < mirrors->count; i++) {
        uint64_t address;
        if (jitsym__mirrors_show(mirrors, &mirrors->items[i], finder->space, original, &address))
            hit = find_in_either_form(finder, is_users, address);
    }
    return hit;
}

static inline struct guest_hit find_anywhere(struct module_finder *finder, bool is_users,
                                             uint64_t pc)
{
    const struct guest_hit hit = find_exactly(finder, is_users, pc);
    return hit.module ? hit : find_elsewhere(finder, is_users, pc);
}

static const struct space *space_of(const struct module_finder *finder,
                                    const struct mapping *mapping)
{
    if (finder->users.last_found && finder->users.last_found->value == mapping)
        return finder->users.space;
    bool is_own = finder->own.last_found && finder->own.last_found->value == mapping;
    return is_own ? finder->own.space : finder->shared.space;
}

static void warn_of_overlays(const struct module_finder *finder, uint64_t pc,
                             const struct overlay_choice *choice)
{
    if (!choice->doubt || finder->set->has_warned_of_overlays)
        return;
    finder->set->has_warned_of_overlays = true;
    const struct module *first = choice->chosen;
    const struct module *other = choice->other;
    jitsym__log(finder->log, JITSYM_LOG_WARNING,
                "%s%s%s and %s%s%s are overlays at %#" PRIx64 ": %s, so %s", first->path,
                first->section ? ":" : "", first->section ? first->section_name : "", other->path,
                other->section ? ":" : "", other->section ? other->section_name : "", pc,
                choice->doubt,
                choice->hit.module ? "the first names the code" : "the code has no name");
}

static struct guest_hit find_overlay(struct module_finder *finder, uint64_t pc,
                                     struct guest_hit top)
{
    uint64_t distance = top.address - finder->contested.address;
    struct guest_hit near = finder->chosen;
    near.address += distance;
    if (near.module && finder->contested.mapping == top.mapping && distance < OVERLAY_REACH &&
        jitsym__ranges_find(&near.module->code, near.address) &&
        !jitsym__ranges_find(&near.module->overlaid, near.address))
        return near;

    const struct guest_set *set = finder->set;
    /* An MMU makes its own mirrors, and is sure to know only the address that the guest used. */
    const struct memory_place place = {
        &set->memory, finder->cpu,
        set->memory.translate ? pc : mirrors_key(&set->mirrors, finder->space, pc)};
    struct overlay_choice choice;
    finder->is_out_of_memory |=
        jitsym__overlays_choose(space_of(finder, top.mapping), top, &place, &choice) != 0;
    warn_of_overlays(finder, pc, &choice);
    finder->contested = top;
    finder->chosen = choice.hit;
    return choice.hit;
}

struct guest_hit jitsym__module_finder_search(struct module_finder *finder, uint64_t pc)
{
    struct guest_hit hit = {0};
    if (finder->users.space)
        hit = find_anywhere(finder, true, pc);
    if (!hit.module && (finder->own.space || finder->shared.space))
        hit = find_anywhere(finder, false, pc);
    if (!hit.module)
        return hit;
    if (hit.mapping->has_rivals ||
        (hit.module->overlays.count && jitsym__ranges_find(&hit.module->overlaid, hit.address)))
        hit = find_overlay(finder, pc, hit);
    else if (!hit.module->overlays.count && !finder->users.space &&
             !(finder->own.space && finder->shared.space))
        finder->only_segment =
            finder->own.space ? finder->own.last_found : finder->shared.last_found;
    /* Only the first store, so that threads do not fight over the cache line. */
    if (hit.module && !hit.mapping->module->has_named_code)
        hit.mapping->module->has_named_code = true;
    return hit;
}
