/* Instructions that generated code leaves to C. The registers and the PC are in memory for them. */
#ifndef CONSOLE_HELPERS_H
#define CONSOLE_HELPERS_H

#include "instructions.h"

helper_function helper_multiply, helper_accumulate, helper_divide, helper_move_if,
    helper_count_leading, helper_extract, helper_insert, helper_swap_bytes, helper_extend_sign,
    helper_load_part, helper_store_part, helper_store_conditional, helper_trap_if, helper_break,
    helper_unknown;

#endif
