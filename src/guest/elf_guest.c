/* A guest from an ELF file. */
#include "guest/debug_file.h"
#include "guest/dwarf_index.h"
#include "guest/elf_code.h"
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

static int read_symbols(struct elf_source *elf, struct guest *guest, const struct logger *log,
                        const char **cause)
{
    errno = 0;
    bool is_whole =
        jitsym__read_elf_symbols(&elf->program, &elf->debug, &guest->code, &guest->symbols);
    if ((!is_whole && errno == ENOMEM) || jitsym__symbols_finish(&guest->symbols) != 0)
        return -ENOMEM;
    bool has_names = guest->symbols.items.size;
    if (!is_whole && !has_names) {
        *cause = "its symbol table is corrupt";
        return -ENOEXEC;
    }
    if (!is_whole)
        jitsym__log(log, JITSYM_LOG_WARNING,
                    "the guest %s lacks some names: its symbol table is corrupt", guest->path);
    else if (!has_names)
        jitsym__log(log, JITSYM_LOG_WARNING, "the guest %s names no function: %s", guest->path,
                    guest->code.items.size ? "it has no symbols for its code, as after `strip`"
                                           : "it has no code");
    return 0;
}

static int read_contents(struct elf_source *elf, struct guest *guest,
                         const struct debug_search *search, const char **cause)
{
    if (!jitsym__has_dwarf(elf->program.elf) &&
        jitsym__find_debug_file(&elf->program, search, &elf->debug) == -ENOMEM)
        return -ENOMEM;
    const struct logger *log = &search->settings->log;
    const struct elf_file *debug = elf->debug.elf ? &elf->debug : &elf->program;
    int error = read_symbols(elf, guest, log, cause);
    if (error || !jitsym__has_dwarf(debug->elf))
        return error;
    if (jitsym__find_shared_debug_file(debug, search, &elf->shared_debug) == -ENOMEM)
        return -ENOMEM;
    return jitsym__dwarf_open(debug->elf, elf->shared_debug.elf, guest, log, &elf->dwarf);
}

static void clip_to_mapping(const struct jitsym_guest *request, struct guest *guest)
{
    struct range mapped = {request->map_address - guest->bias, 0};
    if (__builtin_add_overflow(mapped.start, request->map_size, &mapped.end))
        mapped.end = UINT64_MAX;
    jitsym__ranges_clip(&guest->code, mapped);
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
    if (error || (is_mapping && !jitsym__elf_code_bias(elf->program.elf, request, &guest->bias)))
        return error;
    error = jitsym__elf_code_ranges(elf->program.elf, &guest->code);
    if (!error)
        error = read_contents(elf, guest, &(struct debug_search){request, guest->path, settings},
                              cause);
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
