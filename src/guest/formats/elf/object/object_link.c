/* The object is of this host's kind, so its structs can be used where they lie. */
#include "guest/formats/elf/object/parts.h"

#include "util/cursor.h"
#include "util/host.h"

#include <link.h>

#if UINTPTR_MAX == UINT64_MAX
#define HOST_ELF(name) ELF64_##name
#else
#define HOST_ELF(name) ELF32_##name
#endif

typedef ElfW(Shdr) section_header;

struct linker {
    unsigned char *file;
    size_t size;
    const struct logger *log;
    /* Copies, since a JIT need not align the table, and a relocation could point into it. */
    ElfW(Ehdr) header;
    VECTOR(section_header) sections;
    const section_header *names, *symbols, *large_indexes; /* the last two may be NULL */
    uintptr_t code_address;                                /* of some section of code */
};

static bool lies_in_file(const struct linker *linker, uint64_t offset, uint64_t size)
{
    return offset <= linker->size && size <= linker->size - offset;
}

static bool has_contents(const section_header *section)
{
    return section->sh_type != SHT_NULL && section->sh_type != SHT_NOBITS;
}

static struct cursor contents_of(const struct linker *linker, const section_header *section)
{
    const unsigned char *start = linker->file + (has_contents(section) ? section->sh_offset : 0);
    return (struct cursor){.at = start,
                           .end = start + (has_contents(section) ? section->sh_size : 0)};
}

static const char *name_of_section(const struct linker *linker, const section_header *section)
{
    struct cursor names = contents_of(linker, linker->names);
    take_bytes(&names, section->sh_name);
    return take_string(&names);
}

static int read_file_header(struct linker *linker)
{
    const ElfW(Ehdr) *header = &linker->header;
    if (linker->size < sizeof *header || memcmp(linker->file, ELFMAG, SELFMAG) != 0)
        return REFUSE_OBJECT(linker->log, -ENOEXEC, "not an ELF file, or one that is cut short");
    memcpy(&linker->header, linker->file, sizeof *header);
    if (header->e_ident[EI_CLASS] != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32) ||
        header->e_ident[EI_DATA] !=
            (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB) ||
        header->e_machine != jitsym__host_machine())
        return REFUSE_OBJECT(linker->log, -ENOEXEC, "it is for another architecture");
    if (header->e_type != ET_REL && header->e_type != ET_EXEC && header->e_type != ET_DYN)
        return REFUSE_OBJECT(linker->log, -ENOEXEC, "it is neither relocatable nor linked");
    if (!header->e_shoff || header->e_shentsize != sizeof(section_header))
        return REFUSE_OBJECT(linker->log, -ENOEXEC, "it has no table of sections");
    return 0;
}

static int read_section_table(struct linker *linker)
{
    const ElfW(Ehdr) *header = &linker->header;
    /* The first entry holds the numbers that are too large for the header. */
    section_header first = {0};
    if (lies_in_file(linker, header->e_shoff, sizeof first))
        memcpy(&first, linker->file + header->e_shoff, sizeof first);
    uint64_t count = header->e_shnum ? header->e_shnum : first.sh_size;
    size_t names = header->e_shstrndx == SHN_XINDEX ? first.sh_link : header->e_shstrndx;
    if (names >= count || count > linker->size ||
        !lies_in_file(linker, header->e_shoff, count * sizeof first))
        return REFUSE_OBJECT(linker->log, -ENOEXEC, "its table of sections is cut short");
    if (!vector_splice(&linker->sections, 0, 0, linker->file + header->e_shoff, count))
        return -ENOMEM;
    linker->names = &linker->sections.items[names];
    FOR_EACH (section, &linker->sections) {
        if (has_contents(section) && !lies_in_file(linker, section->sh_offset, section->sh_size))
            return REFUSE_OBJECT(linker->log, -ENOEXEC,
                                 "a section lies past the end: the file is cut short or corrupt");
        if (section->sh_type == SHT_SYMTAB && !linker->symbols)
            linker->symbols = section;
        if (section->sh_type == SHT_SYMTAB_SHNDX)
            linker->large_indexes = section;
    }
    return 0;
}

