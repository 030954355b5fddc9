#include "tool/common/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    CALLS_A_CHECK = 1024,
    FIRST_DELAY_MS = 500,
    INTERVAL_MS = 100
};

static bool shown;

void show_progress(const char *step, uint64_t done, uint64_t total)
{
    static unsigned calls;
    static uint64_t due_ms;
    if (calls++ % CALLS_A_CHECK)
        return;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t now_ms = now.tv_sec * UINT64_C(1000) + now.tv_nsec / 1000000;
    if (!due_ms)
        due_ms = isatty(STDERR_FILENO) ? now_ms + FIRST_DELAY_MS : UINT64_MAX;
    if (now_ms < due_ms)
        return;
    due_ms = now_ms + INTERVAL_MS;
    fprintf(stderr, "\rjitsym: %s: %d%%\033[K", step, (int)(done * 100 / (total ? total : 1)));
    shown = true;
}

void end_progress(void)
{
    if (shown)
        fputs("\r\033[K", stderr);
    shown = false;
}
