#include "tool/serve/elf_facts.h"

#include "tool/common/tool.h"

#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <unistd.h>

struct open_elf {
    int fd;
    Elf *elf;
};

static struct open_elf open_elf(const char *path)
{
    elf_version(EV_CURRENT);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return (struct open_elf){fd, fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL)};
}

static void close_elf(struct open_elf file)
{
    elf_end(file.elf);
    if (file.fd >= 0)
        close(file.fd);
}

static bool is_marked_as_program(Elf *elf, const GElf_Phdr *dynamic)
{
    Elf_Data *data =
        elf_getdata_rawchunk(elf, (int64_t)dynamic->p_offset, dynamic->p_filesz, ELF_T_DYN);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
        if (entry.d_tag == DT_DEBUG || (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE))
            return true;
    }
    return false;
}

static void take_segment(struct open_elf file, const GElf_Phdr *segment, struct elf_facts *facts)
{
    if (segment->p_type == PT_LOAD) {
        append(&facts->segments, segment->p_vaddr);
    } else if (segment->p_type == PT_DYNAMIC) {
        facts->dynamic = segment->p_vaddr;
        facts->is_program |= is_marked_as_program(file.elf, segment);
    } else if (segment->p_type == PT_TLS) {
        facts->tls_size = segment->p_memsz;
        facts->tls_alignment = segment->p_align;
    } else if (segment->p_type == PT_INTERP && !facts->interpreter &&
               segment->p_filesz < PATH_MAX) {
        facts->interpreter = allocate(segment->p_filesz + 1, 1);
        if (pread(file.fd, facts->interpreter, segment->p_filesz, (off_t)segment->p_offset) < 0)
            *facts->interpreter = '\0';
    }
}

size_t elf_facts_read_constant(const char *path, uint64_t address, void *out, size_t size)
{
    const struct open_elf file = open_elf(path);
    ssize_t got = 0;
    GElf_Phdr segment;
    for (int i = 0; !got && gelf_getphdr(file.elf, i, &segment); i++) {
        uint64_t inset = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && !(segment.p_flags & PF_W) && inset < segment.p_filesz)
            got = pread(file.fd, out,
                        size < segment.p_filesz - inset ? size : segment.p_filesz - inset,
                        (off_t)(segment.p_offset + inset));
    }
    close_elf(file);
    return got > 0 ? got : 0;
}

bool elf_facts_read(const char *path, struct elf_facts *facts)
{
    const struct open_elf file = open_elf(path);
    GElf_Ehdr header;
    bool is_elf = gelf_getehdr(file.elf, &header);
    if (is_elf) {
        *facts = (struct elf_facts){
            .identity = {header.e_machine, header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4,
                         header.e_ident[EI_DATA] == ELFDATA2MSB, header.e_flags},
            .is_program = header.e_type != ET_DYN,
            .is_position_independent = header.e_type == ET_DYN,
            .entry = header.e_entry};
        GElf_Phdr segment;
        for (int i = 0; gelf_getphdr(file.elf, i, &segment); i++)
            take_segment(file, &segment, facts);
    }
    close_elf(file);
    return is_elf;
}

void elf_facts_free(struct elf_facts *facts)
{
    free(facts->interpreter);
    vector_free(&facts->segments);
}

typedef void symbol_visitor(void *data, const GElf_Sym *symbol, const char *name);

static void visit_symbols(const char *path, symbol_visitor *visit, void *data)
{
    const struct open_elf file = open_elf(path);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         gelf_getshdr(section = elf_nextscn(file.elf, section), &header);) {
        bool is_table = header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM;
        Elf_Data *table = is_table ? elf_getdata(section, NULL) : NULL;
        GElf_Sym symbol;
        for (int i = 1; table && gelf_getsym(table, i, &symbol); i++) {
            const char *name = elf_strptr(file.elf, header.sh_link, symbol.st_name);
            if (name && symbol.st_shndx != SHN_UNDEF)
                visit(data, &symbol, name);
        }
    }
    close_elf(file);
}

struct symbol_search {
    const char *name;
    uint64_t value;
};

static void compare_name(void *data, const GElf_Sym *symbol, const char *name)
{
    struct symbol_search *search = data;
    if (strcmp(name, search->name) == 0)
        search->value = symbol->st_value;
}

uint64_t elf_facts_symbol(const char *path, const char *name)
{
    struct symbol_search search = {name, 0};
    visit_symbols(path, compare_name, &search);
    return search.value;
}

/* A function's lowest bit says its mode, and so do the mapping symbols $a and $t. */
static void take_mode(void *modes, const GElf_Sym *symbol, const char *name)
{
    bool is_mapping =
        name[0] == '$' && (name[1] == 'a' || name[1] == 't') && (!name[2] || name[2] == '.');
    if (is_mapping || GELF_ST_TYPE(symbol->st_info) == STT_FUNC)
        append((arm_mode_vector *)modes,
               (struct arm_mode){symbol->st_value & ~UINT64_C(1),
                                 is_mapping ? name[1] == 't' : symbol->st_value & 1});
}

void elf_facts_arm_modes(const char *path, arm_mode_vector *modes)
{
    visit_symbols(path, take_mode, modes);
    vector_sort(modes, compare_addresses);
}
