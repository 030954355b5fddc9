/*
 * A JIT of numbered x86-64 blocks. Block N is `block_N`, at lines 10N+1, 10N+3 and 10N+5 of
 * blocks.src. It counts its own runs and returns a value that shows whether its code is intact.
 */
#ifndef SCRIPTJIT_JIT_H
#define SCRIPTJIT_JIT_H

#include <jitsym.h>
#include <stdbool.h>

enum {
    MOST_BLOCKS = 1 << 21,
    CACHE_SIZE = 256 << 20
};

struct jit {
    struct jitsym *js;
    unsigned char *writable, *executable;
    size_t size;
    /* Where block N goes: see offset_of(). */
    long stride, regions, shift, wrap;
    long generation; /* changes the code, and with `renamed` the names */
    long renamed, spin;
    const char *name; /* if set, of every block */
    const char *file; /* of its lines */
    uint64_t runs[MOST_BLOCKS];
};

extern struct jit jit;

/* Kinds: private, shared, memfd, dual, sealed (dual for good), unlinked, library and library-fixed.
 */
void jit_map(const char *kind);

/* Makes the cache read-execute and writable again, as a W^X JIT does. */
void jit_flip_protection(void);

unsigned char *jit_address(long number);
void jit_add(long number);
void jit_run(long number);
void jit_remove(long number);
void jit_move(long number); /* by `shift` bytes, from where it would be without them */
void jit_crash_in(long number);

/* Reads guest PCs in hex from a file, and adds one block a line: a byte for each PC, then `ret`. */
void jit_add_guest_blocks(const char *path);
void jit_run_guest_blocks(void); /* each `spin` times */

#endif
