/* The sections of an ELF file that share their addresses, and the bytes that tell them apart. */
#ifndef JITSYM_GUEST_FORMATS_ELF_ELF_OVERLAYS_H
#define JITSYM_GUEST_FORMATS_ELF_ELF_OVERLAYS_H

#include "guest/formats/elf/elf_file.h"
#include "guest/module.h"

/*
 * Gives the module an overlay, as yet without symbols, for each section of code that shares
 * addresses with another. `shared` gets the addresses at which any two sections overlap. Returns 0
 * or -ENOMEM.
 */
int jitsym__elf_overlays_find(const struct elf_file *program, struct module *module,
                              struct ranges *shared);

/* The overlay that is the section of that number, or else the module itself. */
struct module *jitsym__elf_overlays_owner(struct module *module, size_t section);

/* As module_source.read_code. */
void jitsym__elf_overlays_read_code(struct module *module);

#endif
