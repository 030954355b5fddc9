/* Frames of RV64 code that has no call frame information, by following its instructions. */
#ifndef JITSYM_TOOL_SHADOW_RISCV_ROWS_H
#define JITSYM_TOOL_SHADOW_RISCV_ROWS_H

#include "tool/shadow/rows.h"

/* False, and nothing is added, if the function's code is not in the file. */
bool riscv_rows_add(const struct shadow *shadow, const struct symbol *function, row_vector *rows);

#endif
