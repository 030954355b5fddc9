/* One function's guest instructions, each with its samples and the host code that it became. */
#ifndef JITSYM_TOOL_REPORT_FUNCTION_VIEW_H
#define JITSYM_TOOL_REPORT_FUNCTION_VIEW_H

#include "tool/report/host_disassembly.h"
#include "tool/report/profile.h"

struct function_view {
    row_list instructions; /* by function, and then by guest PC */
    /* Their host code, in the same order. Each has none, one, or several if it lies in parts. */
    VECTOR(struct host_piece) pieces;
    VECTOR(const struct report_row *) owners; /* of each piece */
};

/*
 * Of every function of that name, or else of those that have an instruction at that hex PC. Exits
 * if there is none.
 */
struct function_view view_functions(struct profile *profile, const char *name_or_pc);

#endif