static int settle_addresses(struct linker *linker)
{
    bool has_code = false;
    FOR_EACH (section, &linker->sections) {
        bool is_code = section->sh_flags & SHF_EXECINSTR && section->sh_size;
        has_code |= is_code;
        /* RuntimeDyld can load debug sections too, but offsets into them still count from 0. */
        if (!(section->sh_flags & SHF_ALLOC) && !is_code)
            section->sh_addr = 0;
        if (is_code && section->sh_addr)
            linker->code_address = section->sh_addr;
    }
    if (has_code && !linker->code_address)
        return REFUSE_OBJECT(linker->log, -EINVAL,
                             "no section of code has an address; fill in their sh_addr");
    return 0;
}

/* Reads a symbol, and returns its section. NULL if it has none, or if there is no such symbol. */
static const section_header *read_symbol(const struct linker *linker, size_t index,
                                         ElfW(Sym) * symbol)
{
    struct cursor table = contents_of(linker, linker->symbols);
    take_array(&table, index, sizeof *symbol);
    take_into(&table, symbol, sizeof *symbol);
    size_t section = symbol->st_shndx < SHN_LORESERVE ? symbol->st_shndx : SHN_UNDEF;
    if (symbol->st_shndx == SHN_XINDEX && linker->large_indexes) {
        struct cursor indexes = contents_of(linker, linker->large_indexes);
        take_array(&indexes, index, sizeof(uint32_t));
        section = take_u32(&indexes);
    }
    return section && section < linker->sections.count ? &linker->sections.items[section] : NULL;
}

static size_t symbol_count_of(const struct linker *linker)
{
    return linker->symbols ? linker->symbols->sh_size / sizeof(ElfW(Sym)) : 0;
}

/* Whether the value is an address in the section, and cannot be an offset into it. */
static bool is_address_in(const section_header *section, uintptr_t value)
{
    return value > section->sh_size && value - section->sh_addr <= section->sh_size;
}

static void link_symbols(const struct linker *linker)
{
    for (size_t i = 0; i < symbol_count_of(linker); i++) {
        ElfW(Sym) symbol;
        const section_header *section = read_symbol(linker, i, &symbol);
        if (!section || is_address_in(section, symbol.st_value))
            continue;
        symbol.st_value += section->sh_addr;
        memcpy(linker->file + linker->symbols->sh_offset + i * sizeof symbol, &symbol,
               sizeof symbol);
    }
}

/* Where a number keeps its lowest bytes. */
static unsigned char *low_bytes_of(uint64_t *number, size_t size)
{
    return (unsigned char *)number +
           (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 0 : sizeof *number - size);
}

static int apply_relocation(const struct linker *linker, const section_header *target,
                            const ElfW(Rela) * relocation, bool has_addend)
{
    size_t index = HOST_ELF(R_SYM)(relocation->r_info);
    uint32_t number = HOST_ELF(R_TYPE)(relocation->r_info);
    const struct relocation_type *type =
        jitsym__relocation_types_find(linker->header.e_machine, number);
    size_t size = type ? (type->bits + 7) / 8 : 0;
    if (index >= symbol_count_of(linker) || relocation->r_offset > target->sh_size ||
        size > target->sh_size - relocation->r_offset)
        return REFUSE_OBJECT(linker->log, -ENOEXEC,
                             "a relocation's symbol or place does not exist");
    ElfW(Sym) symbol;
    const section_header *section = read_symbol(linker, index, &symbol);
    /* Only the JIT knows where an undefined symbol is. Type 0 does nothing on any host. */
    if (!number || (index && !section && symbol.st_shndx != SHN_ABS))
        return 0;
    if (!type)
        return REFUSE_OBJECT(linker->log, -ENOTSUP,
                             "its debug info has a relocation of the unknown type %u", number);

    unsigned char *field = linker->file + target->sh_offset + relocation->r_offset;
    uint64_t old = 0;
    memcpy(low_bytes_of(&old, size), field, size);
    uint64_t origin =
        type->effect == RELOCATION_SETS_DISTANCE ? target->sh_addr + relocation->r_offset : 0;
    /* An addend that lies in the field must not be added to again, if the JIT has done that. */
    if (type->effect == RELOCATION_IGNORED ||
        (!has_addend && section && is_address_in(section, old + origin)))
        return 0;
    uint64_t value = symbol.st_value + (has_addend ? (uint64_t)relocation->r_addend : old) - origin;
    uint64_t mask = UINT64_MAX >> (64 - type->bits);
    value = (old & ~mask) | ((type->effect == RELOCATION_SUBTRACTS ? old - value : value) & mask);
    memcpy(field, low_bytes_of(&value, size), size);
    /*
     * An FDE of code that is not loaded would wrap round, and could then cover other code. So its
     * size, which is the next field, becomes 0.
     */
    if (origin && section && section->sh_flags & SHF_EXECINSTR && !section->sh_addr &&
        2 * size <= target->sh_size - relocation->r_offset)
        memset(field + size, 0, size);
    return 0;
}

