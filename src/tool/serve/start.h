/* How the target gets its process, and how it lets go. */
#ifndef JITSYM_TOOL_SERVE_START_H
#define JITSYM_TOOL_SERVE_START_H

#include "tool/serve/target.h"

/*
 * Each gives the first stop, and returns NULL. Or it returns what the user should do, for the
 * caller to free, and the target has no process.
 */
char *start_by_launch(struct target *target, const struct launch *launch, struct stop *stop);
char *start_by_attach(struct target *target, pid_t id, struct stop *stop);
char *start_from_core(struct target *target, const char *path, struct stop *stop);

/* The process goes on with no trace of us. */
void start_detach(struct target *target);
void start_kill(struct target *target);

#endif
