/* libjitsym: names and lines for generated code, in gdb and in perf. MIT licence. */
#ifndef JITSYM_H
#define JITSYM_H

#include <stddef.h>
#include <stdint.h>

#define JITSYM_VERSION_MAJOR 0
#define JITSYM_VERSION_MINOR 3
#define JITSYM_VERSION_PATCH 0
#define JITSYM_VERSION_STRING "0.3.0"
/* For #if: version 1.2.3 is 10203. */
#define JITSYM_VERSION                                                                             \
    (JITSYM_VERSION_MAJOR * 10000 + JITSYM_VERSION_MINOR * 100 + JITSYM_VERSION_PATCH)

/* With JITSYM_DISABLE, every call is a stub at the end of this file, and nothing is linked. */
#if !defined(__linux__) && !defined(JITSYM_DISABLE)
#define JITSYM_DISABLE 1
#endif
#ifdef JITSYM_DISABLE
#include <errno.h>
#include <string.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Calls return 0, or a negative errno when nothing changed. They copy what they keep and preserve
 * errno. All but jitsym_close() are thread-safe; only jitsym_where(), jitsym_patch() and
 * jitsym_report_signal() are async-signal-safe. With a NULL context or every output off they return
 * 0 at once, unless they say otherwise.
 *
 * Zero a struct that has a struct_size, set that to its sizeof, and fill in the fields you need.
 */

/* One code cache and the guests loaded for it. */
struct jitsym;

/* Outputs. */
enum {
    JITSYM_GDB = 1,       /* gdb's JIT interface, which lldb reads too */
    JITSYM_JITDUMP = 2,   /* jit-PID.dump */
    JITSYM_PERFMAP = 4,   /* /tmp/perf-PID.map */
    JITSYM_IMAGE = 8,     /* the memory from jitsym_cache_map() is a mapped ELF file */
    JITSYM_OBSERVER = 16, /* jitsym_options.observer, which switches this on */
    JITSYM_UNWIND = 32, /* on while jitsym_unwind_region() has a region; nothing else switches it */
    JITSYM_RECORDS = 64 /* only keeps the descriptions: for `jitsym debug` and jitsym_where() */
};

/* jitsym_options.flags */
enum {
    JITSYM_IGNORE_ENV = 1,    /* do not read the JITSYM variable */
    JITSYM_FORCE_CATALOG = 2, /* publish guests' functions and lines even if no debugger shows */
    JITSYM_NO_MERGE = 4,      /* keep one debugger entry a block */
    JITSYM_LLDB = 8,          /* name blocks as lldb needs them, even if it does not show */
    JITSYM_MAPPED = 16,       /* write the jitdump faster, for readers that come afterwards */
    JITSYM_NO_INHERIT = 32,   /* a forked child's jitdump has only the blocks that it adds */
    JITSYM_NO_UNWINDING = 64, /* the jitdump has no unwinding records; its tails have the frames */
    JITSYM_STACKS = 128,      /* jitsym_call_table() gives a table, so profiles get guest callers */
    JITSYM_LISTING = 256,     /* lines are those of a listing of the guest's instructions */
    JITSYM_SOURCE_FILES = 512, /* sources from memory are written to files too, under `dir` */
    /* In place of `frame`: blocks that say nothing of theirs get the block flag of this name. */
    JITSYM_FRAME_POINTER = 1024,
    JITSYM_UNKNOWN_FRAME = 2048
};

/* Log levels. */
enum {
    JITSYM_LOG_ERROR = 1,
    JITSYM_LOG_WARNING = 2,
    JITSYM_LOG_INFO = 3
};

/* jitsym_frame_step.rule. The CFA is the stack pointer before the call that made the frame. */
enum {
    JITSYM_FRAME_CFA = 1,      /* the CFA is reg + offset */
    JITSYM_FRAME_SAVED = 2,    /* the caller's reg is stored at CFA + offset */
    JITSYM_FRAME_RESTORED = 3, /* reg holds the caller's value again */
    /* Until the next JITSYM_FRAME_CFA, the word at reg + offset stands for that rule's register. */
    JITSYM_FRAME_STORED_BASE = 4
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

/* In jitsym_machine.numbers, for a register that DWARF has no number for. */
#define JITSYM_NO_NUMBER UINT16_MAX

/* jitsym_machine.flags */
enum {
    JITSYM_MACHINE_MMU = 1, /* guest addresses are translated, so `memory` means nothing */
    /* A jump to where the guest has no code leads to jitsym_report_signal(). */
    JITSYM_MACHINE_REPORTS_FAULTS = 2
};

/* The guest's memory, registers and architecture. */
struct jitsym_machine {
    size_t struct_size;
    uintptr_t memory;        /* the host address of guest address 0 */
    const uint16_t *numbers; /* the guest's DWARF number for each of options.registers, or NULL */
    size_t number_stride;    /* in bytes; 0: they follow each other */
    /* Where the guest's PC is while no block runs; may be NULL. It needs no name. */
    const struct jitsym_register *pc;
    uint32_t flags, reserved;
    /* As in the header of the guest's programs: EM_, ELFCLASS and ELFDATA. 0: as its files say. */
    uint16_t elf_machine;
    uint8_t elf_class, elf_data;
    uint32_t unused;

