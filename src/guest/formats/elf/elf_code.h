/* Where an ELF file's code is, at link time. */
#ifndef JITSYM_GUEST_FORMATS_ELF_ELF_CODE_H
#define JITSYM_GUEST_FORMATS_ELF_ELF_CODE_H

#include "guest/formats/elf/elf_file.h"
#include "util/ranges.h"

/* From its sections, or without those from its segments. Returns 0 or -ENOMEM. */
int jitsym__elf_code_ranges(Elf *elf, struct ranges *code);

/* The bias that the request's mapping gives the file. False if the mapping holds no code. */
bool jitsym__elf_code_bias(Elf *elf, const struct jitsym_guest *request, uint64_t *bias);

#endif
