#include "guest/formats/elf/elf_file.h"

#include "guest/formats/source_file.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char cut_short[] = "the file is cut short";

static void set_libelf_version(void)
{
    elf_version(EV_CURRENT);
}

const char *jitsym__elf_file_section_name(Elf *elf, const GElf_Shdr *header)
{
    size_t names;
    const char *name =
        elf_getshdrstrndx(elf, &names) == 0 ? elf_strptr(elf, names, header->sh_name) : NULL;
    return name ? name : "";
}

static bool fits(uint64_t offset, uint64_t size, uint64_t file_size)
{
    return offset <= file_size && size <= file_size - offset;
}

/* libelf takes a file whose section table is missing for one without sections. */
static const char *find_damage(struct elf_file *file, uint64_t size)
{
    const GElf_Ehdr *header = &file->header;
    if (elf_kind(file->elf) != ELF_K_ELF)
        return "not an ELF file, or one that is cut short";
    if (!gelf_getehdr(file->elf, &file->header))
        return elf_errmsg(-1);
    if (!fits(header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize, size) ||
        !fits(header->e_phoff, (uint64_t)header->e_phnum * header->e_phentsize, size))
        return cut_short;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr found;
        if (!gelf_getshdr(section, &found))
            return elf_errmsg(-1);
        /* Damaged debug info costs only the lines, and is reported when it is read. */
        if (found.sh_type != SHT_NOBITS && !fits(found.sh_offset, found.sh_size, size) &&
            !strstr(jitsym__elf_file_section_name(file->elf, &found), "debug"))
            return "a section lies past the end: the file is cut short or corrupt";
    }
    return NULL;
}

static int begin(struct elf_file *file, const struct jitsym_guest *source, const char **cause)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_libelf_version);

    uint64_t size = source->size;
    if (source->bytes) {
        file->image = malloc(size + 1);
        if (!file->image)
            return -ENOMEM;
        memcpy(file->image, source->bytes, size);
    } else {
        file->fd = jitsym__source_file_open(source, &size, cause);
        if (file->fd < 0)
            return file->fd;
    }
    errno = 0;
    file->elf = file->image ? elf_memory(file->image, size) : elf_begin(file->fd, ELF_C_READ, NULL);
    *cause = file->elf ? find_damage(file, size) : elf_errmsg(-1);
    if (!*cause)
        return 0;
    return errno == ENOMEM ? -ENOMEM : -ENOEXEC;
}

int jitsym__elf_file_open(struct elf_file *file, const struct jitsym_guest *source,
                          const char **cause)
{
    *file = (struct elf_file){.fd = -1};
    int error = begin(file, source, cause);
    if (error)
        jitsym__elf_file_close(file);
    return error;
}

void jitsym__elf_file_detach(struct elf_file *file)
{
    if (file->fd >= 0) {
        elf_cntl(file->elf, ELF_C_FDDONE);
        close(file->fd);
    }
    file->fd = -1;
}

void jitsym__elf_file_close(struct elf_file *file)
{
    jitsym__elf_file_detach(file);
    elf_end(file->elf);
    free(file->image);
    *file = (struct elf_file){.fd = -1};
}

Elf_Scn *jitsym__elf_file_section_of_type(Elf *elf, GElf_Word type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return section;
    }
    return NULL;
}

Elf_Scn *jitsym__elf_file_section_named(Elf *elf, const char *name, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
            strcmp(jitsym__elf_file_section_name(elf, header), name) == 0)
            return section;
    }
    return NULL;
}

bool jitsym__elf_file_has_dwarf(Elf *elf)
{
    GElf_Shdr header;
    return jitsym__elf_file_section_named(elf, ".debug_info", &header) ||
           jitsym__elf_file_section_named(elf, ".zdebug_info", &header);
}

Elf_Data *jitsym__elf_file_data_at(Elf *elf, uint64_t address, uint64_t size, Elf_Type type)
{
    GElf_Phdr segment;
    for (int i = 0; address && gelf_getphdr(elf, i, &segment); i++) {
        uint64_t inset = address - segment.p_vaddr;
        if (segment.p_type != PT_LOAD || inset >= segment.p_filesz)
            continue;
        size = size < segment.p_filesz - inset ? size : segment.p_filesz - inset;
        return size > SIZE_MAX
                   ? NULL
                   : elf_getdata_rawchunk(elf, (int64_t)(segment.p_offset + inset), size, type);
    }
    return NULL;
}
