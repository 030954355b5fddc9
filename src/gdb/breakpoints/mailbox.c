#include "gdb/breakpoints/mailbox.h"

#include "block/anchor.h"

struct mailbox jitsym__mailbox;

void jitsym__mailbox_open(void (*hook)(void))
{
    jitsym__mailbox.report.host = jitsym__host();
    jitsym__mailbox.report.anchor = jitsym__anchor;
    jitsym__mailbox.report.hook = hook;
}
