#include "guest/formats/list.h"

#include "guest/formats/list_addresses.h"

#include <errno.h>
#include <stdlib.h>

struct list_source {
    struct module_source source;
    struct symbols data; /* until the list is finished: aliases and ends work as for functions */
    /* A list of one function needs no further memory. */
    struct symbol room_for_symbols[1];
    struct range room_for_code[1];
    char names[];
};

static struct symbols *unfinished_data(const struct module *module)
{
    return &((struct list_source *)module->source)->data;
}

static void free_list(struct module_source *source)
{
    jitsym__symbols_free(&((struct list_source *)source)->data);
    free(source);
}

char *jitsym__list_storage(struct module *module, size_t size)
{
    struct list_source *list = malloc(sizeof *list + size);
    if (!list)
        return NULL;
    *list = (struct list_source){.source.free = free_list};
    module->source = &list->source;
    vector_start_in(&module->symbols, list->room_for_symbols);
    vector_start_in(&module->code, list->room_for_code);
    return list->names;
}

static void add_list_item(struct symbols *symbols, struct list_item item)
{
    uint64_t bound = item.bound ? item.bound : UINT64_MAX;
    jitsym__symbols_add(symbols,
                        (struct symbol){.start = item.address,
                                        .end = item.size ? item.address + item.size : bound,
                                        .name.symbol = item.name,
                                        .rank = item.rank,
                                        .sized = item.size,
                                        .is_mark = item.is_mark});
}

void jitsym__list_add_function(struct module *module, struct list_item item)
{
    add_list_item(&module->symbols, item);
}

void jitsym__list_add_data(struct module *module, struct list_item item)
{
    add_list_item(unfinished_data(module), item);
}

void jitsym__list_add_boundary(struct module *module, uint64_t address)
{
    const struct list_item nameless = {.address = address, .name = ""};
    jitsym__list_add_function(module, nameless);
    jitsym__list_add_data(module, nameless);
}

/*
 * A symbol that only the end of the list stops gets a fixed size. So does the last one below the
 * sign-extended addresses, or it would cover the 32-bit form of them all.
 */
static uint64_t end_of_listed(const struct symbol *symbol)
{
    bool is_open = symbol->end == UINT64_MAX ||
                   (symbol->start <= UINT32_MAX && symbol->end >= LOWEST_SIGN_EXTENDED);
    return !symbol->sized && is_open && symbol->start < UINT64_MAX - LAST_SYMBOL_SIZE
               ? symbol->start + LAST_SYMBOL_SIZE
               : symbol->end;
}

/* Keeps only what lies outside the module's code. */
static int finish_list_data(struct module *module)
{
    struct symbols *data = unfinished_data(module);
    const struct ranges *code = &module->code;
    jitsym__symbols_sort(data);
    FOR_EACH (symbol, data) {
        struct data_symbol kept = {symbol->start, end_of_listed(symbol), symbol->name.symbol};
        size_t next_code = vector_first_above(code, &kept.start, compare_addresses);
        if (next_code < code->count && code->items[next_code].start < kept.end)
            kept.end = code->items[next_code].start;
        if (!jitsym__ranges_find(code, kept.start))
            vector_push(&module->data, kept);
    }
    bool failed = data->failed || data->aliases.failed || module->data.failed;
    jitsym__symbols_free(data);
    return failed ? -ENOMEM : 0;
}

int jitsym__list_finish(struct module *module)
{
    module->is_list = true;
    jitsym__list_unify_sign_extension(module, unfinished_data(module));
    jitsym__list_clear_mode_bits(module);
    int error = jitsym__symbols_finish(&module->symbols);
    FOR_EACH (symbol, &module->symbols) {
        symbol->end = end_of_listed(symbol);
        jitsym__ranges_add(&module->code, symbol->start, symbol->end);
    }
    if (!error)
        error = jitsym__ranges_finish(&module->code);
    return error ? error : finish_list_data(module);
}

int jitsym__list_read(struct module *module, uint16_t elf_machine,
                      const struct jitsym_symbol *symbols, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (__builtin_add_overflow(size, strlen(symbols[i].name) + 1, &size) || size > SIZE_MAX / 2)
            return -ENOMEM;
    }
    char *name = jitsym__list_storage(module, size);
    if (!name)
        return -ENOMEM;
    module->elf_machine = elf_machine;
    for (size_t i = 0; i < count; i++) {
        jitsym__list_add_function(
            module, (struct list_item){symbols[i].address, symbols[i].size, .name = name});
        name = stpcpy(name, symbols[i].name) + 1;
    }
    return jitsym__list_finish(module);
}
