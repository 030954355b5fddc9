/* How each instruction of the guest finds its caller. */
#ifndef JITSYM_TOOL_SHADOW_ROWS_H
#define JITSYM_TOOL_SHADOW_ROWS_H

#include "tool/shadow/shadow.h"

/* In place of an offset from the CFA. */
enum {
    STILL_IN_REGISTER = INT32_MAX,
    LOST = INT32_MIN
};

/* It holds up to the next one's start. */
struct frame_row {
    uint64_t start;
    int32_t cfa_offset;
    uint16_t cfa_register;    /* NO_REGISTER: nothing is known here */
    uint16_t return_register; /* if the return address is still in one */
    int32_t return_offset;    /* LOST in the outermost frame */
    int32_t saved[MOST_KEPT]; /* in the order of the ABI's kept registers */
};

typedef VECTOR(struct frame_row) row_vector;

/* From the guest's call frame information. The last row knows nothing. */
void rows_read(const struct shadow *shadow, row_vector *rows);

/* That of a function that was just called, on a machine with a link register. */
struct frame_row rows_at_entry(const struct abi *abi, uint64_t start);

/* Drops a row that says the same as the last. */
void rows_add(row_vector *rows, const struct frame_row *row);

#endif
