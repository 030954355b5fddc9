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
    JITSYM_GDB = 1,      /* gdb's JIT interface, which lldb reads too */
    JITSYM_JITDUMP = 2,  /* jit-PID.dump */
    JITSYM_PERFMAP = 4,  /* /tmp/perf-PID.map */
    JITSYM_IMAGE = 8,    /* the memory from jitsym_cache_map() is a mapped ELF file */
    JITSYM_OBSERVER = 16 /* jitsym_options.observer, which switches this on */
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

/* A NULL file or line 0 marks code without a line. */
struct jitsym_line {
    const char *file;
    uint32_t line, host_offset;
};

/* What a resolver knows of a guest PC. The strings must last until the thread's next look-up. */
struct jitsym_place {
    size_t struct_size;
    const char *function; /* NULL: unknown */
    uint64_t function_start;
    const char *file;
    size_t line;
};

/* The part of a block that belongs to one function. Valid during the callback only. */
struct jitsym_code {
    size_t struct_size;
    const void *code, *bytes; /* where it executes, and where it can be read */
    size_t code_size;
    const char *name;
    const struct jitsym_line *lines; /* with offsets from `code` */
    size_t line_count;
};

/* An output of the caller's own. One callback runs at a time, and none may call the library. */
struct jitsym_observer {
    size_t struct_size;
    void *data;
    void (*added)(void *data, const struct jitsym_code *code);
    void (*removed)(void *data, const void *code, size_t code_size); /* for each that was added */
    void (*flushed)(void *data);                                     /* after a flush's removals */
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
    const char *prefix;   /* goes before every function's name */
    const char *sysroot;  /* holds usr/lib/debug, for guests' separate debug files */
    size_t max_file_size; /* an output whose files would pass it goes off; 0: no cap */
    /* Asked for PCs that no guest names. May run on several threads, and must not call us. */
    void (*resolve)(void *resolve_data, uint32_t space, uint64_t pc, struct jitsym_place *place);
    void *resolve_data;
    const struct jitsym_observer *observer;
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

/* jitsym_block.flags */
enum {
    JITSYM_BLOCK_PERMANENT = 1, /* outlives jitsym_flush() */
    JITSYM_BLOCK_CONTINUES = 2  /* far code of another block: never a function's entry */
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
    const void *bytes;                /* where the code can be read; NULL: at `code` */
    uint32_t flags;
    uint32_t space; /* the guest address space of its PCs */
};

/* For a guest that every address space has, such as a kernel. */
#define JITSYM_ALL_SPACES UINT32_MAX

/* jitsym_guest.flags */
enum {
    JITSYM_GUEST_FD = 1,      /* read `fd`, which stays the caller's */
    JITSYM_GUEST_MAPPING = 2, /* the map_ fields say where it is, in place of `bias` */
    JITSYM_GUEST_TEXT = 4     /* not ELF, but `nm` output or an "ADDRESS [SIZE] NAME" list */
};

struct jitsym_guest {
    size_t struct_size;
    const char *path;  /* with `bytes` or `fd`, only for messages and debug files; may be NULL */
    const void *bytes; /* the file's contents */
    size_t size;
    uint64_t bias;
    uint64_t map_address, map_offset, map_size; /* as the guest gave them to mmap */
    uint32_t flags, space;
    int32_t fd, reserved;
};

struct jitsym_symbol {
    uint64_t address, size; /* size 0: up to the next one */
    const char *name;
    size_t reserved;
};

/* Makes a context, which the caller closes. NULL options are all zero. JITSYM adjusts them. */
int jitsym_open(const struct jitsym_options *options, struct jitsym **out);

/* Removes every block and frees the context. No other call on it may be running. */
void jitsym_close(struct jitsym *js);

/* The outputs that work now: one that fails is logged and switched off. Takes no lock. */
uint32_t jitsym_outputs(const struct jitsym *js);

/* Switches outputs while running. After a time with all off, flush and load the guests again. */
int jitsym_set_outputs(struct jitsym *js, uint32_t outputs);

/* Reads a guest's symbols and lines. bias is its run-time minus its link-time address. */
int jitsym_load_elf(struct jitsym *js, const char *path, uint64_t bias);

/* The same from a descriptor, memory or a mapping, into an address space, or for a text file. */
int jitsym_load_guest(struct jitsym *js, const struct jitsym_guest *guest);

/* Names guest functions, in any order. Pass many at once. */
int jitsym_add_symbols(struct jitsym *js, uint32_t space, const struct jitsym_symbol *symbols,
                       size_t count);

/* Forgets the space's guests that have code in the range. Live blocks keep their names. */
int jitsym_unload(struct jitsym *js, uint32_t space, uint64_t address, uint64_t size);

/* Describes a block, after emitting it and before running it. Evicts any that it overlaps. */
int jitsym_add_block(struct jitsym *js, const struct jitsym_block *block);

/* Call it right after copying the block that starts at `code` to `to`. `bytes` as in the block. */
int jitsym_move(struct jitsym *js, const void *code, const void *to, const void *bytes);

/* Gives the jitdump the patched code of the block that holds `code`. `bytes` as in the block. */
int jitsym_reread(struct jitsym *js, const void *code, const void *bytes);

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

/* Call these around a raw clone() that copies memory. fork() needs none, and they do it no harm. */
void jitsym_before_fork(void);
void jitsym_after_fork_parent(void);
void jitsym_after_fork_child(void);

#ifdef __cplusplus
}
#endif

#endif
