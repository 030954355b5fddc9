#include "guest/formats/elf/elf_readers.h"

#include "guest/formats/elf/plt_code.h"
#include "util/bounds.h"

#define PLT_SUFFIX "@plt"

struct stub {
    uint64_t slot, start, end;
    const char *target; /* NULL until a relocation names it */
};

struct plt_reader {
    const struct elf_file *program;
    const struct symbols *symbols;
    VECTOR(struct stub) stubs; /* by their slots, once all are found */
};

static uint64_t got_address(Elf *elf)
{
    GElf_Shdr header;
    bool has_got = jitsym__elf_file_section_named(elf, ".got.plt", &header) ||
                   jitsym__elf_file_section_named(elf, ".got", &header);
    return has_got ? header.sh_addr : 0;
}

/* Each stub reaches to the next, since what follows its jump is its own way to the linker. */
static void find_stubs(struct plt_reader *reader, const struct plt_architecture *architecture,
                       const char *section)
{
    const struct elf_file *program = reader->program;
    GElf_Shdr header;
    Elf_Data *data =
        elf_rawdata(jitsym__elf_file_section_named(program->elf, section, &header), NULL);
    if (!data || !data->d_buf || !(header.sh_flags & SHF_EXECINSTR))
        return;
    const struct cursor all = elf_file_cursor(
        data, architecture->is_little_endian ? ELFDATA2LSB : program->header.e_ident[EI_DATA]);
    uint64_t got = got_address(program->elf);
    size_t first = reader->stubs.count;
    for (size_t offset = 0; offset < data->d_size;) {
        struct plt_code code = {all, header.sh_addr + offset, got};
        code.bytes.at += offset;
        uint64_t slot = architecture->read_stub(&code);
        if (!slot || code.bytes.overrun) {
            offset += architecture->step;
            continue;
        }
        if (reader->stubs.count > first)
            vector_last(&reader->stubs).end = code.address;
        vector_push(&reader->stubs,
                    (struct stub){slot, code.address, header.sh_addr + data->d_size, NULL});
        offset = align_up(code.bytes.at - all.at, architecture->step);
    }
}

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
    GElf_Rel plain;
    if (data->d_type == ELF_T_RELA)
        return gelf_getrela(data, index, relocation);
    if (!gelf_getrel(data, index, &plain))
        return false;
    *relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

/* One without a symbol is for an indirect function, whose resolver bears the function's name. */
static const char *target_of(const struct plt_reader *reader, const GElf_Rela *relocation,
                             size_t symbol_section)
{
    Elf *elf = reader->program->elf;
    if (!GELF_R_SYM(relocation->r_info)) {
        const struct symbol *resolver = jitsym__symbols_find(reader->symbols, relocation->r_addend);
        return resolver && resolver->start == (uint64_t)relocation->r_addend ? resolver->name.symbol
                                                                             : NULL;
    }
    Elf_Scn *table = elf_getscn(elf, symbol_section);
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(table, &header) ||
        !gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
        return NULL;
    return elf_strptr(elf, header.sh_link, symbol.st_name);
}

static void name_stubs(struct plt_reader *reader)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->program->elf, section));) {
        GElf_Shdr header;
        bool is_wanted = gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC &&
                         (header.sh_type == SHT_RELA || header.sh_type == SHT_REL);
        Elf_Data *data = is_wanted ? elf_getdata(section, NULL) : NULL;
        GElf_Rela relocation;
        for (int i = 0; data && read_relocation(data, i, &relocation); i++) {
            struct stub *stub = vector_last_at_or_below(&reader->stubs, relocation.r_offset);
            if (stub && stub->slot == relocation.r_offset)
                stub->target = target_of(reader, &relocation, header.sh_link);
        }
    }
}

static bool is_nameable(const struct stub *stub, const struct symbols *symbols)
{
    const size_t longest = LIMIT_NAME_LENGTH - strlen(PLT_SUFFIX);
    return stub->target && *stub->target && strnlen(stub->target, longest + 1) <= longest &&
           !jitsym__symbols_find(symbols, stub->start);
}

static void add_stubs(struct plt_reader *reader, struct symbols *symbols, struct buffer *names)
{
    FOR_EACH (stub, &reader->stubs) {
        if (names->size > LIMIT_SYMBOL_FILE || !is_nameable(stub, symbols)) {
            stub->target = NULL;
            continue;
        }
        put_text(names, stub->target);
        put_string(names, PLT_SUFFIX);
    }
    symbols->failed |= names->failed || reader->stubs.failed;
    const char *name = (const char *)names->data;
    FOR_EACH (stub, &reader->stubs) {
        if (!stub->target || symbols->failed)
            continue;
        jitsym__symbols_add(symbols, (struct symbol){.start = stub->start,
                                                     .end = stub->end,
                                                     .name.symbol = name,
                                                     .sized = true,
                                                     .is_stub = true});
        name += strlen(name) + 1;
    }
}

void jitsym__elf_plt_read(const struct elf_file *program, struct symbols *symbols,
                          struct buffer *names)
{
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    const struct plt_architecture *architecture =
        jitsym__plt_code_architecture(program->header.e_machine);
    struct plt_reader reader = {.program = program, .symbols = symbols};
    for (size_t i = 0; architecture && i < COUNT_OF(sections); i++)
        find_stubs(&reader, architecture, sections[i]);
    vector_sort(&reader.stubs, compare_addresses);
    if (reader.stubs.count)
        name_stubs(&reader);
    add_stubs(&reader, symbols, names);
    vector_free(&reader.stubs);
}
