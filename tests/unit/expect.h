#ifndef JITSYM_TESTS_EXPECT_H
#define JITSYM_TESTS_EXPECT_H

#include "read_gdb.h"
#include "read_perf.h"
#include "support.h"

/* What gdb and the jitdump both show at an offset in the arena. `file` is the path's end. */
void expect_at(size_t offset, const char *name, const char *file, int line);

#endif
