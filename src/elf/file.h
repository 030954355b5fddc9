/* The frame of an ELF file for this host: its header, section table and section names. */
#ifndef JITSYM_ELF_FILE_H
#define JITSYM_ELF_FILE_H

#include "core/buffer.h"

#include <link.h>

/* The first name is the only one that repeats. */
#define SECTION_NAMES(X)                                                                           \
    X(text)                                                                                        \
    X(symtab)                                                                                      \
    X(strtab)                                                                                      \
    X(shstrtab)                                                                                    \
    X(debug_info)                                                                                  \
    X(debug_abbrev)                                                                                \
    X(debug_line)                                                                                  \
    X(debug_frame)                                                                                 \
    X(eh_frame)                                                                                    \
    X(eh_frame_hdr)                                                                                \
    X(dynsym)                                                                                      \
    X(dynstr)

/* Laid out as a string table, so that a member's offset is a section's name. */
struct section_names {
    char none[1];
#define X(name) char name[sizeof "." #name];
    SECTION_NAMES(X)
#undef X
};
#define SECTION_NAME(name) offsetof(struct section_names, name)

struct elf_writer {
    struct buffer *out;
    struct buffer sections;
    uint64_t skipped; /* bytes of the file, before the end of `out`, that are not in it */
    ElfW(Half) type;
    ElfW(Shdr) section_storage[12];
};

/* `out` must be empty. The segments start as PT_NULL. */
void jitsym__elf_begin(struct elf_writer *writer, struct buffer *out, size_t segment_count);

void jitsym__elf_set_segment(struct elf_writer *writer, size_t index, ElfW(Phdr) header);

/* Returns the section's index. */
size_t jitsym__elf_add_section(struct elf_writer *writer, ElfW(Shdr) header);

/* Adds the section whose contents were just written, from header.sh_offset on. */
size_t jitsym__elf_end_section(struct elf_writer *writer, ElfW(Shdr) header);

/* Writes the null symbol and its name, and returns the table's offset. */
size_t jitsym__elf_begin_symbols(struct elf_writer *writer, struct buffer *names);

/* Adds the symbol table that was just written, from `table` on, and its names, which it frees. */
void jitsym__elf_end_symbols(struct elf_writer *writer, ElfW(Word) type, size_t table,
                             struct buffer *names);

/* Adds a section that is not loaded, and frees its contents. */
size_t jitsym__elf_put_section(struct elf_writer *writer, size_t name, ElfW(Word) type,
                               struct buffer *contents);

static inline size_t next_section(const struct elf_writer *writer)
{
    return BUFFER_COUNT(&writer->sections, ElfW(Shdr));
}

/* Returns 0 or -ENOMEM. */
int jitsym__elf_finish(struct elf_writer *writer);

#endif
