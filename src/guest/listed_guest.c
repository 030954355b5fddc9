#include "guest/listed_guest.h"

#include <errno.h>
#include <stdlib.h>

enum {
    LAST_SYMBOL_SIZE = 64 << 10 /* where nothing says where it ends */
};

static void free_source(struct guest_source *source)
{
    free(source);
}

char *jitsym__listed_storage(struct guest *guest, size_t size)
{
    guest->source = malloc(sizeof *guest->source + size);
    if (!guest->source)
        return NULL;
    *guest->source = (struct guest_source){.free = free_source};
    return (char *)(guest->source + 1);
}

void jitsym__listed_add(struct guest *guest, uint64_t address, uint64_t size, const char *name,
                        uint8_t rank)
{
    jitsym__symbols_add(&guest->symbols, (struct symbol){.start = address,
                                                         .end = size ? address + size : UINT64_MAX,
                                                         .name.symbol = name,
                                                         .rank = rank,
                                                         .sized = size});
}

int jitsym__listed_finish(struct guest *guest)
{
    int error = jitsym__symbols_finish(&guest->symbols);
    struct symbol *symbols = (struct symbol *)guest->symbols.items.data;
    for (size_t i = 0; !error && i < BUFFER_COUNT(&guest->symbols.items, struct symbol); i++) {
        if (!symbols[i].sized && symbols[i].end == UINT64_MAX &&
            symbols[i].start < UINT64_MAX - LAST_SYMBOL_SIZE)
            symbols[i].end = symbols[i].start + LAST_SYMBOL_SIZE;
        jitsym__ranges_add(&guest->code, symbols[i].start, symbols[i].end);
    }
    guest->is_list = true;
    return error ? error : jitsym__ranges_finish(&guest->code);
}

int jitsym__read_listed_guest(struct guest *guest, const struct jitsym_symbol *symbols,
                              size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (__builtin_add_overflow(size, strlen(symbols[i].name) + 1, &size) || size > SIZE_MAX / 2)
            return -ENOMEM;
    }
    char *name = jitsym__listed_storage(guest, size);
    if (!name)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++) {
        jitsym__listed_add(guest, symbols[i].address, symbols[i].size, name, 0);
        name = stpcpy(name, symbols[i].name) + 1;
    }
    return jitsym__listed_finish(guest);
}
