/* Finds the block that a stopped thread runs, also from inside a helper or a signal handler. */
#ifndef JITSYM_TOOL_PROCESS_STACK_H
#define JITSYM_TOOL_PROCESS_STACK_H

#include "tool/process/blocks.h"

/* The innermost frame of generated code that has guest instructions. */
struct block_frame {
    enum {
        FRAME_NONE,
        FRAME_INNERMOST,   /* the thread is in the block itself */
        FRAME_INTERRUPTED, /* a signal handler will return to `pc` */
        FRAME_CALLING      /* a helper will return to `pc` */
    } kind;
    uint64_t pc;
    uint64_t registers[MOST_DWARF_REGISTERS]; /* by their DWARF numbers */
    uint32_t known;                           /* a bit for each of those */
};

/* All zero but the library is ready for use. */
struct stack_walker {
    const struct library *library;
    const struct block_frame *given_frame; /* if not NULL, a gdb has unwound the stack for us */
    struct Dwfl *files;
    uint64_t hash_of_files;
    struct thread *thread; /* during a walk */
};

struct block_frame stack_find_block(struct stack_walker *walker, struct thread *thread);

void stack_walker_free(struct stack_walker *walker);

/* An address inside the host instruction that the frame is at. */
static inline uint64_t frame_address(const struct block_frame *frame)
{
    return frame->pc - (frame->kind == FRAME_CALLING);
}

#endif
