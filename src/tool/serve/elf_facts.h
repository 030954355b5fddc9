/* The little that the server reads of a guest's ELF file. Its DWARF is for the debugger alone. */
#ifndef JITSYM_TOOL_SERVE_ELF_FACTS_H
#define JITSYM_TOOL_SERVE_ELF_FACTS_H

#include "tool/serve/architectures/architecture.h"

/* Addresses are those of link time. */
struct elf_facts {
    struct elf_identity identity;
    bool is_program, is_position_independent;
    uint64_t entry;
    VECTOR(uint64_t) segments; /* the address of each that is loaded */
    uint64_t dynamic;          /* 0: it has no such segment */
    char *interpreter;         /* owned; may be NULL */
    uint64_t tls_size, tls_alignment;
};

/* False if the file cannot be read as ELF. */
bool elf_facts_read(const char *path, struct elf_facts *facts);

void elf_facts_free(struct elf_facts *facts);

/* Reads from a segment that the program cannot write to. Returns how many bytes it has got. */
size_t elf_facts_read_constant(const char *path, uint64_t address, void *out, size_t size);

/* The value of a symbol that the file defines, or 0. */
uint64_t elf_facts_symbol(const char *path, const char *name);

/* From an address on, an ARM file's code is of one instruction set. */
struct arm_mode {
    uint64_t start;
    bool is_thumb;
};

typedef VECTOR(struct arm_mode) arm_mode_vector;

/* Sorted by address. */
void elf_facts_arm_modes(const char *path, arm_mode_vector *modes);

#endif
