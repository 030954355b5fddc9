#include "gdb/list/debugger.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void read_start_of(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (fd >= 0)
        close(fd);
}

long jitsym__debugger_tracer(void)
{
    static const char label[] = "\nTracerPid:";
    char text[512];
    read_start_of("/proc/thread-self/status", text, sizeof text);
    const char *field = strstr(text, label);
    return field ? strtol(field + strlen(label), NULL, 10) : 0;
}

bool jitsym__debugger_has_one_thread(void)
{
    const nlink_t links_of_empty_folder = 2;
    struct stat threads;
    return stat("/proc/self/task", &threads) == 0 && threads.st_nlink == links_of_empty_folder + 1;
}

static bool traced_by_lldb(void)
{
    char path[64];
    char text[32];
    snprintf(path, sizeof path, "/proc/%ld/comm", jitsym__debugger_tracer());
    read_start_of(path, text, sizeof text);
    return strncmp(text, "lldb", strlen("lldb")) == 0;
}

static bool lldb_is_expected;

void jitsym__debugger_expect_lldb(void)
{
    lldb_is_expected = true;
}

enum naming jitsym__debugger_naming(void)
{
    static bool was_attached;
    static bool lldb_is_seen;
    bool attached = jitsym__debugger_attached();
    if (attached != was_attached)
        lldb_is_seen = attached && traced_by_lldb();
    was_attached = attached;
    return lldb_is_expected || lldb_is_seen ? NAMING_LLDB : NAMING_GDB;
}
