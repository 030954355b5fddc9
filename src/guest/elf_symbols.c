#include "guest/elf_symbols.h"

#include "core/bounds.h"

/* Mapping symbols ($x, $d) and the assembler's local labels name no function. */
static bool is_label(const char *name, int type)
{
    return !*name || (type == STT_NOTYPE && (name[0] == '$' || strncmp(name, ".L", 2) == 0));
}

static uint8_t rank_of(const GElf_Sym *symbol)
{
    int binding = GELF_ST_BIND(symbol->st_info);
    int by_binding = binding == STB_GLOBAL ? 2 : binding == STB_WEAK;
    return by_binding + (GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE ? 0 : 3);
}

static void add_symbol(const struct elf_file *file, const GElf_Sym *symbol, size_t section_index,
                       const char *name, struct symbols *symbols)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) || is_label(name, type) ||
        strnlen(name, LIMIT_NAME_LENGTH + 1) > LIMIT_NAME_LENGTH)
        return;
    GElf_Shdr section;
    if (!gelf_getshdr(elf_getscn(file->elf, section_index), &section) ||
        !(section.sh_flags & SHF_EXECINSTR))
        return;

    uint64_t start = symbol->st_value;
    if (start - section.sh_addr >= section.sh_size)
        return;
    bool sized = symbol->st_size && symbol->st_size <= UINT64_MAX - start;
    uint64_t end = sized ? start + symbol->st_size : section.sh_addr + section.sh_size;
    jitsym__symbols_add(symbols, (struct symbol){.start = start,
                                                 .end = end,
                                                 .name.symbol = name,
                                                 .rank = rank_of(symbol),
                                                 .sized = sized});
}

bool jitsym__read_elf_symbols(const struct elf_file *file, struct symbols *symbols)
{
    GElf_Shdr header;
    Elf_Scn *indexes = jitsym__elf_section_of_type(file->elf, SHT_SYMTAB_SHNDX, &header);
    Elf_Scn *table = jitsym__elf_section_of_type(file->elf, SHT_SYMTAB, &header);
    if (!table)
        table = jitsym__elf_section_of_type(file->elf, SHT_DYNSYM, &header);
    if (!table)
        return true;
    Elf_Data *data = elf_getdata(table, NULL);
    if (!data)
        return false;
    Elf_Data *large_indexes = elf_getdata(indexes, NULL);

    GElf_Sym symbol;
    Elf32_Word large_index;
    for (int i = 1; gelf_getsymshndx(data, large_indexes, i, &symbol, &large_index); i++) {
        const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
        if (!name)
            return false;
        if (symbol.st_shndx == SHN_XINDEX)
            add_symbol(file, &symbol, large_index, name, symbols);
        else if (symbol.st_shndx < SHN_LORESERVE)
            add_symbol(file, &symbol, symbol.st_shndx, name, symbols);
    }
    return true;
}
