/* What the unit tests share: a context in a scratch folder, its log, and memory for blocks. */
#ifndef JITSYM_TESTS_SUPPORT_H
#define JITSYM_TESTS_SUPPORT_H

#include <errno.h>
#include <jitsym.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
    FILE_OUTPUTS = JITSYM_JITDUMP | JITSYM_PERFMAP,
    USUAL_OUTPUTS = JITSYM_GDB | FILE_OUTPUTS,
    ARENA_SIZE = 4 << 20
};

/* Readable bytes that stand for code. */
extern unsigned char *arena;

/* The context of the running test, which is closed after it. */
extern struct jitsym *js;

/* Every message so far, a line each. */
extern char logged[];

/* The running test's folder, and flags for every context that it opens. */
extern char scratch_folder[];
extern uint32_t extra_flags;

struct jitsym_options options_for(uint32_t outputs);
void open_with(uint32_t outputs);

struct jitsym_block named_block(const char *name, size_t offset, size_t size);
void add(struct jitsym_block block);

int count_of(const char *text, const char *part);
#define assert_logged(part) assert_int_not_equal(count_of(logged, part), 0)

/* Zero-terminated; the caller frees it. */
char *read_file(const char *path, size_t *size);
void write_file(const char *path, const void *bytes, size_t size);

/* Runs the body in a process and a folder of its own, since the library's files are a process's. */
void run_isolated(void **body);
#define ISOLATED(body)                                                                             \
    {                                                                                              \
#body, run_isolated, NULL, NULL, (void *)(body)                                            \
    }

#endif
