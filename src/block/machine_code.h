/* The little that we read from host code: frame pointer prologues, returns and calls. */
#ifndef JITSYM_BLOCK_MACHINE_CODE_H
#define JITSYM_BLOCK_MACHINE_CODE_H

#include "block/block.h"
#include "util/host.h"

/*
 * Adds the steps of a function that sets up a frame pointer in the usual way, and returns how many
 * epilogues it has found. -1, and no steps, if the code does not begin so.
 */
int jitsym__machine_code_read_frame(const unsigned char *code, uint32_t size, step_vector *steps);

/* Adds the steps that hold after such a prologue. False on a host whose prologue is not known. */
bool jitsym__machine_code_finished_frame(step_vector *steps);

/*
 * Whether the bytes before `end` could be a call instruction. It may say yes wrongly, but never no.
 */
bool jitsym__machine_code_may_end_in_call(const struct host *host, const unsigned char *code,
                                          uint32_t end);

bool jitsym__machine_code_is_aarch64_call(const unsigned char code[4]);

/* The size of the direct jump or call that starts there, on x86 and AArch64. Otherwise 0. */
size_t jitsym__machine_code_jump_size(const unsigned char *code, size_t available);

#endif
