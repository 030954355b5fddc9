/*
 * gdb compiles a breakpoint's condition to the bytecode of its "agent expressions", and hands that
 * over. So a false one costs no round trip.
 */
#ifndef JITSYM_TOOL_SERVE_CONDITIONS_H
#define JITSYM_TOOL_SERVE_CONDITIONS_H

#include "util/buffer.h"

/* Each returns false if the value cannot be had. */
struct condition_source {
    bool (*read_register)(void *data, size_t index, uint64_t *value);
    bool (*read_memory)(void *data, uint64_t address, size_t size, uint64_t *value);
    void *data;
};

void conditions_add(struct buffer *conditions, const struct buffer *bytecode);

/* False only if there are some, and each is false. gdb looks again at one that fails to run. */
bool conditions_may_hold(const struct buffer *conditions, const struct condition_source *source);

#endif
