#include "perf/leftovers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    START_TIME_FIELD = 22 /* of /proc/PID/stat, in which the program's name is the second */
};

/* A file's time can lag behind the clock by one of the kernel's ticks. In seconds. */
static const double file_time_lag = 0.02;

static double in_seconds(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds_on(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return in_seconds(now);
}

/* In seconds since 1970; 0 if /proc does not say. */
static double process_start_time(void)
{
    char text[1024] = "";
    FILE *status = fopen("/proc/self/stat", "re");
    if (!status)
        return 0;
    size_t length = fread(text, 1, sizeof text - 1, status);
    fclose(status);
    const char *field = memrchr(text, ')', length);
    for (int number = 2; field && number < START_TIME_FIELD; number++)
        field = strchr(field + 1, ' ');
    if (!field)
        return 0;
    double since_boot = (double)strtoull(field, NULL, 10) / (double)sysconf(_SC_CLK_TCK);
    return seconds_on(CLOCK_REALTIME) - seconds_on(CLOCK_BOOTTIME) + since_boot;
}

static void find_highest_ends(struct leftovers *leftovers, size_t first)
{
    uint64_t highest = first ? leftovers->items[first - 1].highest_end : 0;
    for (struct leftover *line = leftovers->items + first;
         line < leftovers->items + leftovers->count; line++) {
        highest = line->code.end > highest ? line->code.end : highest;
        if (highest == line->highest_end)
            return;
        line->highest_end = highest;
    }
}

static int list_lines(struct leftovers *leftovers, FILE *file)
{
    char *text = NULL;
    size_t room = 0;
    uint64_t offset = 0;
    for (ssize_t size; (size = getline(&text, &room, file)) > 0; offset += size) {
        char *rest;
        uint64_t start = strtoull(text, &rest, 16);
        uint64_t end = start + strtoull(rest, NULL, 16);
        if (start < end)
            vector_push(leftovers, (struct leftover){{start, end}, 0, offset, size});
    }
    free(text);
    if (leftovers->failed || !feof(file)) {
        vector_free(leftovers);
        return -ENOMEM;
    }
    vector_sort(leftovers, compare_addresses);
    if (leftovers->count)
        find_highest_ends(leftovers, 0);
    return 0;
}

int jitsym__leftovers_read(struct leftovers *leftovers, struct held_file *map)
{
    struct stat status;
    if (!map->size)
        return 0;
    if (fstat(map->fd, &status) != 0)
        return -errno;
    if (in_seconds(status.st_mtim) + file_time_lag < process_start_time())
        return jitsym__held_file_cut(map, 0);
    int fd = fcntl(map->fd, F_DUPFD_CLOEXEC, 0);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    if (!file) {
        int error = -errno;
        close(fd);
        return error;
    }
    rewind(file);
    int error = list_lines(leftovers, file);
    fclose(file);
    return error;
}

/* Readers pass over empty lines. */
static int overwrite_line(struct held_file *map, const struct leftover *line)
{
    char breaks[256];
    memset(breaks, '\n', sizeof breaks);
    int error = jitsym__held_file_check(map);
    if (error || map->size < line->offset + line->size)
        return error;
    /* Linux ignores the offset of a write under O_APPEND. */
    if (fcntl(map->fd, F_SETFL, 0) != 0)
        return -errno;
    for (uint64_t done = 0; !error && done < line->size; done += sizeof breaks)
        error = jitsym__held_file_write_at(
            map, breaks, line->size - done < sizeof breaks ? line->size - done : sizeof breaks,
            line->offset + done);
    return fcntl(map->fd, F_SETFL, O_APPEND) == 0 ? error : -errno;
}

int jitsym__leftovers_erase(struct leftovers *leftovers, struct held_file *map, struct range code)
{
    const uint64_t last = code.end - 1;
    int error = 0;
    for (size_t i = vector_first_above(leftovers, &last, compare_addresses);
         !error && i-- && leftovers->items[i].highest_end > code.start;) {
        struct leftover *line = &leftovers->items[i];
        if (line->code.end <= code.start || line->code.end == line->code.start)
            continue;
        error = overwrite_line(map, line);
        line->code.end = line->code.start;
        find_highest_ends(leftovers, i);
    }
    return error;
}
