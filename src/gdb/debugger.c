#include "gdb/debugger.h"

#include "gdb/descriptor.h"
#include "gdb/state.h"
#include "gdb/traps.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Both debuggers keep a breakpoint on the hook's first instruction. */
bool jitsym__debugger_attached(void)
{
    return jitsym__traps_size_at((const unsigned char *)(uintptr_t)jitsym__descriptor_hook(),
                                 SIZE_MAX);
}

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

static bool traced_by_lldb(void)
{
    char path[64];
    char text[32];
    snprintf(path, sizeof path, "/proc/%ld/comm", jitsym__debugger_tracer());
    read_start_of(path, text, sizeof text);
    return strncmp(text, "lldb", strlen("lldb")) == 0;
}

enum naming jitsym__debugger_naming(void)
{
    struct gdb_state *gdb = &jitsym__gdb;
    bool attached = jitsym__debugger_attached();
    if (attached != gdb->was_attached)
        gdb->lldb_is_seen = attached && traced_by_lldb();
    gdb->was_attached = attached;
    return gdb->lldb_is_expected || gdb->lldb_is_seen ? NAMING_LLDB : NAMING_GDB;
}
