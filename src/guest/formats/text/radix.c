#include "guest/formats/text/radix.h"

uint64_t jitsym__radix_reread(uint64_t hex, unsigned radix)
{
    uint64_t value = 0;
    for (uint64_t place = 1; hex; hex >>= 4, place *= radix) {
        if ((hex & 15) >= radix)
            return UINT64_MAX;
        value += (hex & 15) * place;
    }
    return value;
}

unsigned jitsym__radix_roughness(uint64_t address)
{
    unsigned count = 0;
    for (; address; address >>= 4)
        count += (address & 15) != 0;
    return count;
}

void jitsym__radix_note(struct radix_signs *signs, const char *text, const struct symbol_line *line)
{
    uint64_t decimal = jitsym__radix_reread(line->address, 10);
    uint64_t octal = jitsym__radix_reread(line->address, 8);
    /* An untyped list may have hex sizes beside decimal addresses, but nm has one radix for both.
     */
    signs->is_surely_hex |= (text[1] | ' ') == 'x' || decimal == UINT64_MAX ||
                            (line->type && jitsym__radix_reread(line->size, 10) == UINT64_MAX);
    signs->is_surely_not_octal |= octal == UINT64_MAX || !line->type;
    if (decimal == line->address) /* a single digit */
        return;
    signs->is_of_nm |= line->type != 0;
    signs->count++;
    signs->set_bits |= line->address;
    signs->as_hex += jitsym__radix_roughness(line->address);
    signs->as_decimal += jitsym__radix_roughness(decimal);
    signs->as_octal += jitsym__radix_roughness(octal);
}

/*
 * By how many digits hex must be the rounder reading. Alignment is evidence too, and nm, which
 * really writes decimal lists, gets less benefit of the doubt than people who type 1000 and 2000.
 */
static uint64_t convincing_margin(const struct radix_signs *signs)
{
    if (signs->set_bits % 16 == 0)
        return signs->is_of_nm ? signs->count : 1;
    return signs->set_bits % 4 == 0 && !signs->is_of_nm ? (signs->count + 1) / 2 : 2 * signs->count;
}

void jitsym__radix_warn_if_doubtful(const struct radix_signs *signs, const struct text_file *file)
{
    bool may_be_decimal =
        signs->count && signs->as_decimal < signs->as_hex + convincing_margin(signs);
    /* Octal is rare, and keeps most zeros, so only unaligned addresses need a margin against it. */
    uint64_t octal_margin = signs->set_bits % 4 ? signs->count : 0;
    bool may_be_octal =
        !signs->is_surely_not_octal && signs->as_octal < signs->as_hex + octal_margin;
    if (!signs->is_surely_hex && (may_be_decimal || may_be_octal))
        jitsym__log(file->log, JITSYM_LOG_WARNING,
                    "%s: the addresses are read as hex, but have no letter and may be decimal or "
                    "octal, as from `nm -t d`; if they are hex, write 0x before one",
                    file->module->path);
}