    /* The rest is for `jitsym debug`, and each may be 0. */
    size_t memory_size; /* guest addresses from here on are wild, unless they lie in a mirror */
    /*
     * Code that returns to the dispatcher, chains nothing, and has the PC and registers read from
     * memory. A debugger jumps there from a guest instruction that is not stale.
     */
    const void *leave;
    /* With an MMU: the host address of the guest's 4096 bytes at `page`, or NULL if unmapped. */
    void *(*translate)(void *cpu, uint64_t page);
    /* Asks the CPU to return to its dispatcher soon, because a debugger has come. */
    void (*interrupt)(void *cpu);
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
    const struct jitsym_machine *machine;
    /* Writes one guest instruction's text for the listing. Runs as `resolve` does. */
    void (*disassemble)(void *disassemble_data, uint32_t space, uint64_t pc, char *text,
                        size_t size);
    void *disassemble_data;
};

/* jitsym_insn.flags */
enum {
    JITSYM_INSN_NO_PC = 1, /* host code of no guest instruction: a slow path, a constant */
    JITSYM_INSN_STALE_REGISTERS = 2, /* the registers in memory may be out of date here */
    JITSYM_INSN_CONTINUES = 4        /* a later part of an instruction, where no breakpoint stops */
};

/* Offsets mark where instructions start and never decrease; of equal ones the last has the code. */
struct jitsym_insn {
    uint64_t guest_pc;
    uint32_t host_offset, flags;
};

/* jitsym_block.flags */
enum {
    JITSYM_BLOCK_PERMANENT = 1,     /* outlives jitsym_flush() */
    JITSYM_BLOCK_CONTINUES = 2,     /* far code of another block: never a function's entry */
    JITSYM_BLOCK_PREAMBLE = 4,      /* code before the first instruction takes its line */
    JITSYM_BLOCK_FRAME_POINTER = 8, /* has the usual prologue, or runs in the frame of one */
    JITSYM_BLOCK_UNKNOWN_FRAME = 16 /* debuggers guess its frame, and unwinders stop at it */
};

/* jitsym_inline.flags */
enum {
    JITSYM_INLINE_CONTINUES = 1 /* a later part of the call, where `break` does not stop */
};

/* A call that the JIT inlined, at host offsets start to end. Its parent is one depth lower. */
struct jitsym_inline {
    const char *name, *call_file;
    uint32_t start, end;
    uint32_t depth; /* 1: the block's function calls it */
    uint32_t call_line;
    uint32_t flags, reserved;
};

/* jitsym_variable.type */
enum {
    JITSYM_TYPE_SIGNED = 1,
    JITSYM_TYPE_UNSIGNED = 2,
    JITSYM_TYPE_FLOAT = 3,
    JITSYM_TYPE_BOOL = 4,
    JITSYM_TYPE_POINTER = 5,
    JITSYM_TYPE_STRING = 6 /* a pointer to text that ends with a zero */
};

/* jitsym_variable.flags */
enum {
    JITSYM_VARIABLE_IN_MEMORY = 1, /* at reg + offset, not in reg itself */
    JITSYM_VARIABLE_PARAMETER = 2,
    JITSYM_VARIABLE_STALE = 4 /* its value is nowhere, so debuggers show it as unavailable */
};

/* Where a variable is, at host offsets start to end. One that moves has several of these. */
struct jitsym_variable {
    const char *name; /* that of a guest's register says where that register is */
    uint32_t start, end;
    uint16_t type, size; /* size in bytes */
    uint16_t depth;      /* of the inlined call that owns it; 0: the block's function */
    uint16_t reg;        /* a host register's DWARF number */
    int32_t offset;
    uint32_t flags;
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
    /* Each stride is the sizeof of the array's struct; 0 is its size in version 0.2. */
    const struct jitsym_inline *inlines; /* these need `name` */
    size_t inline_count, inline_stride;
    const struct jitsym_variable *variables;
    size_t variable_count, variable_stride;
    const void *cfi; /* in place of `frame`: entries as in .eh_frame, from a CIE on */
    size_t cfi_size;
};

/* A function that has no code yet. */
struct jitsym_function {
    size_t struct_size;
    const char *name, *file;
    const uint32_t *lines; /* those that will have code, or */
    size_t line_count;
    uint32_t first_line, last_line;          /* every line from one to the other */
    const struct jitsym_variable *variables; /* for conditions; only name, type and size count */
    size_t variable_count, variable_stride;
};

/* jitsym_location.flags */
enum {
    JITSYM_LOCATION_GUEST_PC = 1, /* guest_pc is known */
    JITSYM_LOCATION_CUT = 2       /* a name has lost its end, or the file its start */
};

/* What jitsym_where() knows of a host address. */
struct jitsym_location {
    size_t struct_size;
    const void *code; /* the block's */
    size_t code_size;
    size_t inline_depth; /* of `function`; 0: it is not inlined */
    uint64_t guest_pc;
    uint32_t space, line; /* line 0: none */
    uint32_t flags, reserved;
    char block[256];    /* as profiles name that part of the block */
    char function[256]; /* the innermost, to which the line belongs */
    char file[512];
};

/* For a guest that every address space has, such as a kernel. */
#define JITSYM_ALL_SPACES UINT32_MAX

/* jitsym_guest.flags */
enum {
    JITSYM_GUEST_FD = 1,      /* read `fd`, which stays the caller's */
    JITSYM_GUEST_MAPPING = 2, /* the map_ fields say where it is, in place of `bias` */
    JITSYM_GUEST_TEXT = 4     /* not ELF, but a text symbol file: a list, a .sym file or a map */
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

/* One guest call under way. It has the layout of a frame record, which the kernel follows. */
struct jitsym_call {
    const void *next;  /* the call before it */
    const void *token; /* from jitsym_call_token() */
};

/* A guest call lies in the table at the guest's stack pointer, masked with this. */
#define JITSYM_CALL_MASK UINT32_C(0xfffffff0)

#ifndef JITSYM_DISABLE

/* Makes a context, which the caller closes. NULL options are all zero. JITSYM adjusts them. */
int jitsym_open(const struct jitsym_options *options, struct jitsym **out);

/* Removes every block and frees the context. No other call on it may be running. */
void jitsym_close(struct jitsym *js);

/* The outputs that work now: one that fails is logged and switched off. Takes no lock. */
uint32_t jitsym_outputs(const struct jitsym *js);

/* Whether a debugger is there now, so that registers are worth keeping current. Takes no lock. */
int jitsym_debugger_attached(const struct jitsym *js);

/*
 * Says which guest CPU this thread runs, for a debugger that stops it outside a block. `cpu` is
 * what the registers' base holds inside one, or NULL for none. It counts with every output off too.
 */
int jitsym_set_cpu(struct jitsym *js, const void *cpu, uint32_t space);

/*
 * Tells `jitsym debug` that the guest is about to get a signal, by the host's number. Returns the
 * one to deliver, which without a debugger is the same. After 0, let the guest go on as if nothing
 * had happened. It is async-signal-safe.
 */
int jitsym_report_signal(struct jitsym *js, int number);

/* Replaces options.machine, or with NULL takes it away. It counts with every output off too. */
int jitsym_set_machine(struct jitsym *js, const struct jitsym_machine *machine);

/* Switches outputs while running. After a time with all off, flush and load the guests again. */
int jitsym_set_outputs(struct jitsym *js, uint32_t outputs);

/* Reads a guest's symbols and lines. bias is its run-time minus its link-time address. */
int jitsym_load_elf(struct jitsym *js, const char *path, uint64_t bias);

/* The same from a descriptor, memory or a mapping, into an address space, or for a text file. */
int jitsym_load_guest(struct jitsym *js, const struct jitsym_guest *guest);

/* Names guest functions, in any order. Pass many at once. */
int jitsym_add_symbols(struct jitsym *js, uint32_t space, const struct jitsym_symbol *symbols,
                       size_t count);

/*
 * The guest sees the memory at `original` at `address` too. Names and breakpoints follow it. It
 * counts with every output off too.
 */
int jitsym_add_mirror(struct jitsym *js, uint32_t space, uint64_t address, uint64_t size,
                      uint64_t original);

/* Forgets the space's guests that have code in the range. Live blocks keep their names. */
int jitsym_unload(struct jitsym *js, uint32_t space, uint64_t address, uint64_t size);

/* The text of a file that exists only in memory. Lines refer to it by name. NULL forgets it. */
int jitsym_add_source(struct jitsym *js, const char *name, const char *text, size_t size);

/*
 * Gives breakpoints their right place in a function before it is compiled. Unless `handle` is NULL
 * it gets an address, and jitsym_remove(js, *handle, 1) forgets the function.
 */
int jitsym_declare(struct jitsym *js, const struct jitsym_function *function, const void **handle);

/* The table for a chain of guest calls, or NULL unless the user asked for stacks. */
void *jitsym_call_table(struct jitsym *js);

/* Stands for the guest call at `pc` in the chain, also after a flush. NULL is harmless there. */
const void *jitsym_call_token(struct jitsym *js, uint32_t space, uint64_t pc);

/* Describes a block, after emitting it and before running it. Evicts any that it overlaps. */
int jitsym_add_block(struct jitsym *js, const struct jitsym_block *block);

/* Call it right after copying the block that starts at `code` to `to`. `bytes` as in the block. */
int jitsym_move(struct jitsym *js, const void *code, const void *to, const void *bytes);

/*
 * Writes `bytes` over code that may have run, as when blocks are linked, and keeps a debugger's
 * breakpoints there. `writable` is where that memory can be written; NULL: at `code`. It is
 * async-signal-safe, and writes also with no context or output.
 */
int jitsym_patch(struct jitsym *js, const void *code, const void *bytes, size_t size,
                 void *writable);

/*
 * Call it right after patching the block that holds `code` in any other way. It puts breakpoints
 * right, and gives the jitdump the new code. `bytes` as in the block.
 */
int jitsym_reread(struct jitsym *js, const void *code, const void *bytes);

/* Removes every block that overlaps the range. Call it before overwriting their code. */
int jitsym_remove(struct jitsym *js, const void *code, size_t size);

/* Removes every block but the permanent ones. Call it before overwriting their code. */
int jitsym_flush(struct jitsym *js);

/* Async-signal-safe. -ENOENT without a block there; -EAGAIN if it interrupted a change to them. */
int jitsym_where(struct jitsym *js, const void *host_pc, struct jitsym_location *location);

/* Lets this process's unwinders cross the blocks in a range, whatever else is on or off. */
int jitsym_unwind_region(struct jitsym *js, const void *code, size_t size);

/* The same, and tells one more unwinder by its __register_frame and __deregister_frame. */
int jitsym_unwind_region_with(struct jitsym *js, const void *code, size_t size,
                              void (*register_frame)(void *), void (*deregister_frame)(void *));

/* The same. With its _Unwind_Find_FDE, that unwinder is told only if it needs to be. */
int jitsym_unwind_region_for(struct jitsym *js, const void *code, size_t size,
                             void (*register_frame)(void *), void (*deregister_frame)(void *),
                             const void *(*find_fde)(void *, void *));

/* Ends the region that starts at `code`. Call it before unmapping that memory. */
int jitsym_forget_region(struct jitsym *js, const void *code);

/* A program that is linked with -static-libgcc has an unwinder that only its own code can name. */
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__) || defined(__aarch64__))
void JITSYM_CALLERS_REGISTER_FRAME(void *) __asm__("__register_frame");
void JITSYM_CALLERS_DEREGISTER_FRAME(void *) __asm__("__deregister_frame");
const void *JITSYM_CALLERS_FIND_FDE(void *, void *) __asm__("_Unwind_Find_FDE");
#define jitsym_unwind_region(js, code, size)                                                       \
    jitsym_unwind_region_for(js, code, size, JITSYM_CALLERS_REGISTER_FRAME,                        \
                             JITSYM_CALLERS_DEREGISTER_FRAME, JITSYM_CALLERS_FIND_FDE)
