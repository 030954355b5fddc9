#include "guest/elf_symbols.h"

#include "core/bounds.h"

#include <endian.h>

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

struct reader {
    const struct elf_file *program, *table_file;
    struct symbols *symbols;
    /* On big-endian ppc64 a function's symbol is that of its descriptor, here. */
    Elf_Data *descriptors;
    uint64_t descriptors_address;
};

static bool follow_descriptor(const struct reader *reader, uint64_t *address, GElf_Shdr *section)
{
    uint64_t offset = *address - reader->descriptors_address;
    uint64_t entry;
    if (!reader->descriptors || offset >= reader->descriptors->d_size ||
        reader->descriptors->d_size - offset < sizeof entry)
        return false;
    memcpy(&entry, (const char *)reader->descriptors->d_buf + offset, sizeof entry);
    *address = be64toh(entry);
    for (Elf_Scn *each = NULL; (each = elf_nextscn(reader->program->elf, each));) {
        if (gelf_getshdr(each, section) && section->sh_flags & SHF_EXECINSTR &&
            *address - section->sh_addr < section->sh_size)
            return true;
    }
    return false;
}

static void add_symbol(const struct reader *reader, const GElf_Sym *symbol, size_t section_index,
                       const char *name)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) || is_label(name, type) ||
        strnlen(name, LIMIT_NAME_LENGTH + 1) > LIMIT_NAME_LENGTH)
        return;
    uint64_t start = symbol->st_value;
    GElf_Half machine = reader->program->header.e_machine;
    if (machine == EM_ARM || machine == EM_MIPS)
        start &= ~UINT64_C(1); /* marks Thumb and microMIPS code */

    GElf_Shdr section;
    if (!gelf_getshdr(elf_getscn(reader->table_file->elf, section_index), &section) ||
        (!(section.sh_flags & SHF_EXECINSTR) && !follow_descriptor(reader, &start, &section)) ||
        start - section.sh_addr >= section.sh_size)
        return;
    bool sized = symbol->st_size && symbol->st_size <= UINT64_MAX - start;
    uint64_t end = sized ? start + symbol->st_size : section.sh_addr + section.sh_size;
    jitsym__symbols_add(reader->symbols, (struct symbol){.start = start,
                                                         .end = end,
                                                         .name.symbol = name,
                                                         .rank = rank_of(symbol),
                                                         .sized = sized});
}

bool jitsym__read_elf_symbols(const struct elf_file *program, const struct elf_file *table_file,
                              struct symbols *symbols)
{
    struct reader reader = {program, table_file, symbols, NULL, 0};
    GElf_Shdr header;
    Elf_Scn *descriptors = jitsym__elf_section_named(program->elf, ".opd", &header);
    if (descriptors && program->header.e_machine == EM_PPC64) {
        reader.descriptors = elf_getdata(descriptors, NULL);
        reader.descriptors_address = header.sh_addr;
    }

    Elf_Scn *indexes = jitsym__elf_section_of_type(table_file->elf, SHT_SYMTAB_SHNDX, &header);
    Elf_Scn *table = jitsym__elf_section_of_type(table_file->elf, SHT_SYMTAB, &header);
    if (!table)
        table = jitsym__elf_section_of_type(table_file->elf, SHT_DYNSYM, &header);
    if (!table)
        return true;
    Elf_Data *data = elf_getdata(table, NULL);
    if (!data)
        return false;
    Elf_Data *large_indexes = elf_getdata(indexes, NULL);

    GElf_Sym symbol;
    Elf32_Word large_index;
    for (int i = 1; gelf_getsymshndx(data, large_indexes, i, &symbol, &large_index); i++) {
        const char *name = elf_strptr(table_file->elf, header.sh_link, symbol.st_name);
        if (!name)
            return false;
        if (symbol.st_shndx == SHN_XINDEX)
            add_symbol(&reader, &symbol, large_index, name);
        else if (symbol.st_shndx < SHN_LORESERVE)
            add_symbol(&reader, &symbol, symbol.st_shndx, name);
    }
    return true;
}
