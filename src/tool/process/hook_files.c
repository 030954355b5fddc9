#include "tool/process/hook_files.h"

#include "elf/writer.h"
#include "guest/formats/elf/debug_search.h"
#include "tool/common/tool.h"
#include "util/hash.h"
#include "util/map.h"

#include <sys/stat.h>

static struct file_symbol *symbol_called(struct hook_file *found, const char *name)
{
    if (strcmp(name, "__jit_debug_register_code") == 0)
        return &found->hook;
    if (strcmp(name, "__jit_debug_descriptor") == 0)
        return &found->descriptor;
    return strcmp(name, "_dl_debug_state") == 0 ? &found->loader_hook : NULL;
}

static void search_table(Elf *elf, GElf_Word type, struct hook_file *found)
{
    GElf_Shdr header;
    Elf_Data *table = elf_getdata(jitsym__elf_file_section_of_type(elf, type, &header), NULL);
    GElf_Sym entry;
    for (int i = 0; table && gelf_getsym(table, i, &entry); i++) {
        const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
        struct file_symbol *symbol = name ? symbol_called(found, name) : NULL;
        if (symbol && !symbol->address && entry.st_shndx != SHN_UNDEF)
            symbol->address = entry.st_value;
    }
}

static void search_debug_file(const struct elf_file *file, const char *path,
                              struct hook_file *found)
{
    const struct logger silence = {0};
    const struct guest_options options = {.log = &silence};
    const struct debug_search search = {&(struct jitsym_guest){.path = path}, path, &options};
    struct elf_file debug;
    if (jitsym__debug_search_find(file, &search, &debug) != 0)
        return;
    search_table(debug.elf, SHT_SYMTAB, found);
    jitsym__elf_file_close(&debug);
}

/* A relocation at the descriptor itself copies it, and is no pointer. */
static void find_descriptor_pointer(Elf *elf, struct hook_file *found)
{
    GElf_Shdr header;
    Elf_Data *relocations =
        elf_getdata(jitsym__elf_file_section_named(elf, ".rela.dyn", &header), NULL);
    Elf_Data *table = elf_getdata(jitsym__elf_file_section_of_type(elf, SHT_DYNSYM, &header), NULL);
    GElf_Rela relocation;
    GElf_Sym entry;
    for (int i = 0; table && relocations && gelf_getrela(relocations, i, &relocation); i++) {
        if (relocation.r_addend || relocation.r_offset == found->descriptor.address ||
            !gelf_getsym(table, (int)GELF_R_SYM(relocation.r_info), &entry))
            continue;
        const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
        if (name && symbol_called(found, name) == &found->descriptor)
            found->descriptor_pointer = relocation.r_offset;
    }
}

static void find_offset(Elf *elf, struct file_symbol *symbol)
{
    GElf_Phdr segment;
    for (int i = 0; symbol->address && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && symbol->address - segment.p_vaddr < segment.p_filesz)
            symbol->offset = segment.p_offset + (symbol->address - segment.p_vaddr);
    }
}

static struct hook_file search_file(const char *path)
{
    struct hook_file found = {0};
    struct elf_file file;
    const char *cause;
    if (jitsym__elf_file_open(&file, &(struct jitsym_guest){.path = path}, &cause) != 0)
        return found;
    const ElfW(Ehdr) ours = jitsym__writer_header(ET_DYN);
    GElf_Shdr header;
    if (file.header.e_machine == ours.e_machine &&
        file.header.e_ident[EI_CLASS] == ours.e_ident[EI_CLASS]) {
        search_table(file.elf, SHT_DYNSYM, &found);
        if (jitsym__elf_file_section_of_type(file.elf, SHT_SYMTAB, &header))
            search_table(file.elf, SHT_SYMTAB, &found);
        else
            search_debug_file(&file, path, &found);
        find_offset(file.elf, &found.hook);
        if (found.hook.address)
            find_descriptor_pointer(file.elf, &found);
        find_offset(file.elf, &found.loader_hook);
        found.has_libjitsym = jitsym__elf_file_section_named(file.elf, ".jitsym_link", &header);
    }
    jitsym__elf_file_close(&file);
    return found;
}

struct hook_file read_hook_file(const char *path)
{
    static VECTOR(struct hook_file) known;
    static struct map by_identity; /* to an index plus 1 */
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return (struct hook_file){0};
    const uint64_t identity[] = {status.st_dev, status.st_ino, status.st_ctim.tv_sec,
                                 status.st_ctim.tv_nsec};
    uint64_t key = hash_words((const char *)identity, sizeof identity);
    if (!jitsym__map_get(&by_identity, key)) {
        append(&known, search_file(path));
        require_memory(jitsym__map_set(&by_identity, key, known.count));
    }
    return known.items[jitsym__map_get(&by_identity, key) - 1];
}
