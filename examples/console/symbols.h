/* All that the emulator tells libjitsym. */
#ifndef CONSOLE_SYMBOLS_H
#define CONSOLE_SYMBOLS_H

#include "translate.h"

/* Call it once the guest's memory is there. It also has the guest's crashes reported. */
void symbols_open(const struct cpu *cpu);
void symbols_add_guest(const char *elf_path);
bool symbols_debugger_is_attached(void);

/*
 * Reports a signal that the guest is about to get. If the result is true, the guest does not get
 * it, and goes on from the PC and the registers in memory, which the debugger may have changed.
 */
bool symbols_debugger_withholds(int number);

/* NULL if there is no memory. */
uint8_t *symbols_map_cache(size_t size);
void symbols_add_trampoline(const struct trampoline *trampoline);
void symbols_add_block(const struct translation *translation);
void symbols_patch(const uint8_t *code, const void *bytes, size_t size);
void symbols_remove_block(const uint8_t *code, size_t size);
void symbols_flush(void);

/* For chain.h. There is no table unless the user has asked for stacks. */
void *symbols_call_table(void **bottom, void **stack); /* see jitsym_call_room(3) */
const void *symbols_call_token(uint32_t pc);

#endif
