/* All that the emulator tells libjitsym. */
#ifndef CONSOLE_SYMBOLS_H
#define CONSOLE_SYMBOLS_H

#include "translate.h"

/* Call it once the guest's memory is there. It also has the guest's crashes reported. */
void symbols_open(const struct cpu *cpu);
void symbols_add_guest(const char *elf_path);
bool symbols_debugger_is_attached(void);

/* NULL if there is no memory. */
uint8_t *symbols_map_cache(size_t size);
void symbols_add_trampoline(const struct trampoline *trampoline);
void symbols_add_block(const struct translation *translation);
void symbols_patch(const uint8_t *code, const void *bytes, size_t size);
void symbols_remove_block(const uint8_t *code, size_t size);
void symbols_flush(void);

#endif
