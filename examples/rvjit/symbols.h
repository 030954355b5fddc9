/* All of rvjit's use of libjitsym. */
#ifndef RVJIT_SYMBOLS_H
#define RVJIT_SYMBOLS_H

#include "translate.h"

void symbols_open(const struct machine *machine);
void symbols_add_guest(const char *path, uint64_t bias);
uint8_t *symbols_map_cache(size_t size); /* NULL on failure */
void symbols_add_prologue(const struct prologue *prologue);
void symbols_add_block(const struct translation *translation);
void symbols_patch(const uint8_t *code, const void *bytes, size_t size);
void symbols_flush(void);

void *symbols_call_table(void); /* NULL unless the user asked for stacks */
const void *symbols_call_token(uint64_t pc);

#endif
