/* What the benchmarks' programs share. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <err.h>
#include <jitsym.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 128,
    LINES = 4 /* or guest instructions, in a block */
};

static inline double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The bytes that the process has in memory, apart from those of files. */
static inline size_t private_memory(void)
{
    size_t resident = 0;
    size_t of_files = 0;
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file || fscanf(file, "%*s %zu %zu", &resident, &of_files) != 2)
        err(1, "/proc/self/statm");
    fclose(file);
    return (resident - of_files) * sysconf(_SC_PAGESIZE);
}

static inline unsigned char *map_code(size_t block_count)
{
    size_t size = (block_count + 1) * BLOCK_SIZE;
    void *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        err(1, "mmap");
    return memset(code, 0x90, size);
}

static inline void check(int error, const char *call)
{
    if (error)
        errx(1, "%s: %s", call, strerror(-error));
}

#endif
