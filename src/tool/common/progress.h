/* A line on a terminal, once work has taken half a second. */
#ifndef JITSYM_TOOL_COMMON_PROGRESS_H
#define JITSYM_TOOL_COMMON_PROGRESS_H

#include <stdint.h>

/* Cheap enough for every record. */
void show_progress(const char *step, uint64_t done, uint64_t total);
void end_progress(void);

#endif
