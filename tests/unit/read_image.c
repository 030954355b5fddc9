#include "read_image.h"

#include "support.h"

#include <gelf.h>
#include <glob.h>

static char *read_newest(size_t *size)
{
    glob_t found;
    assert_int_equal(glob("jit-image-*.so", 0, NULL, &found), 0);
    const char *newest = found.gl_pathv[0];
    for (size_t i = 1; i < found.gl_pathc; i++)
        newest = strverscmp(found.gl_pathv[i], newest) > 0 ? found.gl_pathv[i] : newest;
    char *bytes = read_file(newest, size);
    globfree(&found);
    return bytes;
}

void visit_image(void (*visit)(size_t offset, const char *name))
{
    size_t size;
    char *bytes = read_newest(&size);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(bytes, size);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr table;
        GElf_Shdr code;
        GElf_Sym symbol;
        gelf_getshdr(section, &table);
        for (int i = 1; (table.sh_type == SHT_SYMTAB || table.sh_type == SHT_DYNSYM) &&
                        gelf_getsym(elf_getdata(section, NULL), i, &symbol);
             i++) {
            assert_non_null(gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &code));
            if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
                visit(symbol.st_value - code.sh_addr,
                      elf_strptr(elf, table.sh_link, symbol.st_name));
        }
    }
    elf_end(elf);
    free(bytes);
}
