#include "guest/formats/elf/elf_readers.h"

#include "guest/formats/elf/elf_overlays.h"
#include "guest/formats/list_addresses.h"
#include "util/bounds.h"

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
    const struct elf_file *program;
    struct module *module;
    const struct ranges *shared;
    size_t function_count;
    /* On big-endian ppc64 a function's symbol is that of its descriptor, here. */
    Elf_Data *descriptors;
    uint64_t descriptors_address;
    bool is_corrupt;
};

static bool follow_descriptor(const struct reader *reader, uint64_t *address, GElf_Shdr *section)
{
    uint64_t offset = *address - reader->descriptors_address;
    uint64_t entry_point;
    if (!reader->descriptors || offset >= reader->descriptors->d_size ||
        reader->descriptors->d_size - offset < sizeof entry_point)
        return false;
    memcpy(&entry_point, (const char *)reader->descriptors->d_buf + offset, sizeof entry_point);
    *address = be64toh(entry_point);
    for (Elf_Scn *each = NULL; (each = elf_nextscn(reader->program->elf, each));) {
        if (gelf_getshdr(each, section) && section->sh_flags & SHF_EXECINSTR &&
            *address - section->sh_addr < section->sh_size)
            return true;
    }
    return false;
}

/* One without a size names only its own address. Nothing says whose turn it is in shared data. */
static void add_data(const struct reader *reader, struct module *owner, const GElf_Sym *symbol,
                     const GElf_Shdr *section, const char *name)
{
    uint64_t start = symbol->st_value;
    uint64_t size = symbol->st_size ? symbol->st_size : 1;
    if (section->sh_flags & SHF_ALLOC && !(section->sh_flags & SHF_TLS) &&
        start - section->sh_addr < section->sh_size && size <= UINT64_MAX - start &&
        (owner->section || !jitsym__ranges_overlap(reader->shared, start, size)))
        vector_push(&owner->data, (struct data_symbol){start, start + size, name});
}

static uint8_t local_entry_of(const struct reader *reader, const GElf_Sym *symbol)
{
    return reader->program->header.e_machine == EM_PPC64
               ? PPC64_LOCAL_ENTRY_OFFSET(symbol->st_other)
               : 0;
}

/* `section` is the one that the symbol claims to be in. */
static void add_symbol(struct reader *reader, struct module *owner, const GElf_Sym *symbol,
                       GElf_Shdr section, const char *name)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    if (is_label(name, type) || strnlen(name, LIMIT_NAME_LENGTH + 1) > LIMIT_NAME_LENGTH)
        return;
    if (type == STT_OBJECT || (type == STT_NOTYPE && !(section.sh_flags & SHF_EXECINSTR)))
        add_data(reader, owner, symbol, &section, name);
    if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
        return;
    uint64_t start = symbol->st_value;
    if (machine_has_mode_bit(reader->program->header.e_machine))
        start &= ~UINT64_C(1);

    if ((!(section.sh_flags & SHF_EXECINSTR) && !follow_descriptor(reader, &start, &section)) ||
        start - section.sh_addr >= section.sh_size)
        return;
    bool sized = symbol->st_size && symbol->st_size <= UINT64_MAX - start;
    uint64_t end = sized ? start + symbol->st_size : section.sh_addr + section.sh_size;
    reader->function_count++;
    jitsym__symbols_add(&owner->symbols,
                        (struct symbol){.start = start,
                                        .end = end,
                                        .name.symbol = name,
                                        .rank = rank_of(symbol),
                                        .sized = sized,
                                        .local_entry = local_entry_of(reader, symbol)});
}

static void read_table(struct reader *reader, Elf *elf, GElf_Word type)
{
    GElf_Shdr header;
    Elf_Scn *indexes = jitsym__elf_file_section_of_type(elf, SHT_SYMTAB_SHNDX, &header);
    Elf_Scn *table = jitsym__elf_file_section_of_type(elf, type, &header);
    if (!table)
        return;
    Elf_Data *data = elf_getdata(table, NULL);
    Elf_Data *large_indexes = type == SHT_SYMTAB ? elf_getdata(indexes, NULL) : NULL;
    reader->is_corrupt |= !data;

    GElf_Sym symbol;
    Elf32_Word large_index;
    for (int i = 1; gelf_getsymshndx(data, large_indexes, i, &symbol, &large_index); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        bool is_large = symbol.st_shndx == SHN_XINDEX;
        size_t index = is_large ? large_index : symbol.st_shndx;
        GElf_Shdr section;
        reader->is_corrupt |= !name;
        if (name && (is_large || symbol.st_shndx < SHN_LORESERVE) &&
            gelf_getshdr(elf_getscn(elf, index), &section))
            add_symbol(reader, jitsym__elf_overlays_owner(reader->module, index), &symbol, section,
                       name);
    }
}

/* A range of code stands for the section that a symbol is in. */
static void read_without_sections(struct reader *reader)
{
    Elf_Data *table;
    Elf_Data *names;
    if (!jitsym__elf_dynamic_symbols(reader->program->elf, &table, &names))
        return;
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(table, i, &symbol); i++) {
        size_t room = symbol.st_name < names->d_size ? names->d_size - symbol.st_name : 0;
        const char *name = room ? (const char *)names->d_buf + symbol.st_name : NULL;
        const struct range *code = jitsym__ranges_find(&reader->module->code, symbol.st_value);
        if (!name || !memchr(name, '\0', room))
            reader->is_corrupt = true;
        else if (code && symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE)
            add_symbol(reader, reader->module, &symbol,
                       (GElf_Shdr){.sh_flags = SHF_EXECINSTR,
                                   .sh_addr = code->start,
                                   .sh_size = code->end - code->start},
                       name);
    }
}

bool jitsym__elf_symbols_read(const struct elf_file *program, const struct elf_file *debug,
                              const struct elf_file *mini, const struct ranges *shared,
                              struct module *module)
{
    struct reader reader = {.program = program, .module = module, .shared = shared};
    GElf_Shdr header;
    Elf_Scn *descriptors = jitsym__elf_file_section_named(program->elf, ".opd", &header);
    if (descriptors && program->header.e_machine == EM_PPC64) {
        reader.descriptors = elf_getdata(descriptors, NULL);
        reader.descriptors_address = header.sh_addr;
    }
    read_table(&reader, debug->elf, SHT_SYMTAB);
    if (!reader.function_count)
        read_table(&reader, program->elf, SHT_SYMTAB);
    if (!reader.function_count) {
        read_table(&reader, program->elf, SHT_DYNSYM);
        read_table(&reader, mini->elf, SHT_SYMTAB);
    }
    if (!reader.function_count && !elf_nextscn(program->elf, NULL))
        read_without_sections(&reader);
    return !reader.is_corrupt;
}
