/* Reads the jitdump and the perf map, by perf's specification and not the library's structs. */
#ifndef JITSYM_TESTS_READ_PERF_H
#define JITSYM_TESTS_READ_PERF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct load {
    const char *name;
    const unsigned char *code;
    uint64_t address, size;
    uint32_t pid, tid;
    const char *lines; /* the debug record's entries */
    uint64_t line_count;
    bool has_unwinding;
};

struct dump {
    char *bytes;
    size_t size;
    size_t unused; /* zeros or a cut record at the end */
    struct load *loads;
    size_t count;
};

/* These point to static buffers. */
const char *dump_path(pid_t pid);
const char *map_path(pid_t pid);

/* Also checks the header, the order of records and timestamps, and that indexes are unique. */
struct dump read_dump(const char *path);
void free_dump(struct dump *dump);

size_t own_load_count(void);

/* The last load that covers the address, or NULL. */
const struct load *load_at(const struct dump *dump, const void *address);

/* 0 where there is no line. */
uint32_t line_at(const struct load *load, const void *address, const char **file);

#endif
