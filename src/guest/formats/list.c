#include "guest/formats/list.h"

#include <errno.h>
#include <stdlib.h>

static void free_list(struct module_source *source)
{
    free(source);
}

char *jitsym__list_storage(struct module *module, size_t size)
{
    module->source = malloc(sizeof *module->source + size);
    if (!module->source)
        return NULL;
    *module->source = (struct module_source){.free = free_list};
    return (char *)(module->source + 1);
}

void jitsym__list_add(struct module *module, uint64_t address, uint64_t size, const char *name,
                      uint8_t rank)
{
    jitsym__symbols_add(&module->symbols, (struct symbol){.start = address,
                                                          .end = size ? address + size : UINT64_MAX,
                                                          .name.symbol = name,
                                                          .rank = rank,
                                                          .sized = size});
}

void jitsym__list_bound_last(struct module *module, uint64_t end)
{
    if (!module->symbols.failed && !vector_last(&module->symbols).sized)
        vector_last(&module->symbols).end = end;
}

int jitsym__list_finish(struct module *module)
{
    int error = jitsym__symbols_finish(&module->symbols);
    FOR_EACH (symbol, &module->symbols) {
        if (!symbol->sized && symbol->end == UINT64_MAX &&
            symbol->start < UINT64_MAX - LAST_SYMBOL_SIZE)
            symbol->end = symbol->start + LAST_SYMBOL_SIZE;
        jitsym__ranges_add(&module->code, symbol->start, symbol->end);
    }
    module->is_list = true;
    return error ? error : jitsym__ranges_finish(&module->code);
}

int jitsym__list_read(struct module *module, const struct jitsym_symbol *symbols, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (__builtin_add_overflow(size, strlen(symbols[i].name) + 1, &size) || size > SIZE_MAX / 2)
            return -ENOMEM;
    }
    char *name = jitsym__list_storage(module, size);
    if (!name)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++) {
        jitsym__list_add(module, symbols[i].address, symbols[i].size, name, 0);
        name = stpcpy(name, symbols[i].name) + 1;
    }
    return jitsym__list_finish(module);
}
