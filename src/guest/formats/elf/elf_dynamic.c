#include "guest/formats/elf/elf_readers.h"

/* The 32-bit words at the start of each kind of hash table. */
enum {
    HASH_SYMBOL_COUNT = 1,
    GNU_HASH_BUCKET_COUNT = 0,
    GNU_HASH_FIRST_SYMBOL = 1,
    GNU_HASH_FILTER_SIZE = 2,
    GNU_HASH_HEAD_SIZE = 4
};

/* 0 if the tag is missing. */
static uint64_t value_of(Elf_Data *dynamic, int64_t tag)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(dynamic, i, &entry) && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag == tag)
            return entry.d_un.d_val;
    }
    return 0;
}

/* 0 past the end. */
static uint32_t word_at(const Elf_Data *words, uint64_t index)
{
    return words && index < words->d_size / sizeof(uint32_t)
               ? ((const uint32_t *)words->d_buf)[index]
               : 0;
}

/* The table ends with the chain of the highest bucket, whose last word has its lowest bit set. */
static uint64_t count_by_gnu_hash(Elf *elf, const Elf_Data *table)
{
    uint64_t size = table->d_size / sizeof(uint32_t);
    uint64_t buckets = GNU_HASH_HEAD_SIZE + (uint64_t)word_at(table, GNU_HASH_FILTER_SIZE) *
                                                (gelf_getclass(elf) == ELFCLASS64 ? 2 : 1);
    uint64_t chains = buckets + word_at(table, GNU_HASH_BUCKET_COUNT);
    uint64_t first = word_at(table, GNU_HASH_FIRST_SYMBOL);
    uint64_t last = 0;
    for (uint64_t i = buckets; i < chains && i < size; i++)
        last = word_at(table, i) > last ? word_at(table, i) : last;
    if (last < first)
        return first;
    while (chains + last - first < size && !(word_at(table, chains + last - first) & 1))
        last++;
    return last + 1;
}

/* Only a hash table tells how many symbols there are. */
static uint64_t count_symbols(Elf *elf, Elf_Data *dynamic)
{
    const Elf_Data *gnu =
        jitsym__elf_file_data_at(elf, value_of(dynamic, DT_GNU_HASH), UINT64_MAX, ELF_T_WORD);
    if (gnu)
        return count_by_gnu_hash(elf, gnu);
    return word_at(
        jitsym__elf_file_data_at(elf, value_of(dynamic, DT_HASH), 2 * sizeof(uint32_t), ELF_T_WORD),
        HASH_SYMBOL_COUNT);
}

bool jitsym__elf_dynamic_symbols(Elf *elf, Elf_Data **symbols, Elf_Data **names)
{
    Elf_Data *dynamic = NULL;
    GElf_Phdr segment;
    for (int i = 0; !dynamic && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_DYNAMIC)
            dynamic = jitsym__elf_file_data_at(elf, segment.p_vaddr, segment.p_filesz, ELF_T_DYN);
    }
    if (!dynamic)
        return false;
    uint64_t size = count_symbols(elf, dynamic) * gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT);
    *symbols = jitsym__elf_file_data_at(elf, value_of(dynamic, DT_SYMTAB), size, ELF_T_SYM);
    *names = jitsym__elf_file_data_at(elf, value_of(dynamic, DT_STRTAB),
                                      value_of(dynamic, DT_STRSZ), ELF_T_BYTE);
    return *symbols && *names;
}
