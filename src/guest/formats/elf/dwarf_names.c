#include "guest/formats/elf/dwarf_names.h"

#include "util/bounds.h"

enum {
    MOST_HOPS = 16, /* from a function's code to its declaration */
    DEEPEST_SCOPE = 64
};

/* A function or a scope that is declared in a named scope. */
struct member {
    uint64_t key; /* where its DIE lies in memory */
    Dwarf_Die parent;
    const char *qualified; /* once it was asked for */
};

struct outline {
    uint64_t unit;
    VECTOR(struct member) members;
};

static void list_members(struct outline *outline, Dwarf_Die *inside)
{
    Dwarf_Die unit;
    if (!dwarf_diecu(inside, &unit, NULL, NULL))
        return;
    struct dwarf_walk walk;
    walk_begin(&walk, &unit);
    bool descends = true;
    for (Dwarf_Die *die; (die = walk_next(&walk, descends));) {
        int tag = dwarf_tag(die);
        descends = tag == DW_TAG_subprogram || is_named_scope(tag) || is_lexical_block(tag);
        if (descends && is_named_scope(dwarf_tag(die - 1)))
            vector_push(&outline->members, (struct member){(uintptr_t)die->addr, die[-1], NULL});
    }
}

/* NULL without memory. */
static const struct outline *outline_around(struct dwarf_names *names, Dwarf_Die *die)
{
    struct outline added = {.unit = (uintptr_t)die->cu};
    size_t next = vector_first_above(&names->outlines, &added.unit, compare_addresses);
    if (next && names->outlines.items[next - 1].unit == added.unit)
        return &names->outlines.items[next - 1];
    list_members(&added, die);
    if (!added.members.failed && vector_splice(&names->outlines, next, 0, &added, 1))
        return &names->outlines.items[next];
    vector_free(&added.members);
    names->owned->failed = true;
    return NULL;
}

/* A definition may stand outside the scope that declares it. */
static struct member *find_member(struct dwarf_names *names, Dwarf_Die die)
{
    Dwarf_Attribute attribute;
    for (size_t hops = 0; hops < MOST_HOPS; hops++) {
        Dwarf_Die declaration;
        if ((!dwarf_attr(&die, DW_AT_abstract_origin, &attribute) &&
             !dwarf_attr(&die, DW_AT_specification, &attribute)) ||
            !dwarf_formref_die(&attribute, &declaration))
            break;
        die = declaration;
    }
    const struct outline *outline = outline_around(names, &die);
    struct member *member =
        outline ? vector_last_at_or_below(&outline->members, (uintptr_t)die.addr) : NULL;
    return member && member->key == (uintptr_t)die.addr ? member : NULL;
}

/* Innermost first. A class without a name, such as a lambda's, hides the scopes around it. */
static size_t list_scopes(const char *scopes[DEEPEST_SCOPE], struct dwarf_names *names,
                          struct member *member)
{
    size_t count = 0;
    for (; member && count < DEEPEST_SCOPE; member = find_member(names, member->parent)) {
        const char *name = dwarf_diename(&member->parent);
        if (!name && dwarf_tag(&member->parent) != DW_TAG_namespace)
            break;
        scopes[count++] = name ? name : "(anonymous namespace)";
    }
    return count;
}

const char *jitsym__dwarf_names_qualified(struct dwarf_names *names, Dwarf_Die *function)
{
    const char *name = dwarf_diename(function);
    struct member *member = name ? find_member(names, *function) : NULL;
    if (!member || member->qualified)
        return member ? member->qualified : NULL;

    const char *scopes[DEEPEST_SCOPE];
    struct buffer text = {0};
    for (size_t i = list_scopes(scopes, names, member); i-- && text.size <= LIMIT_NAME_LENGTH;) {
        put_text(&text, scopes[i]);
        put_text(&text, "::");
    }
    put_string(&text, name);
    bool fits = text.size <= LIMIT_NAME_LENGTH + 1;
    char *copy = fits && !text.failed && vector_reserve(names->owned, 1)
                     ? strdup((const char *)text.data)
                     : NULL;
    buffer_free(&text);
    names->owned->failed |= fits && !copy;
    if (copy)
        vector_push(names->owned, copy);
    return member->qualified = copy;
}

void jitsym__dwarf_names_free(struct dwarf_names *names)
{
    FOR_EACH (outline, &names->outlines)
        vector_free(&outline->members);
    vector_free(&names->outlines);
}
