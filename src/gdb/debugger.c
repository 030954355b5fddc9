#include "gdb/debugger.h"

#include "gdb/descriptor.h"
#include "gdb/helper.h"
#include "gdb/traps.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool lldb_expected;

/* Both debuggers keep a breakpoint on the hook's first instruction. */
bool jitsym__debugger_attached(void)
{
    return jitsym__trap_size((const unsigned char *)(uintptr_t)__jit_debug_register_code, SIZE_MAX);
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

void jitsym__debugger_expect_lldb(void)
{
    lldb_expected = true;
}

enum naming jitsym__debugger_naming(void)
{
    static bool was_attached;
    static bool lldb_seen;
    bool attached = jitsym__debugger_attached();
    if (attached != was_attached)
        lldb_seen = attached && traced_by_lldb();
    was_attached = attached;
    return lldb_expected || lldb_seen ? NAMING_LLDB : NAMING_GDB;
}

bool jitsym__may_hold_breakpoints(const struct entry *entry)
{
    return jitsym__debugger_attached() &&
           (entry->state == ENTRY_ANNOUNCED || jitsym__helper_has_copy(entry));
}

bool jitsym__entry_holds_breakpoint(const struct entry *entry)
{
    if (!jitsym__may_hold_breakpoints(entry))
        return false;
    for (size_t i = 0; i < entry->list.count; i++) {
        if (jitsym__holds_breakpoint(entry->list.blocks[i]))
            return true;
    }
    return false;
}
