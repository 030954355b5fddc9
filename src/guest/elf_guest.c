/* A guest from an ELF file. */
#include "guest/dwarf_index.h"
#include "guest/elf_symbols.h"
#include "guest/guest.h"

#include <errno.h>
#include <stdlib.h>

struct elf_source {
    struct guest_source source;
    struct elf_file file;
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
    jitsym__elf_close(&elf->file);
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

static int read_guest(struct guest *guest, const char **cause)
{
    struct elf_source *elf = calloc(1, sizeof *elf);
    if (!elf)
        return -ENOMEM;
    elf->source = (struct guest_source){find_unit, free_source};
    guest->source = &elf->source;

    int error = jitsym__elf_open(&elf->file, guest->path, cause);
    if (error)
        return error;
    find_code_range(elf->file.elf, guest);
    errno = 0;
    if (!jitsym__read_elf_symbols(&elf->file, &guest->symbols)) {
        *cause = "its symbol table is corrupt";
        return errno == ENOMEM ? -ENOMEM : -ENOEXEC;
    }
    error = jitsym__dwarf_open(elf->file.elf, guest, &elf->dwarf, cause);
    jitsym__elf_detach(&elf->file);
    return error ? error : jitsym__symbols_finish(&guest->symbols);
}

int jitsym__guest_from_elf(const char *path, uint64_t bias, const struct logger *log,
                           struct guest **out)
{
    struct guest *guest = jitsym__guest_new(path, bias);
    const char *cause = NULL;
    int error = guest ? read_guest(guest, &cause) : -ENOMEM;
    if (!error) {
        *out = guest;
        return 0;
    }
    if (guest)
        jitsym__guest_free(guest);
    return LOG_FAILURE(log, error, "cannot load the guest %s: %s", path,
                       error == -ENOMEM ? strerror(ENOMEM) : cause);
}
