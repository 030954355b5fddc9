/*
 * The ELF files that profilers read: a head with the unwinding tables, the code, then symbols and
 * lines. The caller writes the code.
 */
#ifndef JITSYM_PERF_PROFILER_FILE_H
#define JITSYM_PERF_PROFILER_FILE_H

#include "block/block_list.h"
#include "elf/die.h"

#include <link.h>

struct profiler_layout {
    /* The head starts at offset and address 0. The blocks lie in the code's addresses. */
    uint64_t code_offset, code_address, code_size;
    bool fold; /* one symbol for neighbouring blocks of one function */
};

enum {
    BUILD_ID_SIZE = 20,
    /*
     * addr2line, which perf runs, scans .symtab at every look-up. Beyond this many blocks their
     * symbols go in .dynsym, which perf reads and addr2line does not.
     */
    MOST_SYMTAB_BLOCKS = 2000
};

struct profiler_file {
    struct buffer bytes; /* the head, then what goes at tail_offset */
    size_t head_size;
    uint64_t tail_offset;
    unsigned char build_id[BUILD_ID_SIZE];
    bool has_frames; /* false if the tables did not fit before the code */
};

static inline ElfW(Phdr) profiler_segment(ElfW(Word) type, ElfW(Word) flags, uint64_t offset,
                                          uint64_t address, uint64_t size)
{
    return (ElfW(Phdr)){.p_type = type,
                        .p_flags = flags,
                        .p_offset = offset,
                        .p_vaddr = address,
                        .p_paddr = address,
                        .p_filesz = size,
                        .p_memsz = size,
                        .p_align = type == PT_LOAD ? SMALLEST_PAGE : sizeof(uint32_t)};
}

/* A code_offset that is enough for these blocks, wherever they are placed. */
uint64_t jitsym__profiler_file_head_bound(struct block_list list);

/* Returns 0 or -ENOMEM. The caller frees file->bytes in either case. */
int jitsym__profiler_file_write(struct profiler_file *file, struct block_list list,
                                const struct profiler_layout *layout);

/* Makes the build id of a written file out of a hash that no other file has. */
void jitsym__profiler_file_identify(struct profiler_file *file, uint64_t hash);

/* A header alone, for a file that has no block yet. With a build id, perf would keep a copy. */
void jitsym__profiler_file_write_placeholder(struct buffer *out);

/* The ends of the sections that describe blocks, and how much of each comes before those. */
struct profiler_sections {
    struct buffer *symbols, *names, *info, *lines, *ranges;
    size_t names_before, info_before, lines_before;
    struct abbreviations *abbreviations;
};

/* Describes one block, in a compilation unit of its own. */
void jitsym__profiler_file_put_block(const struct profiler_sections *out, const struct block *block,
                                     size_t code_section);

#endif
