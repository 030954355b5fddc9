/*
 * Reads a JIT's own ELF object, as gdb's JIT interface takes it, and makes a record of each of its
 * functions. It needs no context and no lock, and never touches the memory that the object
 * describes. So it also serves for an object that was copied out of another process, if that is of
 * this host's architecture.
 */
#ifndef JITSYM_GUEST_FORMATS_OBJECT_H
#define JITSYM_GUEST_FORMATS_OBJECT_H

#include "block/object.h"
#include "util/log.h"

struct object_request {
    const void *bytes; /* only read, and only during the call */
    size_t size;
    const struct block_owner *owner; /* for the records, which it must outlive; may be all zero */
    const struct logger *log;
    /* The rest is optional. */
    const char *prefix; /* goes before each function's name */
    /*
     * Decides on the frame of a function that has no call frame information. It returns
     * BLOCK_OWN_FRAME and adds the steps, or BLOCK_UNKNOWN_FRAME, or 0 for the owner's frame.
     * Without it, such a frame is unknown.
     */
    uint16_t (*guess_frame)(const void *data, struct range code, step_vector *steps);
    const void *guess_data;
};

/*
 * On success the object has at least one function, and the caller frees it with
 * jitsym__object_free(). Every error but -ENOMEM is logged with its cause: -ENOEXEC for a damaged
 * or foreign file, -EINVAL for wrong addresses, -ENODATA for one without functions, -E2BIG, and
 * -ENOTSUP for what the library cannot read.
 */
int jitsym__object_read(const struct object_request *request, struct object **out);

/* Logs why the object cannot be used, and gives the error. The format must be a literal. */
#define REFUSE_OBJECT(log, error, ...)                                                             \
    LOG_FAILURE(log, error, "the object is refused: " __VA_ARGS__)

#endif
