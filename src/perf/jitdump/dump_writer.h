/* The three ways to get records into the jitdump. Each keeps them through a SIGKILL. */
#ifndef JITSYM_PERF_JITDUMP_DUMP_WRITER_H
#define JITSYM_PERF_JITDUMP_DUMP_WRITER_H

#include "perf/held_file.h"
#include "perf/jitdump/prefault.h"
#include "perf/jitdump/spool.h"

struct dump_writer {
    struct prefault prefault; /* of the window */
    struct held_file file;
    struct spool spool; /* under `jitsym record`; if it has a slot, the rest is unused */
    /*
     * Copies into a shared mapping, and until it is completed the file ends in zeros. Otherwise
     * each append is one write, and the file always ends with the last block.
     */
    bool is_mapped;
    /* The end of the file: records up to `used`, then zeros. */
    struct window {
        unsigned char *memory;
        uint64_t offset;
        size_t size, used;
        bool is_refused; /* by a limit, a full disk or a file system; plain writes go on */
    } window;
};

/* Appends whole records, all or none. */
int jitsym__dump_writer_append(struct dump_writer *writer, const void *records, size_t size);

/* Makes the file end where its records do. More may follow. */
int jitsym__dump_writer_complete(struct dump_writer *writer);

/* Closes the file without touching it. */
void jitsym__dump_writer_abandon(struct dump_writer *writer);

#endif
