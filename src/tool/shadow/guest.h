/* Reads the guest's files. */
#ifndef JITSYM_TOOL_SHADOW_GUEST_H
#define JITSYM_TOOL_SHADOW_GUEST_H

#include "tool/shadow/shadow.h"

/* Exits with the reason if there can be no shadow. The digest, in hex, and sysroot may be NULL. */
void guest_open(struct shadow *shadow, const char *path, const char *digest, char *sysroot);

/* A global symbol if there is one, or else any of that name, or NULL. */
const struct named_address *guest_find_name(const struct shadow *shadow, const char *name);

#endif
