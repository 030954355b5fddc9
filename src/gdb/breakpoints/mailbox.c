#include "gdb/breakpoints/mailbox.h"

static _Alignas(LONGEST_TRAP) unsigned char sites_anchor[LONGEST_TRAP];

struct mailbox jitsym__mailbox;

void jitsym__mailbox_open(void (*hook)(void))
{
    jitsym__mailbox.report.host = jitsym__host();
    jitsym__mailbox.report.anchor = sites_anchor;
    jitsym__mailbox.report.hook = hook;
}
