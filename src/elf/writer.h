/* The frame of an ELF file for this host: its header, section table and section names. */
#ifndef JITSYM_ELF_WRITER_H
#define JITSYM_ELF_WRITER_H

#include "util/vector.h"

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
    X(debug_ranges)                                                                                \
    X(debug_aranges)                                                                               \
    X(debug_str)                                                                                   \
    X(debug_loc)                                                                                   \
    X(bss)                                                                                         \
    X(dynamic)                                                                                     \
    X(debug_frame)                                                                                 \
    X(eh_frame)                                                                                    \
    X(eh_frame_hdr)                                                                                \
    X(dynsym)                                                                                      \
    X(dynstr)

#define BUILD_ID_SECTION ".note.gnu.build-id"

/* Laid out as a string table, so that a member's offset is a section's name. */
struct section_names {
    char none[1];
#define X(name) char name[sizeof "." #name];
    SECTION_NAMES(X)
#undef X
    char build_id[sizeof BUILD_ID_SECTION];
};
#define SECTION_NAME(name) offsetof(struct section_names, name)

extern const struct section_names jitsym__writer_section_names;

/* For this host, with its segments right after it, but no segment and no section yet. */
ElfW(Ehdr) jitsym__writer_header(ElfW(Half) type);

/* The section and the segment that tell a debugger where code is. The file holds none of it. */
static inline ElfW(Shdr) code_section(uint64_t start, uint64_t end)
{
    return (ElfW(Shdr)){.sh_name = SECTION_NAME(text),
                        .sh_type = SHT_NOBITS,
                        .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                        .sh_addr = start,
                        .sh_size = end - start,
                        .sh_addralign = 1};
}

static inline ElfW(Phdr) code_segment(uint64_t start, uint64_t end)
{
    return (ElfW(Phdr)){.p_type = PT_LOAD,
                        .p_flags = PF_R | PF_X,
                        .p_vaddr = start,
                        .p_memsz = end - start,
                        .p_align = 1};
}

struct elf_writer {
    struct buffer *out;
    VECTOR(ElfW(Shdr)) sections;
    uint64_t skipped; /* bytes of the file, before the end of `out`, that are not in it */
    ElfW(Shdr) section_storage[16];
};

/* `out` must be empty, and aligned as malloc() does. The segments start as PT_NULL. */
void jitsym__writer_begin(struct elf_writer *writer, struct buffer *out, ElfW(Half) type,
                          size_t segment_count);

static inline void set_segment(struct elf_writer *writer, size_t index, ElfW(Phdr) header)
{
    patch_bytes(writer->out, sizeof(ElfW(Ehdr)) + index * sizeof header, &header, sizeof header);
}

/* Returns its header, for the caller to fill in before it adds another. */
ElfW(Shdr) * jitsym__writer_add_section(struct elf_writer *writer, size_t name, ElfW(Word) type);

/* The same for the contents that were just written, from `start` on. */
ElfW(Shdr) * jitsym__writer_end_section(struct elf_writer *writer, size_t name, ElfW(Word) type,
                                        size_t start);

/* Writes the null symbol and its name, and returns the table's offset. */
size_t jitsym__writer_begin_symbols(struct elf_writer *writer, struct buffer *names);

/* Adds the symbol table that was just written, from `table` on, and its names, which it frees. */
void jitsym__writer_end_symbols(struct elf_writer *writer, ElfW(Word) type, size_t table,
                                struct buffer *names);

/* Adds a section that is not loaded, and frees its contents. */
void jitsym__writer_put_section(struct elf_writer *writer, size_t name, ElfW(Word) type,
                                struct buffer *contents);

static inline size_t next_section(const struct elf_writer *writer)
{
    return writer->sections.count;
}

/* Returns 0 or -ENOMEM. */
int jitsym__writer_finish(struct elf_writer *writer);

#endif
