/* The two forms of a report. */
#ifndef JITSYM_TOOL_REPORT_OUTPUT_H
#define JITSYM_TOOL_REPORT_OUTPUT_H

#include "tool/report/function_view.h"

/* tables.c */

/* Whether --table knows that name. */
bool is_table_name(const char *name);

/* One table, or all for NULL, with at most so many rows in each. 0 rows fill one screen. */
void print_tables(const struct profile *profile, const char *only, size_t rows);

void print_function_view(const struct profile *profile, const struct function_view *view);

/* json.c. The view may be NULL. */
void print_json(const struct profile *profile, const struct function_view *view);

#endif
