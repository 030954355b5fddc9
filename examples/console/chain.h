/*
 * Lets perf see the guest's callers: the host's frame pointer heads a list with a node for each
 * guest call under way, which the kernel walks as if they were frames. Generated code calls the
 * functions here, but only if the user has asked for stacks. docs/call-chain.md explains them.
 */
#ifndef CONSOLE_CHAIN_H
#define CONSOLE_CHAIN_H

#include "host.h"

/* Profiles show the guest as called from `caller`. */
void chain_open(struct cpu *cpu, const uint8_t *caller);

/* Each may change the chain's head, and needs the guest's registers in memory. */
void chain_call(struct cpu *cpu, uint32_t return_pc, const void *token);
void chain_jump(struct cpu *cpu, uint32_t is_return, const void *unused); /* to branch_target */
void chain_check_stack(struct cpu *cpu, uint32_t unused, const void *also_unused);

#endif
