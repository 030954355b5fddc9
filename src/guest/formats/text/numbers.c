#include "guest/formats/text/numbers.h"

#include "guest/formats/text/radix.h"

enum {
    SHORTEST_NM_ADDRESS = 8,
    /* Hex numbers look this decimal or octal by chance in about one list of a few thousand. */
    CONVINCING_BITS = 12,
    SMALL_FUNCTION = 0x40, /* no firmware begins below this address, unless it does so at 0 */
    LARGE_FUNCTION = 1 << 20,
    SPANNED_ROWS = 16
};

static uint64_t read_as_decimal(uint64_t hex)
{
    return jitsym__radix_reread(hex, 10);
}

void jitsym__numbers_note(struct number_signs *signs, const char *text,
                          const struct symbol_line *line)
{
    uint64_t address = line->address;
    /* nm pads its numbers, and writes no 0x. */
    if (word_length(text) < SHORTEST_NM_ADDRESS || (text[1] | ' ') == 'x')
        signs->is_surely_hex = signs->has_sizes = true;
    signs->is_surely_hex |=
        read_as_decimal(address) == UINT64_MAX || read_as_decimal(line->size) == UINT64_MAX;
    if (address && !signs->is_surely_hex)
        signs->rounder_as_decimal +=
            __builtin_ctzll(read_as_decimal(address)) - __builtin_ctzll(address);
    for (size_t place = 0; place < COUNT_OF(signs->digits_seen); place++)
        signs->digits_seen[place] |= 1 << (address >> 4 * place & 15);

    signs->has_sizes |= line->size || !address;
    signs->rises |= signs->count && address > signs->previous;
    signs->falls |= signs->count && address < signs->previous;
    signs->is_irregular |= address % 4 || (signs->count && address == signs->previous);
    bool is_function = strchr("TtWw", line->type);
    if (is_function && (!signs->lowest_code || address < signs->lowest_code))
        signs->lowest_code = address;
    signs->function_count += is_function;
    signs->previous = address;
    signs->count++;
}

/* Each further digit that is no letter is about a bit of evidence, and so is better alignment. */
static bool has_other_radix(const struct number_signs *signs)
{
    int further_digits = 0;
    bool has_eight_or_nine = false;
    for (size_t place = 0; place < COUNT_OF(signs->digits_seen); place++) {
        further_digits += __builtin_popcount(signs->digits_seen[place]) - 1;
        has_eight_or_nine |= signs->digits_seen[place] >> 8;
    }
    return signs->count && !signs->is_surely_hex &&
           further_digits + (has_eight_or_nine ? signs->rounder_as_decimal : 0) >= CONVINCING_BITS;
}

static bool is_all_zero(const struct number_signs *signs)
{
    return signs->function_count > 1 && !signs->previous && !signs->rises && !signs->falls;
}

static bool is_sorted_by_size(const struct number_signs *signs)
{
    return !signs->has_sizes && signs->rises != signs->falls && signs->is_irregular &&
           signs->lowest_code && signs->lowest_code < SMALL_FUNCTION;
}

/* Functions may nest, but hardly any begins in another and ends outside it. */
static bool has_false_sizes(const struct symbols *symbols)
{
    size_t sized = 0;
    size_t suspects = 0;
    FOR_EACH (symbol, symbols) {
        const struct symbol *next = symbol == &vector_last(symbols) ? NULL : symbol + 1;
        uint64_t size = symbol->end - symbol->start;
        bool looks_like_end =
            symbol->start >= LARGE_FUNCTION && size - symbol->start < LARGE_FUNCTION;
        bool overlaps =
            next && next->start < symbol->end &&
            (next->end > symbol->end || read_as_decimal(size) == next->start - symbol->start);
        sized += symbol->sized;
        suspects += symbol->sized && (looks_like_end || overlaps);
    }
    return 4 * suspects > sized;
}

/* With a row's number for its address and the address for its size, it spans many of the next. */
static bool has_numbered_rows(const struct symbols *symbols)
{
    size_t suspects = 0;
    for (size_t i = 1; i < symbols->count; i++) {
        const struct symbol *symbol = &symbols->items[i - 1];
        const struct symbol *next = symbol + 1;
        suspects += symbol->sized && next->end != symbol->end &&
                    (symbol->end - symbol->start) / SPANNED_ROWS > next->start - symbol->start;
    }
    return 2 * suspects > symbols->count;
}

bool jitsym__numbers_could_be_decimal_size(const char *text)
{
    const char *size = next_word(text);
    size_t digits = strspn(size, "0123456789");
    return digits && is_blank(size[digits]) && (*size != '0' || digits == 1);
}

int jitsym__numbers_check_radix_of_sizes(const struct text_file *file)
{
    struct symbols *symbols = &file->module->symbols;
    vector_sort(symbols, compare_addresses);
    int64_t votes_for_decimal = 0;
    for (size_t i = 1; i < symbols->count; i++) {
        const struct symbol *symbol = &symbols->items[i - 1];
        const struct symbol *next = symbol + 1;
        uint64_t size = symbol->end - symbol->start;
        uint64_t room = next->start - symbol->start;
        if (!symbol->sized || read_as_decimal(size) == size)
            continue;
        /* A next one without a size has no end yet, so it counts as reaching out of this one. */
        votes_for_decimal +=
            size > room && read_as_decimal(size) <= room && next->end > symbol->end;
        votes_for_decimal -= size == room;
    }
    if (votes_for_decimal <= 0)
        return 0;
    return jitsym__text_file_refuse(
        file, NULL,
        "ambiguous: the column of sizes seems to be decimal, as from readelf, since in hex the "
        "functions overlap; if it is hex, write 0x before a size");
}

int jitsym__numbers_check(const struct number_signs *signs, const struct text_file *file)
{
    const struct symbols *symbols = &file->module->symbols;
    const char *cause = NULL;
    if (is_all_zero(signs))
        cause = "every address is 0; read /proc/kallsyms as root, or list a linked program";
    else if (is_sorted_by_size(signs))
        cause =
            "ambiguous: the first column seems to be sizes, as from `nm --size-sort` without -S; "
            "if it is addresses, write 0x before one";
    else if (has_other_radix(signs))
        cause =
            "ambiguous: the numbers seem to be decimal or octal, as from `nm -t d`; if they are "
            "hex, write 0x before an address";
    else if (has_numbered_rows(symbols) || (!signs->count && has_false_sizes(symbols)))
        cause =
            "the functions overlap, so the first two columns are not a hex address and a hex size";
    return cause ? jitsym__text_file_refuse(file, NULL, cause) : 0;
}