/*
 * .eh_frame gives each function as a distance from itself, mostly in 32 bits. If that cannot reach,
 * the section is said to be at the code, though not loaded.
 */
static void bring_near_code(const struct linker *linker, section_header *frames)
{
    const uintptr_t reach = 1 << 30;
    if (frames->sh_addr - linker->code_address + reach < 2 * reach)
        return;
    frames->sh_addr = linker->code_address;
    frames->sh_flags &= ~(uintptr_t)SHF_ALLOC;
}

/* The relocations of code and data are the JIT's to apply, in their own memory. */
static int apply_relocations(const struct linker *linker, const section_header *table)
{
    if (table->sh_info >= linker->sections.count)
        return REFUSE_OBJECT(linker->log, -ENOEXEC, "it has relocations for no section");
    section_header *target = &linker->sections.items[table->sh_info];
    const char *name = name_of_section(linker, target);
    bool is_frames = strcmp(name, ".eh_frame") == 0;
    bool is_zdebug = strncmp(name, ".zdebug_", strlen(".zdebug_")) == 0;
    if (!has_contents(target) ||
        !(is_frames || is_zdebug || strncmp(name, ".debug_", strlen(".debug_")) == 0))
        return 0;
    if (target->sh_flags & SHF_COMPRESSED || is_zdebug)
        return REFUSE_OBJECT(linker->log, -ENOTSUP,
                             "it is relocatable, and its debug sections are compressed");
    bool has_addends = table->sh_type == SHT_RELA;
    if (is_frames && has_addends)
        bring_near_code(linker, target);
    int error = 0;
    for (struct cursor rest = contents_of(linker, table); !error && bytes_left(&rest);) {
        ElfW(Rela) relocation = {0};
        take_into(&rest, &relocation, has_addends ? sizeof relocation : sizeof(ElfW(Rel)));
        error = apply_relocation(linker, target, &relocation, has_addends);
    }
    return error;
}

static int link_relocatable(struct linker *linker)
{
    link_symbols(linker);
    FOR_EACH (section, &linker->sections) {
        if (section->sh_type != SHT_REL && section->sh_type != SHT_RELA)
            continue;
        int error = apply_relocations(linker, section);
        if (error)
            return error;
        section->sh_size = 0;
    }
    linker->header.e_type = ET_EXEC;
    return 0;
}

static void store_linked_headers(struct linker *linker)
{
    /* A debugger would take a section without an address to lie at 0, over other objects' ones. */
    FOR_EACH (section, &linker->sections) {
        if (!section->sh_addr)
            section->sh_flags &= ~(uintptr_t)(SHF_ALLOC | SHF_EXECINSTR);
    }
    memcpy(linker->file + linker->header.e_shoff, linker->sections.items,
           linker->sections.count * sizeof(section_header));
    memcpy(linker->file, &linker->header, sizeof linker->header);
}

int jitsym__object_link(unsigned char *file, size_t size, const struct logger *log)
{
    struct linker linker = {file, size, .log = log};
    int error = read_file_header(&linker);
    if (!error)
        error = read_section_table(&linker);
    if (!error)
        error = settle_addresses(&linker);
    if (!error && linker.header.e_type == ET_REL)
        error = link_relocatable(&linker);
    if (!error)
        store_linked_headers(&linker);
    vector_free(&linker.sections);
    return error;
}
