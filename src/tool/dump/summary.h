/* jitsym dump --summary */
#ifndef JITSYM_TOOL_DUMP_SUMMARY_H
#define JITSYM_TOOL_DUMP_SUMMARY_H

#include "tool/dump_reader.h"

/* Reads the rest of the dump, and returns how many blocks have bad lines. */
size_t print_summary(struct dump_reader *reader, bool json);

#endif
