#include "elf/die.h"

/* Returns 0 without memory, and then leaves the table as it was. */
static uint32_t add_abbreviation(struct abbreviations *table, const struct die *die)
{
    table->bytes.failed = false;
    if (!vector_reserve(&table->known, 1) ||
        !buffer_reserve(&table->bytes, LEB128_MAX_SIZE + die->shape_size + 2))
        return 0;
    put_uleb(&table->bytes, table->known.count + 1);
    vector_push(&table->known,
                (struct abbreviation){die->hash, table->bytes.size, die->shape_size});
    put_bytes(&table->bytes, die->shape, die->shape_size);
    put_u16(&table->bytes, 0);
    return table->known.count;
}

static uint32_t code_of(struct abbreviations *table, const struct die *die)
{
    for (size_t i = 0; i < table->known.count; i++) {
        const struct abbreviation *known = &table->known.items[i];
        if (known->hash == die->hash && known->size == die->shape_size &&
            memcmp(table->bytes.data + known->offset, die->shape, known->size) == 0)
            return i + 1;
    }
    return add_abbreviation(table, die);
}

uint32_t jitsym__die_end(struct die *die, struct abbreviations *table)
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
    return code;
}
