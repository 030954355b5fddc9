/* The dynamic symbols of a file without section headers, found as the dynamic linker finds them. */
#ifndef JITSYM_GUEST_FORMATS_ELF_ELF_DYNAMIC_H
#define JITSYM_GUEST_FORMATS_ELF_ELF_DYNAMIC_H

#include "guest/formats/elf/elf_file.h"

/* Both belong to the Elf. False if the file has none, or they cannot be read. */
bool jitsym__elf_dynamic_symbols(Elf *elf, Elf_Data **symbols, Elf_Data **names);

#endif
