/*
 * Switches the gdb output on for as long as gdb's helper is there, in contexts that lack it.
 *
 * The helper shows such a context's blocks by files that it has made of the records. Those hold
 * only until the blocks change, and gdb would then leave its breakpoints in code that has gone. So
 * the helper asks for the output before it lets the process run, and each call that changes code
 * looks for that request first. Once the debugger has gone, the output goes off again.
 */
#ifndef JITSYM_API_GDB_ON_DEMAND_H
#define JITSYM_API_GDB_ON_DEMAND_H

#include "api/context.h"
#include "gdb/breakpoints/mailbox.h"
#include "util/locks.h"

/* Async-signal-safe. */
bool jitsym__gdb_on_demand_is_wanted(void);

void jitsym__gdb_on_demand_switch(struct jitsym *js);

/* Hold no lock. */
static inline void follow_demand_for_gdb(struct jitsym *js)
{
    uint32_t demand = __atomic_load_n(&jitsym__mailbox.request.wants_gdb_output, __ATOMIC_RELAXED);
    if (demand | js->outputs_on_demand)
        jitsym__gdb_on_demand_switch(js);
}

/* These two go around a change to the blocks, and take and release LOCK_OUTPUTS. */
static inline void take_outputs(struct jitsym *js)
{
    follow_demand_for_gdb(js);
    if (outputs_on(&js->outputs) & JITSYM_GDB & ~js->outputs_with_every_module)
        jitsym__context_catch_up(js);
    jitsym__locks_take(LOCK_OUTPUTS);
}

static inline void release_outputs_of(struct jitsym *js)
{
    jitsym__locks_release(LOCK_OUTPUTS);
    follow_demand_for_gdb(js); /* gdb may have attached in the middle of this call */
}

#endif
