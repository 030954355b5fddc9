/* The usual hand-written hook: a debug and a load record through locked, buffered stdio. */
#ifndef BENCH_BASELINE_H
#define BENCH_BASELINE_H

#include <jitsym.h>
#include <stdbool.h>

void baseline_open(bool flush_each_block);
void baseline_load_guest(const char *path);

/* Asks libdwfl for the name and line of every instruction, if the block has those. */
void baseline_add(const struct jitsym_block *block);
void baseline_close(void);

#endif
