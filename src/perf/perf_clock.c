#include "perf/perf_clock.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The offsets in /proc are those of the namespace that a child would get. */
static bool shares_namespace_with_children(void)
{
    struct stat own;
    struct stat children;
    return stat("/proc/self/ns/time", &own) == 0 &&
           stat("/proc/self/ns/time_for_children", &children) == 0 && own.st_ino == children.st_ino;
}

int64_t jitsym__perf_clock_offset(void)
{
    int fd = shares_namespace_with_children()
                 ? open("/proc/self/timens_offsets", O_RDONLY | O_CLOEXEC)
                 : -1;
    if (fd < 0)
        return 0;
    /* Its first line is "monotonic SECONDS NANOSECONDS". */
    char text[128] = "";
    ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    char *rest = size > 0 ? text + strcspn(text, " ") : text;
    int64_t seconds = strtoll(rest, &rest, 10);
    return seconds * NANOSECONDS + strtoll(rest, NULL, 10);
}
