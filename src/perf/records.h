/* A block as jitdump records: debug, unwinding and load for each of its stretches. */
#ifndef JITSYM_PERF_RECORDS_H
#define JITSYM_PERF_RECORDS_H

#include "core/block.h"

struct record_stamp {
    uint64_t timestamp, next_index;
    uint32_t pid, tid;
    bool repeats; /* the block is not a new translation */
};

/* Advances stamp->next_index. */
void jitsym__put_records(struct buffer *out, const struct block *block, const unsigned char *code,
                         struct record_stamp *stamp);

#endif
