/* Turns the call frame information that another JIT has written into frame steps. */
#ifndef JITSYM_ELF_CFI_READER_H
#define JITSYM_ELF_CFI_READER_H

#include "block/block.h"
#include "util/cursor.h"

/*
 * Reads entries as in .eh_frame, and adds the steps for a block. Of several FDEs it takes the one
 * that covers the address. An only one that does not is taken to begin there. Returns NULL, or what
 * is wrong, as the end of a sentence.
 */
const char *jitsym__cfi_reader_read(struct cursor entries, uint64_t address, uint32_t size,
                                    step_vector *steps);

#endif
