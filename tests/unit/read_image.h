/* Reads the newest image in the current folder, with libelf. */
#ifndef JITSYM_TESTS_READ_IMAGE_H
#define JITSYM_TESTS_READ_IMAGE_H

#include <stddef.h>

/* Calls `visit` for each function, with its offset in the cache. */
void visit_image(void (*visit)(size_t offset, const char *name));

#endif
