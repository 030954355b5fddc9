#include "util/digest.h"

#include "util/buffer.h"

#include <errno.h>
#include <unistd.h>

enum {
    PIECE_SIZE = 64 << 10
};

/* Each step can be undone, so two inputs that differ in one word never collide. */
static inline void mix(struct digest *digest, const struct digest *words)
{
    for (size_t i = 0; i < COUNT_OF(digest->lanes); i++) {
        uint64_t lane = (digest->lanes[i] ^ words->lanes[i]) * UINT64_C(0x9e3779b97f4a7c15);
        digest->lanes[i] = (lane ^ lane >> 29) + 1;
    }
}

static void add_piece(struct digest *digest, const unsigned char *bytes, size_t size)
{
    struct digest sum = *digest;
    struct digest words = {{size}};
    mix(&sum, &words);
    for (; size >= sizeof words; bytes += sizeof words, size -= sizeof words) {
        memcpy(&words, bytes, sizeof words);
        mix(&sum, &words);
    }
    words = (struct digest){0};
    memcpy(&words, bytes, size);
    mix(&sum, &words);
    *digest = sum;
}

/* In the same pieces as a file, so that its bytes in memory give the same. */
void jitsym__digest_add(struct digest *digest, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += PIECE_SIZE)
        add_piece(digest, (const unsigned char *)bytes + done,
                  size - done < PIECE_SIZE ? size - done : PIECE_SIZE);
}

int jitsym__digest_add_file(struct digest *digest, int fd)
{
    unsigned char *piece = malloc(PIECE_SIZE);
    if (!piece)
        return -ENOMEM;
    ssize_t size;
    for (off_t offset = 0; (size = pread(fd, piece, PIECE_SIZE, offset)) > 0; offset += size)
        add_piece(digest, piece, size);
    int error = size < 0 ? -errno : 0;
    free(piece);
    return error;
}
