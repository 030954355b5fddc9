/* The functions that .eh_frame tells of, which stays in a file when its symbols are stripped. */
#ifndef JITSYM_GUEST_FORMATS_ELF_ELF_FRAMES_H
#define JITSYM_GUEST_FORMATS_ELF_ELF_FRAMES_H

#include "guest/formats/elf/elf_file.h"
#include "guest/module.h"

/* Fills module->unnamed_functions, up to any damage. Returns 0 or -ENOMEM. */
int jitsym__elf_frames_read(const struct elf_file *program, struct module *module);

#endif
