#include "tool/report/host_file.h"

#include "tool/common/safe_files.h"
#include "tool/common/tool.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>

/* perf 5.10 and older pad a short build id with zeros. */
static bool has_build_id(Elf *elf, struct cursor wanted)
{
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    size_t compared = (size_t)size < bytes_left(&wanted) ? (size_t)size : bytes_left(&wanted);
    return size > 0 && memcmp(id, wanted.at, compared) == 0;
}

/* A mapping gives an offset in the file. False for an address outside the file's code. */
static bool find_file_offset(Elf *elf, const GElf_Sym *symbol, uint64_t *offset)
{
    GElf_Shdr section;
    if (!gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section))
        return false;
    *offset = symbol->st_value - section.sh_addr + section.sh_offset;
    return section.sh_flags & SHF_EXECINSTR;
}

static void add_functions(Elf *elf, Elf_Scn *table, size_t names, host_function_vector *functions)
{
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, names, symbol.st_name);
        uint64_t start;
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size && name &&
            find_file_offset(elf, &symbol, &start))
            append(functions,
                   (struct host_function){start,
                                          start + symbol.st_size,
                                          {.symbol = name},
                                          .is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL});
    }
}

/*
 * The library's static functions have no prefix. But the linker keeps its code in one piece, so
 * they lie between two functions that have it, with no global one of the program's in between.
 */
static void mark_library(host_function_vector *functions)
{
    struct host_function *latest = NULL;
    FOR_EACH (function, functions) {
        const char *name = function->name.symbol;
        /* A part such as `.cold` lies elsewhere, among those of the program's own functions. */
        function->is_library = strncmp(name, "jitsym_", strlen("jitsym_")) == 0;
        if (function->is_library && !strstr(name, ".cold")) {
            while (latest && latest < function)
                latest++->is_library = true;
            latest = function;
        } else if (!function->is_local) {
            latest = NULL;
        }
    }
}

bool read_host_functions(const char *path, struct cursor build_id, host_function_vector *functions)
{
    struct cursor contents;
    if (map_input(path, &contents) || elf_version(EV_CURRENT) == EV_NONE)
        return false;
    /* It stays open, for the names. */
    Elf *elf = elf_memory((char *)contents.at, bytes_left(&contents));
    if (elf_kind(elf) != ELF_K_ELF || (bytes_left(&build_id) && !has_build_id(elf, build_id))) {
        elf_end(elf);
        return false;
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            add_functions(elf, section, header.sh_link, functions);
    }
    vector_sort(functions, compare_addresses);
    mark_library(functions);
    return true;
}