#endif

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

#else /* JITSYM_DISABLE: the context is NULL, and calls that a program relies on give -ENOSYS. */

#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#elif defined(_MSC_VER)
#pragma warning(push)
#pragma warning(disable : 4100)
#endif
#if defined(__cplusplus) && __cplusplus >= 201103L
#define JITSYM_NULL nullptr
#else
#define JITSYM_NULL NULL
#endif

/* clang-format off */
static inline int jitsym_open(const struct jitsym_options *options, struct jitsym **out)
    { if (out) *out = JITSYM_NULL; return 0; }
static inline void jitsym_close(struct jitsym *js) {}
static inline uint32_t jitsym_outputs(const struct jitsym *js) { return 0; }
static inline int jitsym_debugger_attached(const struct jitsym *js) { return 0; }
static inline int jitsym_set_cpu(struct jitsym *js, const void *cpu, uint32_t space) { return 0; }
static inline int jitsym_report_signal(struct jitsym *js, int number) { return number; }
static inline int jitsym_set_machine(struct jitsym *js, const struct jitsym_machine *machine)
    { return 0; }
static inline int jitsym_set_outputs(struct jitsym *js, uint32_t outputs) { return 0; }
static inline int jitsym_load_elf(struct jitsym *js, const char *path, uint64_t bias) { return 0; }
static inline int jitsym_load_guest(struct jitsym *js, const struct jitsym_guest *guest)
    { return 0; }
