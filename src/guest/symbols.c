#include "guest/symbols.h"

#include <dlfcn.h>
#include <errno.h>

void jitsym__symbols_add(struct symbols *symbols, struct symbol symbol)
{
    symbol.order = symbols->count;
    vector_push(symbols, symbol);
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
        order = a->is_mark - b->is_mark;
    if (!order)
        order = compare_u64(strspn(a->name.symbol, "_"), strspn(b->name.symbol, "_"));
    if (!order)
        order = b->rank - a->rank;
    return order ? order : compare_u64(a->order, b->order);
}

static struct symbol *innermost_symbol(struct symbol *symbol, uint64_t address)
{
    while (symbol && symbol->end <= address)
        symbol = symbol->enclosing ? symbol - symbol->enclosing : NULL;
    return symbol;
}

/* Sets aliases aside, drops the labels inside functions, and ends the symbols without a size. */
static void keep_functions(struct symbols *symbols)
{
    struct symbol *items = symbols->items;
    size_t kept = 0;
    for (size_t i = 0; i < symbols->count; i++) {
        struct symbol *symbol = &items[i];
        struct symbol *previous = kept ? &items[kept - 1] : NULL;
        if (previous && previous->start == symbol->start) {
            if (*symbol->name.symbol)
                vector_push(&symbols->aliases, (struct alias){symbol->start, symbol->name.symbol});
            continue;
        }
        if (previous && !previous->sized && previous->end > symbol->start)
            previous->end = symbol->start;

        struct symbol *around = innermost_symbol(previous, symbol->start);
        if ((around && !symbol->sized) || !*symbol->name.symbol)
            continue;
        symbol->enclosing = around ? &items[kept] - around : 0;
        memmove(&items[kept++], symbol, sizeof *symbol);
    }
    symbols->count = kept;
}

void jitsym__symbols_sort(struct symbols *symbols)
{
    if (symbols->sorted_count == symbols->count)
        return;
    vector_sort(symbols, compare_symbols);
    keep_functions(symbols);
    symbols->sorted_count = symbols->count;
}

int jitsym__symbols_finish(struct symbols *symbols)
{
    jitsym__symbols_sort(symbols);
    if (symbols->failed || symbols->aliases.failed)
        return -ENOMEM;

    FOR_EACH (symbol, symbols) {
        if (is_mangled(symbol->name.symbol))
            symbols->has_cxx = true;
        else
            symbol->shadows_host = dlsym(RTLD_DEFAULT, symbol->name.symbol) != NULL;
    }
    dlerror(); /* our misses are not the caller's */
    return 0;
}

struct symbol *jitsym__symbols_find(const struct symbols *symbols, uint64_t address)
{
    return innermost_symbol(vector_last_at_or_below(symbols, address), address);
}

void jitsym__symbols_free(struct symbols *symbols)
{
    FOR_EACH (symbol, symbols)
        jitsym__name_free(&symbol->name);
    vector_free(&symbols->aliases);
    vector_free(symbols);
}
