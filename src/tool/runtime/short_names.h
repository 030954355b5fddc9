/* The names that a user would give `break`, inside those that runtimes give perf. */
#ifndef JITSYM_TOOL_RUNTIME_SHORT_NAMES_H
#define JITSYM_TOOL_RUNTIME_SHORT_NAMES_H

#include "util/buffer.h"

/* Appends each with a line feed, as a scope's `aliases` are. A name may have none. */
void short_names_put(struct buffer *out, const char *name);

#endif
