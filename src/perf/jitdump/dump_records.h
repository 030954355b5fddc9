/* A block as jitdump records: debug, unwinding and load for each of its stretches. */
#ifndef JITSYM_PERF_JITDUMP_DUMP_RECORDS_H
#define JITSYM_PERF_JITDUMP_DUMP_RECORDS_H

#include "block/block.h"
#include "block/sources.h"
#include "perf/jitdump/jitdump_format.h"
#include "util/host.h"

struct record_options {
    bool repeats; /* the block is not a new translation */
    bool has_unwinding;
    bool follows_flush; /* its own debug record must take the place of the flush's */
    const char *texts;  /* as in `struct change` */
};

struct record_stamp {
    uint64_t timestamp, next_index;
    uint32_t pid, tid;
};

static inline struct jitdump_header dump_header(uint32_t pid, uint64_t timestamp)
{
    return (struct jitdump_header){
        .magic = JITDUMP_MAGIC,
        .version = JITDUMP_VERSION,
        .total_size = sizeof(struct jitdump_header),
        .elf_mach = jitsym__host_machine(),
        .pid = pid,
        .timestamp = timestamp,
    };
}

/* Returns the index that the load after these is to have. */
uint64_t jitsym__dump_records_put(struct buffer *out, const struct block *block,
                                  const unsigned char *code, struct record_options options,
                                  const struct record_stamp *stamp);

/* A debug record too, which other readers drop when the next block's own arrives. */
void jitsym__dump_records_put_flush(struct buffer *out, const struct record_stamp *stamp);

/*
 * A source's text from the offset on, for the block at the address. It goes in a debug record,
 * which other readers drop when that block's own arrives.
 */
void jitsym__dump_records_put_source(struct buffer *out, uint64_t address,
                                     const struct source *source, size_t offset,
                                     const struct record_stamp *stamp);

#endif
