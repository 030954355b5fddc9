#include "util/buffer.h"

enum {
    SMALLEST_CAPACITY = 256
};

bool jitsym__buffer_grow(struct buffer *buffer, size_t more)
{
    if (buffer->failed || buffer->fixed || more > SIZE_MAX / 2 - buffer->size) {
        buffer->failed = true;
        return false;
    }
    size_t capacity = buffer->size * 2 + SMALLEST_CAPACITY;
    if (capacity < buffer->size + more)
        capacity = buffer->size + more;

    unsigned char *data = realloc(buffer->on_heap ? buffer->data : NULL, capacity);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    if (!buffer->on_heap && buffer->size)
        memcpy(data, buffer->data, buffer->size);
    buffer->data = data;
    buffer->capacity = capacity;
    buffer->on_heap = true;
    return true;
}
