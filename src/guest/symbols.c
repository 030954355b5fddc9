#include "guest/symbols.h"

#include "core/sorted.h"

#include <dlfcn.h>
#include <errno.h>

void jitsym__symbols_add(struct symbols *symbols, struct symbol symbol)
{
    symbol.order = BUFFER_COUNT(&symbols->items, struct symbol);
    put_bytes(&symbols->items, &symbol, sizeof symbol);
}

/* Of aliases the one that people write comes first: malloc before __libc_malloc. */
static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    int order = compare_u64(a->start, b->start);
    if (!order)
        order = !*a->name.symbol - !*b->name.symbol;
    if (!order)
        order = b->sized - a->sized;
    if (!order)
        order = compare_u64(strspn(a->name.symbol, "_"), strspn(b->name.symbol, "_"));
    if (!order)
        order = b->rank - a->rank;
    return order ? order : compare_u64(a->order, b->order);
}

static struct symbol *innermost(struct symbol *symbol, uint64_t address)
{
    while (symbol && symbol->end <= address)
        symbol = symbol->enclosing ? symbol - symbol->enclosing : NULL;
    return symbol;
}

/* Drops aliases and the labels inside functions, and ends the symbols that have no size. */
static size_t keep_functions(struct symbol *items, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct symbol *symbol = &items[i];
        struct symbol *previous = kept ? &items[kept - 1] : NULL;
        if (previous && previous->start == symbol->start)
            continue;
        if (previous && !previous->sized && previous->end > symbol->start)
            previous->end = symbol->start;

        struct symbol *around = innermost(previous, symbol->start);
        if ((around && !symbol->sized) || !*symbol->name.symbol)
            continue;
        symbol->enclosing = around ? &items[kept] - around : 0;
        memmove(&items[kept++], symbol, sizeof *symbol);
    }
    return kept;
}

int jitsym__symbols_finish(struct symbols *symbols)
{
    if (symbols->items.failed)
        return -ENOMEM;
    sort_items(&symbols->items, sizeof(struct symbol), compare_symbols);
    struct symbol *items = (struct symbol *)symbols->items.data;
    size_t count = keep_functions(items, BUFFER_COUNT(&symbols->items, struct symbol));
    symbols->items.size = count * sizeof *items;

    for (size_t i = 0; i < count; i++) {
        if (is_mangled(items[i].name.symbol))
            symbols->has_cxx = true;
        else
            items[i].shadows_host = dlsym(RTLD_DEFAULT, items[i].name.symbol) != NULL;
    }
    dlerror(); /* our misses are not the caller's */
    return 0;
}

struct symbol *jitsym__symbols_find(const struct symbols *symbols, uint64_t address)
{
    return innermost(last_at_or_below(&symbols->items, sizeof(struct symbol), address), address);
}

void jitsym__symbols_free(struct symbols *symbols)
{
    for (size_t i = 0; i < BUFFER_COUNT(&symbols->items, struct symbol); i++)
        jitsym__name_free(&((struct symbol *)symbols->items.data)[i].name);
    buffer_free(&symbols->items);
}
