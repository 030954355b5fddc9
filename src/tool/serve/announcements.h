/* When the debugger must be stopped to read the list of libraries. */
#ifndef JITSYM_TOOL_SERVE_ANNOUNCEMENTS_H
#define JITSYM_TOOL_SERVE_ANNOUNCEMENTS_H

#include "tool/serve/target.h"

/* True once for each change of the files that it would not learn of by itself. */
bool announcements_are_due(struct target *target);

#endif
