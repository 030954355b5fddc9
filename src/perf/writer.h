/* The ways to get records into the jitdump. Each keeps them through a SIGKILL. */
#ifndef JITSYM_PERF_WRITER_H
#define JITSYM_PERF_WRITER_H

#include "perf/held_file.h"

struct dump_writer {
    /* Appends whole records, all or none. */
    int (*append)(struct held_file *file, const void *records, size_t size);
    /* Makes the file end where its records do. More may follow. */
    int (*complete)(struct held_file *file);
    /* Forgets the file without touching it. */
    void (*abandon)(void);
};

/* One write a call, so the file always ends with the last block. */
extern const struct dump_writer jitsym__direct_writer;

/* Copies into a shared mapping. Until completed, the file ends in zeros. */
extern const struct dump_writer jitsym__mapped_writer;

#endif