static inline int jitsym_add_symbols(struct jitsym *js, uint32_t space,
    const struct jitsym_symbol *symbols, size_t count) { return 0; }
static inline int jitsym_add_mirror(struct jitsym *js, uint32_t space, uint64_t address,
    uint64_t size, uint64_t original) { return 0; }
static inline int jitsym_unload(struct jitsym *js, uint32_t space, uint64_t address, uint64_t size)
    { return 0; }
static inline int jitsym_add_source(struct jitsym *js, const char *name, const char *text,
    size_t size) { return 0; }
static inline int jitsym_declare(struct jitsym *js, const struct jitsym_function *function,
    const void **handle) { if (handle) *handle = JITSYM_NULL; return 0; }
static inline void *jitsym_call_table(struct jitsym *js) { return JITSYM_NULL; }
static inline const void *jitsym_call_token(struct jitsym *js, uint32_t space, uint64_t pc)
    { return JITSYM_NULL; }
static inline int jitsym_add_block(struct jitsym *js, const struct jitsym_block *block)
    { return 0; }
static inline int jitsym_move(struct jitsym *js, const void *code, const void *to,
    const void *bytes) { return 0; }
static inline int jitsym_patch(struct jitsym *js, const void *code, const void *bytes, size_t size,
    void *writable)
{
    void *to = writable;
    if (!to) /* takes the const off, in a way that is neither C's cast nor C++'s */
        memcpy(&to, &code, sizeof to);
    if (size)
        memmove(to, bytes, size);
#if defined(__GNUC__) || defined(__clang__)
    char *start;
    memcpy(&start, &code, sizeof start);
    __builtin___clear_cache(start, start + size);
#endif
    return 0;
}
static inline int jitsym_reread(struct jitsym *js, const void *code, const void *bytes)
    { return 0; }
