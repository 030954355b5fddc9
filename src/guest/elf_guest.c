/* A guest from an ELF file. */
#include "guest/debug_file.h"
#include "guest/dwarf_index.h"
#include "guest/elf_symbols.h"
#include "guest/guest.h"

#include <errno.h>
#include <stdlib.h>

struct elf_source {
    struct guest_source source;
    struct elf_file program, debug, shared_debug;
    struct dwarf_index *dwarf; /* NULL without debug info */
};

static int find_unit(struct guest_source *source, uint64_t address, const struct logger *log,
                     const struct unit **out)
{
    struct elf_source *elf = (struct elf_source *)source;
    *out = NULL;
    return elf->dwarf ? jitsym__dwarf_find_unit(elf->dwarf, address, log, out) : 0;
}

static void free_source(struct guest_source *source)
{
    struct elf_source *elf = (struct elf_source *)source;
    if (elf->dwarf)
        jitsym__dwarf_close(elf->dwarf);
    jitsym__elf_close(&elf->program);
    jitsym__elf_close(&elf->debug);
    jitsym__elf_close(&elf->shared_debug);
    free(elf);
}

static void find_code_range(Elf *elf, struct guest *guest)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
            !header.sh_size)
            continue;
        if (!guest->high || header.sh_addr < guest->low)
            guest->low = header.sh_addr;
        if (header.sh_addr + header.sh_size > guest->high)
            guest->high = header.sh_addr + header.sh_size;
    }
}

/*
 * lld starts segments inside a page of the file, so a mapping's offset alone can fit two of them:
 * only the executable one counts. Returns false if the range holds no code.
 */
static bool place_mapping(Elf *elf, const struct jitsym_guest *request, struct guest *guest)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) ||
            segment.p_offset >= request->map_offset + request->map_size ||
            request->map_offset >= segment.p_offset + segment.p_filesz)
            continue;
        guest->bias =
            request->map_address - (segment.p_vaddr - segment.p_offset + request->map_offset);
        return true;
    }
    return false;
}

static void clip_to_mapping(const struct jitsym_guest *request, struct guest *guest)
{
    uint64_t start = request->map_address - guest->bias;
    if (start > guest->low && start < guest->high)
        guest->low = start;
    if (start + request->map_size > guest->low && start + request->map_size < guest->high)
        guest->high = start + request->map_size;
}

static int read_contents(struct elf_source *elf, struct guest *guest,
                         const struct debug_search *search, const char **cause)
{
    GElf_Shdr header;
    if (!jitsym__has_dwarf(elf->program.elf) &&
        jitsym__find_debug_file(&elf->program, search, &elf->debug) == -ENOMEM)
        return -ENOMEM;
    const struct elf_file *debug = elf->debug.elf ? &elf->debug : &elf->program;
    bool has_table = jitsym__elf_section_of_type(debug->elf, SHT_SYMTAB, &header);

    errno = 0;
    if (!jitsym__read_elf_symbols(&elf->program, has_table ? debug : &elf->program,
                                  &guest->symbols)) {
        *cause = "its symbol table is corrupt";
        return errno == ENOMEM ? -ENOMEM : -ENOEXEC;
    }
    int error = jitsym__symbols_finish(&guest->symbols);
    if (error || !jitsym__has_dwarf(debug->elf))
        return error;
    if (jitsym__find_shared_debug_file(debug, search, &elf->shared_debug) == -ENOMEM)
        return -ENOMEM;
    return jitsym__dwarf_open(debug->elf, elf->shared_debug.elf, guest, &elf->dwarf, cause);
}

static int read_guest(struct elf_source *elf, struct guest *guest,
                      const struct jitsym_guest *request, const struct settings *settings,
                      const char **cause)
{
    int error = jitsym__elf_open(&elf->program, request, cause);
    GElf_Half type = elf->program.header.e_type;
    if (!error && type != ET_EXEC && type != ET_DYN) {
        *cause = "not an executable or a shared object";
        return -ENOEXEC;
    }
    bool is_mapping = request->flags & JITSYM_GUEST_MAPPING;
    if (error || (is_mapping && !place_mapping(elf->program.elf, request, guest)))
        return error;
    find_code_range(elf->program.elf, guest);
    error = read_contents(elf, guest, &(struct debug_search){request, settings}, cause);
    if (is_mapping)
        clip_to_mapping(request, guest);
    return error;
}

int jitsym__read_elf_guest(struct guest *guest, const struct jitsym_guest *request,
                           const struct settings *settings)
{
    struct elf_source *elf = malloc(sizeof *elf);
    if (!elf)
        return -ENOMEM;
    *elf = (struct elf_source){{find_unit, free_source}, {.fd = -1}, {.fd = -1}, {.fd = -1}, NULL};
    guest->source = &elf->source;

    const char *cause = "";
    int error = read_guest(elf, guest, request, settings, &cause);
    jitsym__elf_detach(&elf->program);
    jitsym__elf_detach(&elf->debug);
    jitsym__elf_detach(&elf->shared_debug);
    if (error && error != -ENOMEM)
        jitsym__log(&settings->log, JITSYM_LOG_ERROR, "cannot load the guest %s: %s", guest->path,
                    cause);
    return error;
}
