/* The guests that a context in another process has loaded. */
#include "tool/process/library.h"

#include "guest/guest_set.h"
#include "tool/common/tool.h"
#include "util/hash.h"
#include "util/map.h"

static struct remote_overlay read_overlay(struct process *process, const void *pointer,
                                          uint64_t bias)
{
    struct module module;
    process_read_object(process, pointer, &module);
    process_fetch_vector(process, &module.code);
    struct remote_overlay overlay = {module.id, module.section,
                                     .name = process_read_text(process, module.section_name)};
    if (module.code.count)
        overlay.code =
            (struct range){module.code.items->start + bias, vector_last(&module.code).end + bias};
    vector_free(&module.code);
    return overlay;
}

static bool read_guest(struct process *process, const void *pointer, uint64_t space,
                       struct remote_context *context)
{
    struct mapping mapping;
    struct module module;
    if (!process_read_object(process, pointer, &mapping) || mapping.is_dormant ||
        !process_read_object(process, mapping.module, &module))
        return false;
    process_fetch_vector(process, &mapping.code);
    char *file = process_read_text(process, module.file);
    char *name = process_read_text(process, module.name);
    struct remote_guest guest = {
        .space = space,
        .bias = mapping.bias,
        .order = mapping.order,
        .code = mapping.code,
        .is_list = module.is_list,
        .has_rivals = mapping.has_rivals,
        .module_id = module.id,
        .identity = module.label_id ? module.label_id : (uintptr_t)mapping.module + module.id,
        .module = mapping.module,
        .name = name ? name : format_text("guest"),
        .path = file ? format_text("%s%s", process->root, file) : NULL,
        .digest = module.file_digest,
        .elf_machine = module.elf_machine,
        .address_bits = module.address_bits,
        .image = {(uintptr_t)module.image, (uintptr_t)module.image + module.image_size}};
    process_fetch_vector(process, &module.overlays);
    FOR_EACH (overlay, &module.overlays)
        append(&guest.overlays, read_overlay(process, *overlay, mapping.bias));
    vector_free(&module.overlays);
    append(&context->guests, guest);
    free(file);
    return true;
}

/* Mappings lie at regular distances, which would crowd the map. An odd factor keeps them distinct.
 */
static uint64_t key_of(const void *mapping)
{
    return (uintptr_t)mapping * UINT64_C(0x9e3779b97f4a7c15);
}

static int by_order(const void *a, const void *b)
{
    return compare_u64(((const struct remote_guest *)a)->order,
                       ((const struct remote_guest *)b)->order);
}

static void read_space(struct process *process, const void *pointer, struct remote_context *context)
{
    struct space space;
    process_read_object(process, pointer, &space);
    process_fetch_vector(process, &space.mappings);
    const size_t first = context->guests.count;
    struct map numbers = {0};
    FOR_EACH (mapping, &space.mappings) {
        if (read_guest(process, *mapping, space.id, context))
            require_memory(jitsym__map_set(&numbers, key_of(*mapping), context->guests.count));
    }
    process_fetch_vector(process, &space.visible);
    vector_sort(&space.visible, compare_addresses);
    FOR_EACH (segment, &space.visible) {
        size_t number = jitsym__map_get(&numbers, key_of(segment->value));
        if (number)
            append(&context->guests.items[number - 1].visible,
                   (struct range){segment->start, segment->end});
    }
    if (first < context->guests.count)
        qsort(context->guests.items + first, context->guests.count - first,
              sizeof *context->guests.items, by_order);
    jitsym__map_free(&numbers);
    vector_free(&space.visible);
    vector_free(&space.mappings);
}

void guests_read(struct process *process, const struct guest_set *copy,
                 struct remote_context *context)
{
    struct range_tree spaces = copy->spaces;
    process_fetch_vector(process, &spaces);
    vector_sort(&spaces, compare_addresses);
    FOR_EACH (node, &spaces)
        read_space(process, node->value, context);
    vector_free(&spaces);
}

void guests_free(struct remote_context *context)
{
    FOR_EACH (guest, &context->guests) {
        FOR_EACH (overlay, &guest->overlays)
            free(overlay->name);
        vector_free(&guest->overlays);
        vector_free(&guest->code);
        vector_free(&guest->visible);
        free(guest->name);
        free(guest->path);
    }
    vector_free(&context->guests);
}

uint64_t guests_hash(uint64_t hash, const struct remote_context *context)
{
    hash = hash_bytes(hash, &context->address, sizeof context->address);
    hash = hash_bytes(hash, context->mirrors.items,
                      context->mirrors.count * sizeof *context->mirrors.items);
    FOR_EACH (guest, &context->guests) {
        const uint64_t facts[] = {guest->identity, guest->space, guest->bias, guest->order,
                                  guest->has_rivals};
        hash = hash_bytes(hash, facts, sizeof facts);
        hash = hash_bytes(hash, guest->code.items, guest->code.count * sizeof(struct range));
        hash = hash_bytes(hash, guest->visible.items, guest->visible.count * sizeof(struct range));
    }
    return hash;
}

static void add_symbol(remote_symbol_vector *symbols, struct remote_symbol symbol)
{
    if (symbol.name && *symbol.name)
        append(symbols, symbol);
    else
        free(symbol.name);
}

void guests_read_symbols(struct process *process, const struct remote_guest *guest,
                         remote_symbol_vector *symbols)
{
    struct module module;
    process_read_object(process, guest->module, &module);
    process_fetch_vector(process, &module.symbols);
    process_fetch_vector(process, &module.data);
    FOR_EACH (each, &module.symbols)
        add_symbol(symbols,
                   (struct remote_symbol){each->start + guest->bias, each->end + guest->bias,
                                          process_read_text(process, each->name.symbol), false});
    FOR_EACH (each, &module.data)
        add_symbol(symbols,
                   (struct remote_symbol){each->start + guest->bias, each->end + guest->bias,
                                          process_read_text(process, each->name), true});
    vector_free(&module.symbols);
    vector_free(&module.data);
}

bool guests_is_in_space(const struct remote_guest *guest, uint32_t space)
{
    return guest->space == space || guest->space == JITSYM_ALL_SPACES ||
           guest->space == USERS_SPACE;
}