static inline int jitsym_remove(struct jitsym *js, const void *code, size_t size) { return 0; }
static inline int jitsym_flush(struct jitsym *js) { return 0; }
static inline int jitsym_sync(struct jitsym *js) { return 0; }
static inline void jitsym_before_fork(void) {}
static inline void jitsym_after_fork_parent(void) {}
static inline void jitsym_after_fork_child(void) {}

static inline int jitsym_where(struct jitsym *js, const void *host_pc,
    struct jitsym_location *location) { return -ENOSYS; }
static inline int jitsym_unwind_region(struct jitsym *js, const void *code, size_t size)
    { return -ENOSYS; }
static inline int jitsym_unwind_region_with(struct jitsym *js, const void *code, size_t size,
    void (*register_frame)(void *), void (*deregister_frame)(void *)) { return -ENOSYS; }
static inline int jitsym_unwind_region_for(struct jitsym *js, const void *code, size_t size,
    void (*register_frame)(void *), void (*deregister_frame)(void *),
    const void *(*find_fde)(void *, void *)) { return -ENOSYS; }
static inline int jitsym_forget_region(struct jitsym *js, const void *code) { return -ENOSYS; }
static inline int jitsym_cache_map(struct jitsym *js, void *at, size_t size, int prot, void **code)
    { return -ENOSYS; }
static inline int jitsym_cache_unmap(struct jitsym *js, void *code) { return -ENOSYS; }
/* clang-format on */

#undef JITSYM_NULL
#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic pop
#elif defined(_MSC_VER)
#pragma warning(pop)
#endif

#endif /* JITSYM_DISABLE */

#ifdef __cplusplus
}
#endif

#endif
