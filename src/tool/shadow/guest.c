#include "tool/shadow/guest.h"

#include "guest/formats/elf/debug_search.h"
#include "guest/formats/elf/elf_code.h"
#include "guest/formats/elf/elf_minidebug.h"
#include "guest/formats/elf/elf_symbols.h"

#include <stdio.h>

static void check_digest(const struct shadow *shadow, const char *path, const char *expected)
{
    struct digest digest = {0};
    int error = jitsym__digest_add_file(&digest, shadow->program.fd);
    if (error)
        die(EXIT_BAD_INPUT, "%s: %s", path, strerror(-error));
    char text[2 * sizeof digest + 1];
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(text + 2 * i, sizeof "ff", "%02x", ((const unsigned char *)&digest)[i]);
    if (strcmp(text, expected) != 0)
        die(EXIT_BAD_INPUT, "%s is not the file that the emulator loaded", path);
}

static void find_abi(struct shadow *shadow)
{
    const GElf_Ehdr *header = &shadow->program.header;
    if (header->e_ident[EI_DATA] != ELFDATA2LSB)
        die(EXIT_BAD_INPUT, "big-endian guests are not supported");
    shadow->abi = abi_of(header);
    if (!shadow->abi)
        die(EXIT_BAD_INPUT, "the ABI of ELF machine %u with %d bits is not known",
            header->e_machine, header->e_ident[EI_CLASS] == ELFCLASS64 ? 64 : 32);
}

static void open_dwarf(struct shadow *shadow, const struct debug_search *search)
{
    if (!jitsym__elf_file_has_dwarf(shadow->program.elf))
        jitsym__debug_search_find(&shadow->program, search, &shadow->debug);
    const struct elf_file *debug = shadow->debug.elf ? &shadow->debug : &shadow->program;
    /* This also serves a file that has nothing but .debug_frame. */
    shadow->dwarf = dwarf_begin_elf(debug->elf, DWARF_C_READ, NULL);
    if (shadow->dwarf &&
        jitsym__debug_search_find_shared(debug, search, &shadow->shared_debug) == 0)
        shadow->shared_dwarf = dwarf_begin_elf(shadow->shared_debug.elf, DWARF_C_READ, NULL);
    if (shadow->shared_dwarf)
        dwarf_setalt(shadow->dwarf, shadow->shared_dwarf);
}

static void read_names(struct shadow *shadow, Elf *elf, GElf_Word type)
{
    GElf_Shdr header;
    Elf_Scn *table = jitsym__elf_file_section_of_type(elf, type, &header);
    if (!table || shadow->names.count)
        return;
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        bool is_function = GELF_ST_TYPE(symbol.st_info) == STT_FUNC;
        if (!name || !*name || symbol.st_shndx == SHN_UNDEF ||
            (!is_function && GELF_ST_TYPE(symbol.st_info) != STT_OBJECT))
            continue;
        uint64_t mask = is_function ? shadow->abi->return_mask : UINT64_MAX;
        append(&shadow->names,
               (struct named_address){name, symbol.st_value & mask, symbol.st_size, is_function,
                                      GELF_ST_BIND(symbol.st_info) != STB_LOCAL});
    }
}

/* Of equal names, the global one comes last. */
static int by_name(const void *a, const void *b)
{
    const struct named_address *first = a;
    const struct named_address *second = b;
    int order = strcmp(first->name, second->name);
    return order ? order : first->is_global - second->is_global;
}

void guest_open(struct shadow *shadow, const char *path, const char *digest, char *sysroot)
{
    const struct jitsym_guest request = {.path = path};
    const char *cause = "";
    if (jitsym__elf_file_open(&shadow->program, &request, &cause) != 0)
        die(EXIT_BAD_INPUT, "%s: %s", path, cause);
    if (digest)
        check_digest(shadow, path, digest);
    find_abi(shadow);

    /* The emulator has logged what is wrong with the debug files. */
    static const struct logger silent;
    const struct guest_options options = {.sysroot = sysroot, .log = &silent};
    shadow->debug.fd = shadow->shared_debug.fd = shadow->mini_debug.fd = -1;
    open_dwarf(shadow, &(struct debug_search){&request, path, &options});
    if (!shadow->debug.elf)
        require_memory(jitsym__elf_minidebug_open(&shadow->program, &shadow->mini_debug, &cause) ==
                       0);

    struct module *module = &shadow->module;
    require_memory(jitsym__elf_code_ranges(shadow->program.elf, &module->code) == 0);
    if (!module->code.count)
        die(EXIT_BAD_INPUT, "%s has no code", path);
    jitsym__elf_symbols_read(&shadow->program, &shadow->debug, &shadow->mini_debug,
                             &(struct ranges){0}, module);
    require_memory(jitsym__symbols_finish(&module->symbols) == 0);
    read_names(shadow, shadow->debug.elf, SHT_SYMTAB);
    read_names(shadow, shadow->program.elf, SHT_SYMTAB);
    read_names(shadow, shadow->program.elf, SHT_DYNSYM);
    vector_sort(&shadow->names, by_name);
}

const struct named_address *guest_find_name(const struct shadow *shadow, const char *name)
{
    const struct named_address key = {.name = name, .is_global = true};
    const struct named_address *found = vector_last_not_above(&shadow->names, &key, by_name);
    return found && strcmp(found->name, name) == 0 ? found : NULL;
}
