#include "gdb/breakpoints/mailbox.h"

#include "block/anchor.h"
#include "gdb/list/descriptor.h"

struct mailbox jitsym__mailbox;

void jitsym__mailbox_open(void (*hook)(void))
{
    jitsym__mailbox.report.empty_file = jitsym__descriptor_empty_file().symfile_addr;
    jitsym__mailbox.report.host = jitsym__host();
    jitsym__mailbox.report.anchor = jitsym__anchor;
    jitsym__mailbox.report.hook = hook;
}
