/* An ELF file that libelf reads into memory, so that rebuilding it later harms nothing. */
#ifndef JITSYM_GUEST_FORMATS_ELF_ELF_FILE_H
#define JITSYM_GUEST_FORMATS_ELF_ELF_FILE_H

#include "jitsym.h"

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

bool jitsym__elf_file_has_dwarf(Elf *elf);

#endif
