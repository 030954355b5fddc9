#ifndef JITSYM_GUEST_FORMATS_SOURCE_FILE_H
#define JITSYM_GUEST_FORMATS_SOURCE_FILE_H

#include "jitsym.h"

/* Returns a descriptor of our own for the guest's path or descriptor, or a negative errno. */
int jitsym__open_guest_file(const struct jitsym_guest *source, uint64_t *size, const char **cause);

#endif
