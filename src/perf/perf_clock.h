/* The clock of `perf record -k 1`: CLOCK_MONOTONIC as it runs outside any time namespace. */
#ifndef JITSYM_PERF_PERF_CLOCK_H
#define JITSYM_PERF_PERF_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NANOSECONDS INT64_C(1000000000)

/* By how many nanoseconds this process's clock is ahead of perf's. Reads /proc. */
int64_t jitsym__perf_clock_offset(void);

static inline uint64_t perf_clock_now(int64_t offset)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NANOSECONDS + now.tv_nsec - offset;
}

#endif
