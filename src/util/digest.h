/* Tells whether two files have the same contents. It is no guard against a forger. */
#ifndef JITSYM_UTIL_DIGEST_H
#define JITSYM_UTIL_DIGEST_H

#include <stddef.h>
#include <stdint.h>

/* All zero is that of nothing. */
struct digest {
    uint64_t lanes[4];
};

/* The result depends on how the bytes are split between calls. */
void jitsym__digest_add(struct digest *digest, const void *bytes, size_t size);

/* All of a file, without moving its offset. Returns 0 or a negative errno. */
int jitsym__digest_add_file(struct digest *digest, int fd);

#endif
