/* libjitsym: names and lines for generated code, in gdb and in perf. MIT licence. */
#ifndef JITSYM_H
#define JITSYM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Calls return 0, or a negative errno when nothing changed. They copy what they keep and preserve
 * errno. All but jitsym_close() are thread-safe; none is async-signal-safe. With a NULL context or
 * every output off they return 0 at once.
 *
 * Zero a struct that has a struct_size, set that to its sizeof, and fill in the fields you need.
 */

/* One code cache and the guests loaded for it. */
struct jitsym;

/* Outputs. */
enum {
    JITSYM_GDB = 1,     /* gdb's JIT interface, which lldb reads too */
    JITSYM_JITDUMP = 2, /* jit-PID.dump */
    JITSYM_PERFMAP = 4, /* /tmp/perf-PID.map */
    JITSYM_IMAGE = 8    /* the memory from jitsym_cache_map() is a mapped ELF file */
};

/* jitsym_options.flags */
enum {
    JITSYM_IGNORE_ENV = 1,    /* do not read the JITSYM variable */
    JITSYM_FORCE_CATALOG = 2, /* publish guests' functions and lines even if no debugger shows */
    JITSYM_NO_MERGE = 4,      /* keep one debugger entry a block */
    JITSYM_LLDB = 8,          /* name blocks as lldb needs them, even if it does not show */
    JITSYM_MAPPED = 16        /* write the jitdump faster, for readers that come afterwards */
};

/* Log levels. */
enum {
    JITSYM_LOG_ERROR = 1,
    JITSYM_LOG_WARNING = 2,
    JITSYM_LOG_INFO = 3
};

/* jitsym_frame_step.rule. The CFA is the stack pointer before the call that made the frame. */
enum {
    JITSYM_FRAME_CFA = 1,     /* the CFA is reg + offset */
    JITSYM_FRAME_SAVED = 2,   /* the caller's reg is stored at CFA + offset */
    JITSYM_FRAME_RESTORED = 3 /* reg holds the caller's value again */
};

/* A rule that holds from host_offset on. Host registers go by their DWARF numbers. */
struct jitsym_frame_step {
    uint32_t host_offset;
    uint16_t rule, reg;
    int32_t offset;
};

/* How the stack differs from that of a function that was just called. Offsets never decrease. */
struct jitsym_frame {
    size_t struct_size;
    const struct jitsym_frame_step *steps;
    size_t step_count;
};

/* jitsym_register.flags; without either of the first two, a register is an unsigned integer. */
enum {
    JITSYM_REGISTER_SIGNED = 1,
    JITSYM_REGISTER_FLOAT = 2,
    JITSYM_REGISTER_ABSOLUTE = 4 /* offset is an address, and base is unused */
};

/* A guest register, kept in memory at an offset from the host register with DWARF number base. */
struct jitsym_register {
    const char *name;
    intptr_t offset;
    uint16_t base, size; /* size in bytes: a power of two up to 64 */
    uint32_t flags;
};

struct jitsym_options {
    size_t struct_size;
    uint32_t outputs, flags;
    const char *dir; /* for jit-PID.dump and images; NULL: $JITDUMPDIR, else "." */
    /* May run on any thread that calls the library, and must not call it. */
    void (*log)(void *log_data, int level, const char *message);
    void *log_data;
    const struct jitsym_frame *frame; /* of blocks that have none; NULL: just called */
    const struct jitsym_register *registers;
    size_t register_count;
};

/* jitsym_insn.flags */
enum {
    JITSYM_INSN_NO_PC = 1 /* host code of no guest instruction: a slow path, a constant */
};

/* Offsets mark where instructions start and never decrease; of equal ones the last counts. */
struct jitsym_insn {
    uint64_t guest_pc;
    uint32_t host_offset, flags;
};

/* A NULL file or line 0 marks code without a line. */
struct jitsym_line {
    const char *file;
    uint32_t line, host_offset;
};

/* jitsym_block.flags */
enum {
    JITSYM_BLOCK_PERMANENT = 1 /* outlives jitsym_flush() */
};

struct jitsym_block {
    size_t struct_size;
    const void *code; /* the address at which it executes */
    size_t code_size;
    const char *name;                /* NULL: from the guest's symbols, else guest-0xPC */
    const struct jitsym_insn *insns; /* guest PCs to look up, or */
    size_t insn_count;
    const struct jitsym_line *lines; /* lines that the caller knows; not both */
    size_t line_count;
    const struct jitsym_frame *frame; /* NULL: the context's */
    size_t flags;
};

/* Makes a context, which the caller closes. NULL options are all zero. JITSYM adjusts them. */
int jitsym_open(const struct jitsym_options *options, struct jitsym **out);

/* Removes every block and frees the context. No other call on it may be running. */
void jitsym_close(struct jitsym *js);

/* The outputs that work now: one that fails is logged and switched off. Takes no lock. */
uint32_t jitsym_outputs(const struct jitsym *js);

/* Reads a guest's symbols and lines. bias is its run-time minus its link-time address. */
int jitsym_load_elf(struct jitsym *js, const char *path, uint64_t bias);

/* Describes a block, after emitting it and before running it. Evicts any that it overlaps. */
int jitsym_add_block(struct jitsym *js, const struct jitsym_block *block);

/* Removes every block that overlaps the range. Call it before overwriting their code. */
int jitsym_remove(struct jitsym *js, const void *code, size_t size);

/* Removes every block but the permanent ones. Call it before overwriting their code. */
int jitsym_flush(struct jitsym *js);

/* Completes the files, before exec or a raw exit. The context stays usable. */
int jitsym_sync(struct jitsym *js);

/*
 * Maps a code cache, at `at` unless that is NULL, also with no context or output. After a flush,
 * only permanent blocks' bytes remain, and the protection is `prot` again.
 */
int jitsym_cache_map(struct jitsym *js, void *at, size_t size, int prot, void **code);

/* Removes the cache's blocks and unmaps it. A cache outlives its context: then pass NULL. */
int jitsym_cache_unmap(struct jitsym *js, void *code);

#ifdef __cplusplus
}
#endif

#endif
