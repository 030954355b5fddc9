#ifndef JITSYM_UTIL_HEAP_H
#define JITSYM_UTIL_HEAP_H

#include <stddef.h>

/* malloc(), for the many small records that make the heap grow. */
void *jitsym__heap_allocate(size_t size);

#endif
