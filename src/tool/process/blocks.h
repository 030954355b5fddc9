/*
 * A copy of another process's blocks, by host address and by guest PC. It follows the leaves of
 * each context's index, so that an update reads only those that have changed.
 */
#ifndef JITSYM_TOOL_PROCESS_BLOCKS_H
#define JITSYM_TOOL_PROCESS_BLOCKS_H

#include "tool/process/remote.h"

/* The start of a block's record. It lasts until the next update. */
struct translation {
    uint64_t record; /* its address in the other process */
    struct remote_context *context;
    struct block head; /* followed by its instructions, and by nothing else */
};

/* Needs the blocks to stand still: see library_is_changing(). Returns whether any has changed. */
bool blocks_update(struct library *library);

void blocks_forget(struct remote_context *context);

/* NULL outside generated code. */
const struct translation *blocks_at(const struct library *library, uint64_t address);

typedef void translation_visitor(void *data, const struct translation *translation);

/* Each block that has an instruction with that context_key(). One may come more than once. */
void blocks_visit_key(struct remote_context *context, uint64_t key, translation_visitor *visit,
                      void *data);
void blocks_visit_all(const struct remote_context *context, translation_visitor *visit, void *data);

/* One that the copy may not have yet, for the caller to free. NULL if it cannot be read. */
struct translation *blocks_read_one(const struct library *library, const void *record);

/* Its whole record, loose and with our copy of its owner, for the caller to free. NULL if it cannot
 * be read.
 */
struct block *blocks_read_record(const struct library *library,
                                 const struct translation *translation);

#endif
