/* A perf map or a jitdump that its runtime is still writing. Each byte of it is read once. */
#ifndef JITSYM_TOOL_RUNTIME_RUNTIME_FILE_H
#define JITSYM_TOOL_RUNTIME_RUNTIME_FILE_H

#include "tool/dump/dump_reader.h"
#include "tool/runtime/code_map.h"
#include "util/map.h"

enum {
    REMEMBERED_BYTES = 256
};

struct runtime_file {
    int descriptor;
    const char *path;
    bool is_dump;
    /* It was written to after the core file, so some of its entries may lie in the future. */
    bool is_later_than_memory;

    /* The rest starts all zero. */
    const unsigned char *bytes; /* mapped; they move when the file grows */
    size_t size, read_size;
    size_t line_count;
    /* Copies of the first and last bytes that were read, which show if the file is written anew. */
    unsigned char first_bytes[REMEMBERED_BYTES], last_bytes[REMEMBERED_BYTES];
    bool has_said_damage, has_said_lag;

    /* For a jitdump. */
    struct dump_reader reader;
    struct load_place waiting; /* the records that have come before their load */
    size_t judged_size;        /* at which reader.shifts_lines was last decided */
    struct map addresses;      /* of the loads, by their code index */
};

struct runtime_files {
    VECTOR(struct runtime_file); /* must not grow once it has been read */
    bool has_both_kinds;
    /*
     * A runtime may write each entry to both kinds of file, of which either may lag. By an entry's
     * address: how many more entries the jitdumps have had there than the perf maps, with a sign.
     */
    struct map lead_of_dumps;
    struct code_map code;
};

/* Reads what has been appended. False if what was read earlier no longer holds. */
bool runtime_files_read(struct runtime_files *files);

/* The piece as a load, for record_from_load(). It lasts until the next call of either function. */
struct dump_load runtime_file_load_of(const struct piece *piece);

#endif
