/* Call frame information. Nothing is written on a host that has no row in util/host.c. */
#ifndef JITSYM_ELF_CFI_H
#define JITSYM_ELF_CFI_H

#include "block/block.h"
#include "block/block_list.h"
#include "util/cursor.h"
#include "util/ranges.h"

/* .debug_frame, for debuggers: one CIE, then an FDE for each block, each aligned to a word. */
void jitsym__cfi_put_debug_cie(struct buffer *out);
void jitsym__cfi_put_debug_fde(struct buffer *out, const struct block *block);
void jitsym__cfi_blank_debug_fde(unsigned char *fde);

/* Fills an empty buffer with a CIE and one FDE with these rules. Returns the FDE's offset. */
size_t jitsym__cfi_put_lone_fde(struct buffer *out, struct range range, const struct buffer *rules,
                                bool for_eh_frame);

/* The .eh_frame_hdr for such an .eh_frame, which must stay where it is. */
void jitsym__cfi_put_lone_search_table(struct buffer *out, const struct buffer *eh_frame,
                                       size_t fde, uint64_t start);

/* Part of a block, from an offset on, and the address that it has for the reader. */
struct frame_range {
    struct frame frame;
    uint32_t offset, size;
    uint64_t address;
};

/*
 * .eh_frame as if at `address`, then its .eh_frame_hdr, for profilers. The ranges are in address
 * order and within 2 GB. Returns the size of the second part.
 */
size_t jitsym__cfi_put_eh_frame(struct buffer *out, uint64_t address,
                                const struct frame_range *ranges, size_t count);

/* The same piece by piece, on a host that has a row. `origin` is the address of out->data. */
void jitsym__cfi_put_eh_cie(struct buffer *out);
void jitsym__cfi_put_eh_fde(struct buffer *out, uint64_t origin, uint64_t cie_address,
                            const struct frame_range *range);

enum {
    EH_FDE_CODE_SIZE = 12, /* where an FDE has that, in 32 bits */
    SEARCH_HEAD_SIZE = 12
};

/* What .eh_frame_hdr has before its rows. Those, and `to_eh_frame`, count from its start. */
void jitsym__cfi_store_search_head(unsigned char *at, int32_t to_eh_frame, uint32_t count);

/* cfi_reader.c: turns the call frame information that another JIT has written into frame steps. */

/*
 * Reads entries as in .eh_frame, and adds the steps for a block. Of several FDEs it takes the one
 * that covers the address. An only one that does not is taken to begin there. Returns NULL, or what
 * is wrong, as the end of a sentence.
 */
const char *jitsym__cfi_reader_read(struct cursor entries, uint64_t address, uint32_t size,
                                    step_vector *steps);

struct listed_fde {
    struct range code;
    size_t offset; /* in the table */
};

/* A whole section of call frame information, as an object has it. */
struct cfi_table {
    struct cursor entries;
    uint64_t address, text_address; /* from which its relative pointers count */
    bool is_debug_frame;            /* and not .eh_frame */
    VECTOR(struct listed_fde) fdes; /* by address; the caller frees it */
};

/* Fills in the table's `fdes`, which may fail for memory. Returns as above. */
const char *jitsym__cfi_reader_list(struct cfi_table *table);

/*
 * Adds the steps for a function, and returns BLOCK_OWN_FRAME. Returns BLOCK_UNKNOWN_FRAME if steps
 * cannot say its rules, and 0 if the table has none for it.
 */
uint16_t jitsym__cfi_reader_read_listed(const struct cfi_table *table, struct range code,
                                        step_vector *steps);

#endif
