#include "elf/die.h"

/* Returns 0 without memory, and then leaves the table as it was. */
static uint32_t add_abbreviation(struct abbreviations *table, const struct die *die)
{
    table->bytes.failed = false;
    if (!vector_reserve(&table->hashes, 1) ||
        !buffer_reserve(&table->bytes, (die->part_count + 2) * LEB128_MAX_SIZE))
        return 0;
    vector_push(&table->hashes, die->hash);
    put_uleb(&table->bytes, table->hashes.count);
    for (size_t i = 0; i < die->part_count; i++) {
        put_uleb(&table->bytes, die->shape[i].name);
        put_u8(&table->bytes, die->shape[i].form);
    }
    put_u16(&table->bytes, 0);
    return table->hashes.count;
}

static uint32_t code_of(struct abbreviations *table, const struct die *die)
{
    for (size_t i = 0; i < table->hashes.count; i++) {
        if (table->hashes.items[i] == die->hash)
            return i + 1;
    }
    return add_abbreviation(table, die);
}

uint32_t jitsym__die_end_by_search(struct die *die, struct abbreviations *table)
{
    struct buffer *out = die->out;
    uint32_t code = code_of(table, die);
    unsigned char encoded[LEB128_MAX_SIZE];
    size_t size = store_uleb(encoded, code) - encoded;
    put_zeros(out, size - 1);
    out->failed |= !code;
    if (out->failed)
        return 0;
    unsigned char *at = out->data + die->code_offset;
    if (size > 1) {
        memmove(at + size, at + 1, out->size - die->code_offset - size);
        memcpy(at, encoded, size);
    }
    *at = *encoded;
    *die_slot(die, table) = size == 1 ? code : 0;
    return code;
}
