/* All of rvjit's use of libjitsym. */
#ifndef RVJIT_SYMBOLS_H
#define RVJIT_SYMBOLS_H

#include "translate.h"

void symbols_open(const struct machine *machine);
void symbols_add_guest(const char *path, uint64_t bias);
void symbols_add_mapping(int fd, uint64_t address, uint64_t size, uint64_t offset);
void symbols_remove_mapping(uint64_t address, uint64_t size);
uint8_t *symbols_map_cache(size_t size); /* NULL on failure */
void symbols_add_prologue(const struct machine *machine, const struct prologue *prologue);
void symbols_add_block(const struct translation *translation);
void symbols_patch(const uint8_t *code, const void *bytes, size_t size);
void symbols_flush(void);

/*
 * Reports a signal that the guest is about to get. If the result is true, the guest does not get
 * it, and goes on from the PC and the registers in memory, which the debugger may have changed.
 */
bool symbols_debugger_withholds(int number);

/* NULL unless the user asked for stacks. The other two are as jitsym_call_room() gives them. */
void *symbols_call_table(void **bottom, void **stack);
const void *symbols_call_token(uint64_t pc);

#endif
