/*
 * Lets perf see the guest's callers: rbp heads a list with a node for each guest call under way,
 * which the kernel walks as if they were frames. Nothing is emitted unless the user asked for it.
 */
#ifndef RVJIT_CHAIN_H
#define RVJIT_CHAIN_H

#include "machine.h"
#include "x86.h"

/* Once the guest has its stack. Profiles show the guest as called from `caller`. */
void chain_open(struct machine *machine, const uint8_t *caller);

/* For the end of the prologue, and for the start of the epilogue. */
void chain_emit_entry(struct emitter *out, const struct machine *machine);
void chain_emit_exit(struct emitter *out, const struct machine *machine);

/*
 * For a jal or jalr at `pc`. Returns whether it can change the chain; if so, chain_emit_switch()
 * must come just before the jump. Both leave rax and rcx alone.
 */
bool chain_emit_preparation(struct emitter *out, const struct machine *machine, uint32_t word,
                            uint64_t pc);
void chain_emit_switch(struct emitter *out);

#endif
