/*
 * An ELF file of any class and byte order, in memory, which is new or a copy. New contents and the
 * section headers go at its end, so all that a copy had keeps its offset and its section number.
 */
#ifndef JITSYM_TOOL_SERVE_SYMBOL_FILES_ELF_DRAFT_H
#define JITSYM_TOOL_SERVE_SYMBOL_FILES_ELF_DRAFT_H

#include "tool/serve/symbol_files/symbol_files.h"

#include <gelf.h>

struct elf_draft {
    struct elf_identity identity;
    GElf_Ehdr header;
    struct buffer bytes, section_names;
    VECTOR(GElf_Shdr) sections;
    Elf *original; /* NULL for a new file */
};

void draft_begin(struct elf_draft *draft, const struct elf_identity *identity, uint64_t entry);

/* Returns NULL, or why it cannot, and then there is nothing to free. */
const char *draft_begin_copy(struct elf_draft *draft, const char *original);

/* Writes the file and frees the draft. Returns NULL, or why it cannot. */
const char *draft_finish(struct elf_draft *draft, const char *path);
void draft_free(struct elf_draft *draft);

/* These two return a section's number. The second finds the first of its type, or else gives 0. */
size_t draft_add_section(struct elf_draft *draft, const char *name, GElf_Shdr header);
size_t draft_find_section(const struct elf_draft *draft, uint32_t type);

/* gdb moves a file's DWARF and frame rules as far as its .text has moved, so it needs one. */
void draft_add_empty_text(struct elf_draft *draft, uint64_t address);

const char *draft_section_name(const struct elf_draft *draft, size_t section);
void draft_rename_section(struct elf_draft *draft, size_t section, const char *name);

/* Frees the buffer. */
void draft_set_contents(struct elf_draft *draft, size_t section, struct buffer *contents);

/* In the file's byte order. A number has at most 8 bytes. */
void draft_store_number(const struct elf_draft *draft, unsigned char *at, uint64_t value,
                        size_t size);
void draft_put_number(const struct elf_draft *draft, struct buffer *out, uint64_t value,
                      size_t size);
void draft_put_symbol(const struct elf_draft *draft, struct buffer *out, const GElf_Sym *symbol);

#endif
