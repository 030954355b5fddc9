/* Deals with whatever has stopped a thread of the host. */
#ifndef JITSYM_TOOL_SERVE_EVENTS_H
#define JITSYM_TOOL_SERVE_EVENTS_H

#include "tool/serve/target.h"

/* Stops every thread, none in the middle of a change to the blocks, and brings our copy up to date.
 */
void events_halt(struct target *target);

/* Afterwards no thread has an event. It halts the others where one needs that. */
void events_deal_with_all(struct target *target);

/* Call it whenever the library may have been loaded. It starts the search for a first block. */
void events_look_for_library(struct target *target);

bool events_is_any_running(const struct target *target);

#endif
