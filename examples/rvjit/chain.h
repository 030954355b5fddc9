/*
 * Lets perf see the guest's callers: the host's frame pointer heads a list with a node for each
 * guest call under way, which the kernel walks as if they were frames. Nothing is emitted unless
 * the user asked for it.
 */
#ifndef RVJIT_CHAIN_H
#define RVJIT_CHAIN_H

#include "machine.h"

/* Once the guest has its stack. Profiles show the guest as called from `caller`. */
void chain_open(struct machine *machine, const uint8_t *caller);

/* For the end of the prologue, and for the start of the epilogue. */
void chain_emit_entry(struct emitter *out, const struct machine *machine);
void chain_emit_exit(struct emitter *out, const struct machine *machine);

/*
 * For a jal, or a jalr with its target in RESULT. Returns whether it can change the chain; if so,
 * chain_emit_switch() must come just before the jump. Both leave RESULT alone.
 */
bool chain_emit_preparation(struct emitter *out, const struct machine *machine, uint32_t word,
                            uint64_t pc, uint64_t next_pc);
void chain_emit_switch(struct emitter *out);

/* For before and after an instruction that may give the guest another stack. */
void chain_emit_before_new_sp(struct emitter *out, const struct machine *machine);
void chain_emit_after_new_sp(struct emitter *out, const struct machine *machine);

/* Ends the call that was made at `sp`, on any stack, and returns the chain's head after that. */
struct chain_node *chain_return(struct chain *chain, uint32_t sp, uint32_t pc);

#endif
