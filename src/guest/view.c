#include "guest/view.h"

#include <inttypes.h>

struct guest_view jitsym__guest_view_begin(struct guest_set *set, uint32_t space, const void *cpu,
                                           const struct logger *log)
{
    return (struct guest_view){.set = set,
                               .space = space,
                               .cpu = cpu,
                               .log = log,
                               .own.space = guest_set_space(set, space),
                               .shared.space = guest_set_space(set, JITSYM_ALL_SPACES),
                               .users.space = guest_set_space(set, USERS_SPACE)};
}

static inline const struct mapping *find_in(struct space_view *view, uint64_t pc)
{
    const struct segment *segment = view->last_found;
    if (view->space && !(segment && pc >= segment->start && pc < segment->end))
        segment = view->last_found = space_find(view->space, pc);
    return segment ? segment->mapping : NULL;
}

/* Among the user's files, or else among the emulator's. */
static inline struct guest_hit find_exactly(struct guest_view *view, bool is_users, uint64_t pc)
{
    const struct mapping *own = find_in(is_users ? &view->users : &view->own, pc);
    const struct mapping *shared = is_users ? NULL : find_in(&view->shared, pc);
    const struct mapping *newest = own && !(shared && shared->order > own->order) ? own : shared;
    return newest ? (struct guest_hit){newest, newest->module, pc - newest->bias}
                  : (struct guest_hit){0};
}

static struct guest_hit find_twin(struct guest_view *view, bool is_users, uint64_t pc)
{
    const struct guest_hit hit =
        twin_of(pc) == pc ? (struct guest_hit){0} : find_exactly(view, is_users, twin_of(pc));
    return hit.module && (hit.module->address_bits == 32 || !view->set->mirrors.is_64_bit)
               ? hit
               : (struct guest_hit){0};
}

static struct guest_hit find_in_either_form(struct guest_view *view, bool is_users, uint64_t pc)
{
    const struct guest_hit hit = find_exactly(view, is_users, pc);
    return hit.module ? hit : find_twin(view, is_users, pc);
}

/* A program may well be linked for a mirror, and not for the original. */
static struct guest_hit find_elsewhere(struct guest_view *view, bool is_users, uint64_t pc)
{
    const struct mirrors *mirrors = &view->set->mirrors;
    struct guest_hit hit = find_twin(view, is_users, pc);
    uint64_t original = guest_view_original(view, pc);
    if (!hit.module && original != pc)
        hit = find_in_either_form(view, is_users, original);
    for (size_t i = 0; !hit.module && i < mirrors->count; i++) {
        uint64_t address;
        if (jitsym__mirrors_show(mirrors, &mirrors->items[i], view->space, original, &address))
            hit = find_in_either_form(view, is_users, address);
    }
    return hit;
}

static inline struct guest_hit find_anywhere(struct guest_view *view, bool is_users, uint64_t pc)
{
    const struct guest_hit hit = find_exactly(view, is_users, pc);
    return hit.module ? hit : find_elsewhere(view, is_users, pc);
}

static const struct space *space_of(const struct guest_view *view, const struct mapping *mapping)
{
    if (view->users.last_found && view->users.last_found->mapping == mapping)
        return view->users.space;
    bool is_own = view->own.last_found && view->own.last_found->mapping == mapping;
    return is_own ? view->own.space : view->shared.space;
}

static void warn_of_overlays(const struct guest_view *view, uint64_t pc,
                             const struct overlay_choice *choice)
{
    if (!choice->doubt || view->set->has_warned_of_overlays)
        return;
    view->set->has_warned_of_overlays = true;
    const struct module *first = choice->chosen;
    const struct module *other = choice->other;
    jitsym__log(view->log, JITSYM_LOG_WARNING, "%s%s%s and %s%s%s are overlays at %#" PRIx64 ": %s",
                first->path, first->section ? ":" : "", first->section ? first->section_name : "",
                other->path, other->section ? ":" : "", other->section ? other->section_name : "",
                pc, choice->doubt);
}

static struct guest_hit find_overlay(struct guest_view *view, uint64_t pc, struct guest_hit top)
{
    uint64_t distance = top.address - view->contested.address;
    struct guest_hit near = view->chosen;
    near.address += distance;
    if (near.module && view->contested.mapping == top.mapping && distance < OVERLAY_REACH &&
        jitsym__ranges_find(&near.module->code, near.address) &&
        !jitsym__ranges_find(&near.module->overlaid, near.address))
        return near;

    const struct guest_set *set = view->set;
    /* An MMU makes its own mirrors, and is sure to know only the address that the guest used. */
    const struct memory_place place = {
        &set->memory, view->cpu,
        set->memory.translate ? pc : mirrors_key(&set->mirrors, view->space, pc)};
    struct overlay_choice choice;
    view->is_out_of_memory |=
        jitsym__overlays_choose(space_of(view, top.mapping), top, &place, &choice) != 0;
    warn_of_overlays(view, pc, &choice);
    view->contested = top;
    view->chosen = choice.hit;
    return choice.hit;
}

struct guest_hit jitsym__guest_view_find(struct guest_view *view, uint64_t pc)
{
    struct guest_hit hit = {0};
    if (view->users.space)
        hit = find_anywhere(view, true, pc);
    if (!hit.module && (view->own.space || view->shared.space))
        hit = find_anywhere(view, false, pc);
    if (!hit.module)
        return hit;
    if (hit.mapping->has_rivals ||
        (hit.module->overlays.count && jitsym__ranges_find(&hit.module->overlaid, hit.address)))
        hit = find_overlay(view, pc, hit);
    /* Only the first store, so that threads do not fight over the cache line. */
    if (hit.module && !hit.mapping->module->has_named_code)
        hit.mapping->module->has_named_code = true;
    return hit;
}
