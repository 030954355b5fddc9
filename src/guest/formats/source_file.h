#ifndef JITSYM_GUEST_FORMATS_SOURCE_FILE_H
#define JITSYM_GUEST_FORMATS_SOURCE_FILE_H

#include "jitsym.h"

#include <stdbool.h>

/* Returns a descriptor of our own for the guest's path or descriptor, or a negative errno. */
int jitsym__source_file_open(const struct jitsym_guest *source, uint64_t *size, const char **cause);

/* Takes at most four bytes. False too if the file cannot be read. */
bool jitsym__source_file_begins_with(const struct jitsym_guest *source, const char *magic);

/* The absolute path of what that opened, for the caller to free. NULL with errno set if none. */
char *jitsym__source_file_path(const struct jitsym_guest *source, int fd);

#endif
