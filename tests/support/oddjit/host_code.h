/* The host's code in oddjit. Each function appends to the cache. */
#ifndef ODDJIT_HOST_CODE_H
#define ODDJIT_HOST_CODE_H

#include "odd.h"

#ifdef __aarch64__
enum {
    JUMP_SIZE = 4,
    CODE_ALIGNMENT = 4,
    CPU_REGISTER = 19 /* by its DWARF number */
};
#else
enum {
    JUMP_SIZE = 5,
    CODE_ALIGNMENT = 1,
    CPU_REGISTER = 3
};
#endif

struct emitter {
    unsigned char *next; /* where it will run */
    ptrdiff_t to_writable;
};

extern const struct jitsym_frame block_frame;

void emit_enter(struct emitter *out); /* takes the CPU and a block */
void emit_leave(struct emitter *out);
void emit_write_to(struct emitter *out, const void *address);
void emit_atomic_increment(struct emitter *out, const void *address);
void emit_system_call(struct emitter *out); /* that changes nothing */
void emit_execute(struct emitter *out, uint64_t pc);
void emit_loop_unless_told(struct emitter *out, const unsigned char *start);

void encode_jump(unsigned char bytes[JUMP_SIZE], ptrdiff_t distance);

#endif
