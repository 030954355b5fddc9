/* An ELF file that libelf reads into memory, so that rebuilding it later harms nothing. */
#ifndef JITSYM_GUEST_FORMATS_ELF_ELF_FILE_H
#define JITSYM_GUEST_FORMATS_ELF_ELF_FILE_H

#include "jitsym.h"
#include "util/cursor.h"

#include <gelf.h>
#include <stdbool.h>

struct elf_file {
    Elf *elf;
    GElf_Ehdr header;
    int fd;      /* ours to close; -1 if none */
    char *image; /* our copy of a file that came as bytes */
};

/* On failure, *cause says what is wrong, and there is nothing to close. */
int jitsym__elf_file_open(struct elf_file *file, const struct jitsym_guest *source,
                          const char **cause);

/* Closes the descriptor. Sections that were not read by now cannot be. */
void jitsym__elf_file_detach(struct elf_file *file);

void jitsym__elf_file_close(struct elf_file *file);

/* The first section of the type, or NULL. */
Elf_Scn *jitsym__elf_file_section_of_type(Elf *elf, GElf_Word type, GElf_Shdr *header);
Elf_Scn *jitsym__elf_file_section_named(Elf *elf, const char *name, GElf_Shdr *header);

/* Empty if it cannot be read. */
const char *jitsym__elf_file_section_name(Elf *elf, const GElf_Shdr *header);

bool jitsym__elf_file_has_dwarf(Elf *elf);

/* At most `size` bytes, since the segment may end before that. NULL if it is in none. */
Elf_Data *jitsym__elf_file_data_at(Elf *elf, uint64_t address, uint64_t size, Elf_Type type);

/* For raw data whose byte order is ELFDATA2LSB or ELFDATA2MSB. */
static inline struct cursor elf_file_cursor(const Elf_Data *data, unsigned char order)
{
    const unsigned char *bytes = data->d_buf;
    bool is_swapped = (order == ELFDATA2LSB) != (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    return (struct cursor){bytes, bytes + data->d_size, is_swapped, false};
}

#endif
