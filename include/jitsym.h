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

/*
 * With JITSYM_DISABLE, which is the default on any system but Linux, every call is a stub near the
 * end of this file, and there is no library to link.
 */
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
 * GENERAL RULES, which hold for every call unless its own comment says otherwise
 *
 * Results. A call returns 0, or a negative errno and has then changed nothing. -EINVAL means a
 * wrong argument, which the log names; -E2BIG means that a limit in libjitsym(7) was passed; and
 * -ENOMEM means that memory ran out. An output that fails, as on a full disk, fails no call: it is
 * logged and switched off. Calls preserve errno and are not cancellation points.
 *
 * While off. With a NULL context, or while every output is off, a call checks nothing, keeps
 * nothing and returns 0 at once. So a program can make its calls unconditionally.
 *
 * Ownership. The library copies what it keeps. Structs, arrays and strings stay the caller's, and
 * need only last until the call returns. Callbacks, and the data that is passed to them, must last
 * for as long as the context has them. No callback may call the library.
 *
 * Threads, signals and forks. Any thread may make any call but jitsym_close() at any time. Only
 * jitsym_where(), jitsym_patch() and jitsym_report_signal() may be called from a signal handler.
 * A context works in both processes after fork(); for a raw clone(), see jitsym_before_fork().
 *
 * Structs. Those that begin with a size may grow in later releases. Initialize them with
 * JITSYM_INIT(), at the end of this file. Reserved fields and unknown flag bits must be 0.
 *
 * Words. The host is the machine that runs the generated code, and the guest is the program that
 * an emulator translates. A block is one contiguous piece of generated code, and a host offset
 * counts bytes from its start. An output shows blocks to one kind of tool. A space is a number that
 * the emulator chooses for a guest address space; with only one, use 0. Host registers go by their
 * DWARF numbers. A range includes its start and excludes its end.
 */

/* A context: the blocks of one code cache, the guests that are loaded for it, and its outputs. */
struct jitsym;

/* The outputs, as bits for jitsym_options.outputs, jitsym_set_outputs() and jitsym_outputs(). */
enum {
    JITSYM_GDB = 1,       /* gdb's JIT interface, which lldb reads too */
    JITSYM_JITDUMP = 2,   /* the file jit-PID.dump, with names, lines and code for perf */
    JITSYM_PERFMAP = 4,   /* the file /tmp/perf-PID.map, with names only */
    JITSYM_IMAGE = 8,     /* memory from jitsym_cache_map() is an ELF file that perf reads */
    JITSYM_OBSERVER = 16, /* the callbacks in jitsym_options.observer */
    JITSYM_UNWIND = 32,   /* on exactly while the context has a jitsym_unwind_region() */
    JITSYM_RECORDS = 64   /* only keeps blocks, for our two debuggers and for look-ups */
};

/* jitsym_options.flags. Users can set most with the JITSYM variable; see libjitsym(7). */
enum {
    /* Do not read the JITSYM variable. */
    JITSYM_IGNORE_ENV = 1,
    /*
     * Tell debuggers of all the guests' functions and lines, so that breakpoints can be set before
     * code is translated. Without this flag, that happens only once a debugger has been noticed.
     */
    JITSYM_FORCE_CATALOG = 2,
    /* Give debuggers one symbol file for each block, and never merge those. It is much slower. */
    JITSYM_NO_MERGE = 4,
    /* Name blocks in the way that lldb needs, even if no lldb has been noticed. */
    JITSYM_LLDB = 8,
    /* Write the jitdump through a mapping. It is faster, but no profiler can read it live. */
    JITSYM_MAPPED = 16,
    /* In a forked child's jitdump, do not repeat the blocks that the child has inherited. */
    JITSYM_NO_INHERIT = 32,
    /* Leave unwinding records out of the jitdump. `jitsym inject` still finds the frames. */
    JITSYM_NO_UNWINDING = 64,
    /* Have jitsym_call_table() return a table, so that profiles get the guest's callers. */
    JITSYM_STACKS = 128,
    /* In place of the guests' source lines, use those of a listing of their instructions. */
    JITSYM_LISTING = 256,
    /* Also write the listing and the texts from jitsym_add_source() to files under `dir`. */
    JITSYM_SOURCE_FILES = 512,
    /*
     * The default frame, for blocks that specify none: treat them as if they had the flag
     * JITSYM_BLOCK_FRAME_POINTER or JITSYM_BLOCK_UNKNOWN_FRAME. Give at most one of these two and
     * jitsym_options.frame.
     */
    JITSYM_FRAME_POINTER = 1024,
    JITSYM_UNKNOWN_FRAME = 2048,
    /* Add to the jitdump what `jitsym report` needs: flushes, and the text of guest instructions.
     */
    JITSYM_FOR_REPORT = 4096
};

/* The levels of the messages that jitsym_options.log gets. */
enum {
    JITSYM_LOG_ERROR = 1,
    JITSYM_LOG_WARNING = 2,
    JITSYM_LOG_INFO = 3
};

/*
 * jitsym_frame_step.rule. As in DWARF, the CFA (canonical frame address) is the value that the
 * stack pointer had before the call that made the frame.
 */
enum {
    /* The CFA is reg + offset. The offset must not be negative. */
    JITSYM_FRAME_CFA = 1,
    /* The caller's value of reg is stored at CFA + offset, a multiple of the word size. */
    JITSYM_FRAME_SAVED = 2,
    /* reg holds the caller's value again. */
    JITSYM_FRAME_RESTORED = 3,
    /*
     * The present JITSYM_FRAME_CFA rule counts from the word that is stored at reg + offset, in
     * place of its own register, until the next such rule. This serves code that runs at no fixed
     * stack depth, where the CPU's state holds the dispatcher's stack pointer.
     */
    JITSYM_FRAME_STORED_BASE = 4
};

/* One change to a frame's rules, which holds from host_offset on. */
struct jitsym_frame_step {
    uint32_t host_offset;
    uint16_t rule, reg;
    int32_t offset;
};

/*
 * Tells debuggers, profilers and unwinders how to find a block's caller. The rules start as those
 * of a function that has just been called, and each step changes one. The steps' host offsets must
 * not decrease. A block that runs in a frame that other code has set up gives them all at offset 0.
 */
struct jitsym_frame {
    size_t struct_size;
    const struct jitsym_frame_step *steps;
    size_t step_count;
};

/* jitsym_register.flags. Without either of the first two, a register is an unsigned integer. */
enum {
    JITSYM_REGISTER_SIGNED = 1,
    JITSYM_REGISTER_FLOAT = 2,
    JITSYM_REGISTER_ABSOLUTE = 4 /* offset is a host address, and base is unused */
};

/*
 * Where the emulator keeps a guest register in memory: `offset` bytes from the address that the
 * host register `base` holds while a block runs. gdb shows it as a local variable of each block.
 */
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
    /* Guest addresses go through page tables, so jitsym_machine.memory is unused. */
    JITSYM_MACHINE_MMU = 1,
    /*
     * A promise: if the guest jumps to an address without code, the emulator stores that PC and
     * calls jitsym_report_signal() with SIGSEGV. That is how a debugger sees the end of a call
     * that it has made into the guest.
     */
    JITSYM_MACHINE_REPORTS_FAULTS = 2
};

/*
 * The guest's memory, registers and architecture. With these, a debugger can show the guest's own
 * callers and variables, and the library can tell which overlay is loaded. See
 * jitsym_set_machine(3).
 */
struct jitsym_machine {
    size_t struct_size;
    uintptr_t memory; /* the host address of guest address 0 */
    /*
     * For each of jitsym_options.registers, its DWARF number in the guest's architecture, or
     * JITSYM_NO_NUMBER. It may be NULL. The numbers lie number_stride bytes apart, so that they can
     * be a column of a larger table; a stride of 0 means a plain array.
     */
    const uint16_t *numbers;
    size_t number_stride;
    /*
     * Where the guest's PC is kept while no block runs, or NULL. It needs no name. It and the
     * numbered registers must have the same base, unless they are absolute.
     */
    const struct jitsym_register *pc;
    uint32_t flags, reserved;
    /* An EM_, an ELFCLASS and an ELFDATA value of <elf.h>. For a 0, the guest's files decide. */
    uint16_t elf_machine;
    uint8_t elf_class, elf_data;
    uint32_t unused;

    /*
     * The rest is optional. A debugger may call the two functions on a thread that it has stopped
     * anywhere, as if they were signal handlers, so they must take no locks. Their `cpu` is one
     * that was given to jitsym_set_cpu().
     */

    /* A debugger reads no guest address from here on, except in a mirror. 0 sets no bound. */
    size_t memory_size;
    /*
     * Host code that returns from a block's frame to the dispatcher and links no blocks. The
     * dispatcher must then take the PC and the registers from memory. `jitsym debug` jumps there to
     * abandon a block after the user has changed the guest's state. It needs `pc`.
     */
    const void *leave;
    /*
     * Returns the host address of the 4096 bytes that the CPU sees at `page`, or NULL if they are
     * not mapped. It needs JITSYM_MACHINE_MMU and must have no side effects. jitsym_add_block()
     * calls it too, to tell overlays apart.
     */
    void *(*translate)(void *cpu, uint64_t page);
    /* Asks the CPU to return to its dispatcher soon. `jitsym debug` calls it after attaching. */
    void (*interrupt)(void *cpu);
};

/* The source line of the code from host_offset on. A NULL file or line 0 means that it has none. */
struct jitsym_line {
    const char *file;
    uint32_t line, host_offset;
};

/*
 * The answer of jitsym_options.resolve, which fills in the fields that it knows. The strings stay
 * the resolver's, and must last until it is next called on the same thread.
 */
struct jitsym_place {
    size_t struct_size;
    const char *function;    /* NULL if it is unknown */
    uint64_t function_start; /* its guest address; preset to the PC, and never above that */
    const char *file;
    size_t line;
};

/*
 * What an observer is told of new code: the part of a block that belongs to one function. The
 * struct, its name and its lines are valid only during the callback.
 */
struct jitsym_code {
    size_t struct_size;
    const void *code, *bytes; /* where it executes, and where it can be read */
    size_t code_size;
    const char *name;
    const struct jitsym_line *lines; /* with offsets from `code` */
    size_t line_count;
};

/*
 * An output of the caller's own. Its callbacks get `data`, and run one at a time on whichever
 * thread has called the library. Any of them may be NULL.
 */
struct jitsym_observer {
    size_t struct_size;
    void *data;
    void (*added)(void *data, const struct jitsym_code *code);
    /* Called once for each part that was added, at the latest when the output goes off. */
    void (*removed)(void *data, const void *code, size_t code_size);
    /* Called by jitsym_flush(), after the removals. */
    void (*flushed)(void *data);
};

/* The options of jitsym_open(). Every field but the first may be 0 or NULL. */
struct jitsym_options {
    size_t struct_size;
    uint32_t outputs, flags;
    /* The folder for the jitdump and images, which must exist. NULL means $JITDUMPDIR, or ".". */
    const char *dir;
    /*
     * Gets each message as one line of text, on any thread that calls the library. Without it the
     * library is silent, except that errors and warnings go to stderr while JITSYM is set.
     */
    void (*log)(void *log_data, int level, const char *message);
    void *log_data;
    /* The default frame, for blocks that specify none. See jitsym_block.frame. */
    const struct jitsym_frame *frame;
    /* The guest's registers. */
    const struct jitsym_register *registers;
    size_t register_count;
    /* Goes before every function's name, to keep the guest's names apart from the host's. */
    const char *prefix;
    /* Guests' separate debug files are looked for in this folder's usr/lib/debug first. */
    const char *sysroot;
    /* An output is switched off before its files pass this many bytes. 0 sets no cap. */
    size_t max_file_size;
    /* Names a guest PC that no loaded guest does. It may run on several threads at once. */
    void (*resolve)(void *resolve_data, uint32_t space, uint64_t pc, struct jitsym_place *place);
    void *resolve_data;
    /* Giving an observer also switches JITSYM_OBSERVER on. */
    const struct jitsym_observer *observer;
    /* As for jitsym_set_machine(). */
    const struct jitsym_machine *machine;
    /*
     * For JITSYM_LISTING and JITSYM_FOR_REPORT: writes the guest's instruction at `pc` into `text`,
     * as one line of less than `size` bytes. It runs inside jitsym_add_block(), perhaps on several
     * threads at once.
     */
    void (*disassemble)(void *disassemble_data, uint32_t space, uint64_t pc, char *text,
                        size_t size);
    void *disassemble_data;
};

/* jitsym_insn.flags */
enum {
    /* This host code belongs to no guest instruction, like a constant. guest_pc is unused. */
    JITSYM_INSN_NO_PC = 1,
    /*
     * At the start of this instruction, the guest's registers in memory may be out of date.
     * Debuggers then show no value for them, except for those that the block's variables place.
     */
    JITSYM_INSN_STALE_REGISTERS = 2,
    /* This is a later part of an instruction, like a slow path, so no breakpoint stops at it. */
    JITSYM_INSN_CONTINUES = 4
};

/*
 * Says that the code for the guest instruction at guest_pc starts at host_offset. Within a block,
 * the PCs may come in any order but the offsets must not decrease. An instruction that needs no
 * code has the same offset as the next: that one owns the bytes, and breakpoints on both stop
 * there.
 */
struct jitsym_insn {
    uint64_t guest_pc;
    uint32_t host_offset, flags;
};

/* jitsym_block.flags */
enum {
    /* The block outlives jitsym_flush(), as a dispatcher or a trampoline does. */
    JITSYM_BLOCK_PERMANENT = 1,
    /* It is out-of-line code of another block, so a breakpoint on a function never stops in it. */
    JITSYM_BLOCK_CONTINUES = 2,
    /*
     * The bytes before the first instruction or line count as that line, for samples and stepping,
     * though no breakpoint stops in them. Without this flag they have no line.
     */
    JITSYM_BLOCK_PREAMBLE = 4,
    /* It begins with the host's usual frame pointer prologue, or runs in the frame of one. */
    JITSYM_BLOCK_FRAME_POINTER = 8,
    /* Its frame cannot be described. Debuggers guess its caller, and other unwinders stop at it. */
    JITSYM_BLOCK_UNKNOWN_FRAME = 16,
    /*
     * The guest calls its first instruction, so a function starts there. Profiles use this to group
     * the blocks that no symbol names into functions.
     */
    JITSYM_BLOCK_CALLED = 32
};

/* jitsym_inline.flags */
enum {
    /* This is a later part of the call, so a breakpoint on the function does not stop again. */
    JITSYM_INLINE_CONTINUES = 1
};

/*
 * A call that the JIT has inlined, which debuggers and profilers show as a frame. It must lie
 * within a call whose depth is one lower, and must overlap no other of its own depth.
 */
struct jitsym_inline {
    const char *name, *call_file; /* the function that is called, and the file with the call */
    uint32_t start, end;          /* host offsets */
    uint32_t depth;               /* 1 if the block's own function makes the call */
    uint32_t call_line;
    uint32_t flags, reserved;
};

/* jitsym_variable.type, with the sizes in bytes that each allows */
enum {
    JITSYM_TYPE_SIGNED = 1,   /* 1, 2, 4, 8 or 16 */
    JITSYM_TYPE_UNSIGNED = 2, /* 1, 2, 4, 8 or 16 */
    JITSYM_TYPE_FLOAT = 3,    /* 4 or 8 */
    JITSYM_TYPE_BOOL = 4,     /* 1, 2, 4, 8 or 16 */
    JITSYM_TYPE_POINTER = 5,  /* that of a host pointer */
    JITSYM_TYPE_STRING = 6    /* the same; it points to text that ends with a zero */
};

/* jitsym_variable.flags */
enum {
    JITSYM_VARIABLE_IN_MEMORY = 1, /* it is at the address reg + offset, not in reg itself */
    JITSYM_VARIABLE_PARAMETER = 2, /* backtraces show it among the function's arguments */
    JITSYM_VARIABLE_STALE = 4      /* its value is nowhere in this range, so debuggers show none */
};

/*
 * Where a variable is within a range of a block. Entries with the same name and depth are one
 * variable that moves, and their ranges must not overlap. Outside them it is optimized out.
 *
 * An entry with depth 0 and the name of one of jitsym_options.registers says where that guest
 * register is cached, and needs no type or size. Outside its ranges the register is in memory.
 */
struct jitsym_variable {
    const char *name;
    uint32_t start, end; /* host offsets */
    uint16_t type, size;
    uint16_t depth; /* that of the inlined call that owns it, or 0 for the block's function */
    uint16_t reg;   /* a host register */
    int32_t offset; /* 0 without JITSYM_VARIABLE_IN_MEMORY */
    uint32_t flags;
};

/*
 * A block, for jitsym_add_block(). It needs `code`, `code_size`, and a name or a guest PC. An
 * emulator gives `insns`, and the library looks their names and lines up in the guests. A language
 * JIT gives `name` and `lines`. No block may have both `insns` and `lines`.
 */
struct jitsym_block {
    size_t struct_size;
    const void *code; /* the address at which it executes */
    size_t code_size;
    /* With NULL, each instruction goes to its guest function, or else to "guest-0xPC". */
    const char *name;
    const struct jitsym_insn *insns;
    size_t insn_count;
    const struct jitsym_line *lines; /* their offsets must not decrease */
    size_t line_count;
    /*
     * Give at most one of `frame`, `cfi`, JITSYM_BLOCK_FRAME_POINTER and
     * JITSYM_BLOCK_UNKNOWN_FRAME. With none, the block has the context's default frame. If there is
     * none either, it counts as a function that has just been called, unless the library finds
     * both a frame pointer prologue and its epilogue in the code.
     */
    const struct jitsym_frame *frame;
    const void *bytes; /* where the code can be read, if not at `code` */
    uint32_t flags;
    uint32_t space; /* the guest address space of the PCs in `insns` */
    /*
     * Inlined calls, which need `name`, and variables. Both may come in any order. Set each stride
     * to the sizeof of an element; 0 stands for its size in version 0.2.
     */
    const struct jitsym_inline *inlines;
    size_t inline_count, inline_stride;
    const struct jitsym_variable *variables;
    size_t variable_count, variable_stride;
    /* The frame as DWARF call frame information: entries as in .eh_frame, starting with a CIE. */
    const void *cfi;
    size_t cfi_size;
};

/* A function that has no code yet, for jitsym_declare(). */
struct jitsym_function {
    size_t struct_size;
    const char *name, *file;
    /* Give either the lines that will have code, or the function's first and last line. */
    const uint32_t *lines;
    size_t line_count;
    uint32_t first_line, last_line;
    /*
     * The variables that it will have, so that gdb accepts a breakpoint's condition on them. Only
     * their names, types and sizes count. The stride is as in jitsym_block.
     */
    const struct jitsym_variable *variables;
    size_t variable_count, variable_stride;
};

/* jitsym_location.flags */
enum {
    JITSYM_LOCATION_GUEST_PC = 1, /* guest_pc is known */
    JITSYM_LOCATION_CUT = 2       /* to fit, a name has lost its end or the file its start */
};

/* What jitsym_where() knows of a host address. It holds copies, so it outlives the block. */
struct jitsym_location {
    size_t struct_size;
    const void *code; /* the start of the block that holds the address */
    size_t code_size;
    size_t inline_depth; /* 0 unless `function` is inlined there */
    uint64_t guest_pc;
    uint32_t space, line; /* line is 0 if there is none, and `file` is then empty */
    uint32_t flags, reserved;
    char block[256];    /* the name that profiles give that part of the block, like "sort+0x18" */
    char function[256]; /* the innermost function, to which the line belongs */
    char file[512];
};

/* As a space, for what every guest address space has, such as a kernel. */
#define JITSYM_ALL_SPACES UINT32_MAX

/* jitsym_guest.flags */
enum {
    JITSYM_GUEST_FD = 1,      /* read the file from `fd`, which the library does not close */
    JITSYM_GUEST_MAPPING = 2, /* work out the bias from the map_ fields; `bias` must be 0 */
    JITSYM_GUEST_TEXT = 4     /* the file is not ELF but text: a symbol list or a linker's map */
};

/* A guest's file, for jitsym_load_guest(). It is read from `bytes`, from `fd`, or from `path`. */
struct jitsym_guest {
    size_t struct_size;
    /* With `bytes` or `fd` it may be NULL, and only serves for messages and to find debug files. */
    const char *path;
    const void *bytes; /* the file's contents */
    size_t size;
    uint64_t bias;                              /* its run-time minus its link-time address */
    uint64_t map_address, map_offset, map_size; /* where the guest has mapped which part of it */
    uint32_t flags, space;
    int32_t fd, reserved;
};

/* A guest function, for jitsym_add_symbols(). */
struct jitsym_symbol {
    uint64_t address, size; /* with a size of 0, it reaches to the next symbol */
    const char *name;
    size_t reserved;
};

/*
 * One guest call under way, in the list that jitsym_call_table() is for. It is laid out like a
 * host's frame record, so that the kernel follows the list when it records a stack for perf.
 */
struct jitsym_call {
    const void *next;  /* the node of the call that led to this one */
    const void *token; /* from jitsym_call_token(), in the place of a return address */
};

/* Turns any number, such as a guest stack pointer, into the offset of a node in the table. */
#define JITSYM_CALL_MASK UINT32_C(0xfffffff0)

#ifndef JITSYM_DISABLE

/*
 * CONTEXTS
 */

/*
 * Makes a context and stores it in *out; the caller frees it with jitsym_close(). NULL options are
 * all zero. The JITSYM environment variable then adjusts them, so a user can switch outputs on in a
 * program that asks for none. An output that cannot be opened is logged and left off, which is no
 * error. Returns 0, -EINVAL, -E2BIG or -ENOMEM. A failure leaves *out alone, so a program that has
 * set it to NULL can go on without a context.
 */
int jitsym_open(const struct jitsym_options *options, struct jitsym **out);

/*
 * Removes every block, ends the unwinding regions, completes the files and frees the context. No
 * other call on this context may be running or follow. Memory from jitsym_cache_map() and
 * jitsym_call_table() stays mapped. It accepts NULL, and cannot fail.
 */
void jitsym_close(struct jitsym *js);

/*
 * Returns the bits of the outputs that work now, or 0 for a NULL context. One that has failed is
 * not among them. It takes no lock, so an emulator can ask before it describes each block.
 */
uint32_t jitsym_outputs(const struct jitsym *js);

/*
 * Switches the given outputs on and all others off, except that JITSYM_UNWIND stays as it is. Each
 * new output is told of the live blocks. The library keeps no blocks and no guests while every
 * output is off, so after such a time flush the cache, load the guests again and add the permanent
 * blocks again. Returns 0, also if an output could not be opened; -EINVAL for an unknown bit, or
 * for JITSYM_OBSERVER without an observer; or -ENOMEM.
 */
int jitsym_set_outputs(struct jitsym *js, uint32_t outputs);

/*
 * Completes the outputs' files, so that they are whole if the process now calls execve() or
 * _exit(). A normal exit needs no call. The context stays usable. Returns 0 or -ENOMEM.
 */
int jitsym_sync(struct jitsym *js);

/*
 * A raw clone() runs no fork handlers. Call the first of these before one that copies the address
 * space, and one of the others after it, also if it has failed. They cover every context, and see
 * to it that the child copies no half-made change and gets files of its own. fork() needs none of
 * them, and they do it no harm.
 */
void jitsym_before_fork(void);
void jitsym_after_fork_parent(void);
void jitsym_after_fork_child(void);

/*
 * BLOCKS
 */

/*
 * Describes a block to every output. Call it after emitting the code and before running it, since
 * a debugger puts its breakpoints in during the call. All of the code must be readable, and stays
 * the caller's. The block lives until it is removed or flushed. A live block that it overlaps is
 * evicted with a message in the log; remove that first, or a debugger may corrupt the new code.
 * Returns 0, -EINVAL, -E2BIG or -ENOMEM.
 */
int jitsym_add_block(struct jitsym *js, const struct jitsym_block *block);

/*
 * Describes code by the ELF object that the JIT has for it, as gdb's JIT interface takes one:
 * relocatable or linked, with the real address of each loaded section in its sh_addr. Debuggers get
 * the object itself, with its types and variables. Each function also becomes a block, with its
 * lines, inlined calls and frame, and lives and ends as any block does. Once one of them has gone
 * or moved, debuggers see the rest as blocks, without variables.
 *
 * Call it when the code is final, and before running it. Either all of the functions are added or
 * none, though live blocks that they overlap may be evicted even if memory then runs out. Returns
 * 0; -ENOEXEC for an object that is damaged, or is not for this host; -EINVAL if its code has no
 * address, or sections overlap; -EFAULT if no code is mapped there; -ENODATA if it names no
 * function; -ENOTSUP in a build without libdw, or for relocations that the library cannot apply;
 * -E2BIG; or -ENOMEM.
 */
int jitsym_add_object(struct jitsym *js, const void *object, size_t size);

/*
 * Removes every block that overlaps the range, permanent or not. Call it before overwriting or
 * unmapping their code, so that a debugger takes its breakpoints out first. Returns 0, also if no
 * block is there, or -ENOMEM.
 */
int jitsym_remove(struct jitsym *js, const void *code, size_t size);

/*
 * Removes every block but the permanent ones. Call it before overwriting their code. It also resets
 * the context's memory from jitsym_cache_map(), even while every output is off, and no thread may
 * run in that memory meanwhile. Returns 0 or -ENOMEM.
 */
int jitsym_flush(struct jitsym *js);

/*
 * Tells the library that the block that starts at `code` has been copied to `to`. Call it right
 * after the copy, before anything else overwrites the old place. The two may overlap. `bytes` is
 * where the copy can be read, or NULL for `to`. Returns 0; -ENOENT if no block starts at `code`;
 * -EEXIST if another block is in the way; -EINVAL; or -ENOMEM.
 */
int jitsym_move(struct jitsym *js, const void *code, const void *to, const void *bytes);

/*
 * Writes `size` bytes over the code that executes at `code`, as when blocks are linked, and flushes
 * the instruction cache. Unlike a plain write, it keeps a debugger's breakpoints there intact.
 * `writable` is where that memory can be read and written, or NULL for `code`. A patch within one
 * aligned word is a single store, so other threads may be running the code.
 *
 * It is async-signal-safe, logs nothing, and also writes with a NULL context or every output off.
 * Returns 0; -EINVAL if `code` or `bytes` is NULL; or -EAGAIN, having written nothing, if the patch
 * covers a breakpoint and another call of the library has not ended for several seconds.
 */
int jitsym_patch(struct jitsym *js, const void *code, const void *bytes, size_t size,
                 void *writable);

/*
 * Call this right after changing a block's code without jitsym_patch(). `code` is any address in
 * the block, and `bytes` is where the block's first byte can be read, or NULL for its own address.
 * It repairs a debugger's breakpoints in the block, or if there are none, gives the jitdump the new
 * code. With neither a debugger nor a jitdump it returns 0 at once. Otherwise it returns 0, -ENOENT
 * if no block holds the address, or -ENOMEM.
 */
int jitsym_reread(struct jitsym *js, const void *code, const void *bytes);

/*
 * Fills in `location` with the block, function, line and guest PC at a host address. For a return
 * address, pass the byte before it. Initialize the struct with JITSYM_INIT() first.
 *
 * It is async-signal-safe and logs nothing, and other threads may change the blocks meanwhile. It
 * needs some output to be on, if only JITSYM_RECORDS. Returns 0; -ENOENT if no block is there,
 * which includes a NULL context; -EAGAIN if the signal has interrupted a change to the blocks, or
 * another thread's change takes over half a second; or -EINVAL for a NULL or too small `location`.
 */
int jitsym_where(struct jitsym *js, const void *host_pc, struct jitsym_location *location);

/*
 * Maps private, zeroed memory for a code cache, with mmap()'s protection `prot`, and stores its
 * address in *code. Under JITSYM_IMAGE the memory is a file that perf reads. Unless `at` is NULL,
 * it must be the start of a page, and the cache replaces what is mapped there. After each
 * jitsym_flush(), only the bytes of permanent blocks may be relied on, and the protection is `prot`
 * again.
 *
 * It also works with a NULL context or every output off. The caller frees the memory with
 * jitsym_cache_unmap(). Returns 0; -EEXIST if another cache is at `at`; -EINVAL; -ENOMEM; or the
 * error of mmap().
 */
int jitsym_cache_map(struct jitsym *js, void *at, size_t size, int prot, void **code);

/*
 * Removes the blocks and unwinding regions in the cache that starts at `code`, and unmaps it, also
 * while every output is off. If the cache's context has been closed, pass NULL. Returns 0, -EINVAL
 * if there is no such cache or it belongs to another context, or -ENOMEM.
 */
int jitsym_cache_unmap(struct jitsym *js, void *code);

/*
 * GUESTS AND SOURCES
 */

/*
 * Reads the symbols, lines and inlined calls of a guest's ELF file into space 0, to name the blocks
 * that are added afterwards. `bias` is its run-time minus its link-time address. It hides older
 * guests where its code lies. The file may change or go once the call has returned.
 *
 * Returns 0, also if only the debug info is unreadable, which is logged; -ENOEXEC if the file is
 * not ELF or is corrupt; -ENOTSUP if the library was built without libdw; the error of open();
 * -EINVAL; or -ENOMEM. After a failure the guest's code shows as "guest-0xPC".
 */
int jitsym_load_elf(struct jitsym *js, const char *path, uint64_t bias);

/*
 * Like jitsym_load_elf(), but it can also read from memory or a descriptor, load into any space,
 * work out the bias from a mapping, and read a text file of symbols. It has the same results, and
 * returns -EINVAL for a text file that it cannot make sense of.
 */
int jitsym_load_guest(struct jitsym *js, const struct jitsym_guest *guest);

/*
 * Names guest functions from an array, which may be in any order. Each call adds one table, which
 * hides older names where its functions lie, so pass many symbols at once. Returns 0, -EINVAL,
 * -E2BIG or -ENOMEM.
 */
int jitsym_add_symbols(struct jitsym *js, uint32_t space, const struct jitsym_symbol *symbols,
                       size_t count);

/*
 * Forgets each guest and each table of symbols in the space that has code in the range of guest
 * addresses. Live blocks keep their names. It always returns 0.
 */
int jitsym_unload(struct jitsym *js, uint32_t space, uint64_t address, uint64_t size);

/*
 * Says that the guest also sees the `size` bytes at `original` at `address`. Code then has the same
 * names, lines and breakpoints at both. A mirror replaces earlier ones at its addresses, so an
 * `original` that equals `address` takes one away. Mirrors are kept while every output is off.
 * Returns 0; -EINVAL for an empty range, one that wraps round, or an original that leads back into
 * the mirror; -E2BIG; or -ENOMEM.
 */
int jitsym_add_mirror(struct jitsym *js, uint32_t space, uint64_t address, uint64_t size,
                      uint64_t original);

/*
 * Copies the text of a source file that exists only in memory, so that debuggers and profiles can
 * list it. Call it before adding the blocks whose lines have `name` as their file. A second text
 * under one name replaces the first, and a NULL text with a size of 0 forgets it. Returns 0;
 * -EINVAL, also for the library's own name "guest-listing.s"; -E2BIG; or -ENOMEM.
 */
int jitsym_add_source(struct jitsym *js, const char *name, const char *text, size_t size);

/*
 * Tells debuggers of a function that is not compiled yet. Without that, gdb moves a breakpoint on
 * one of its lines to the next line that has code, even in another function. A declaration outlives
 * jitsym_flush(). Unless `handle` is NULL, *handle gets a value with which a single call of
 * jitsym_remove(js, *handle, 1) forgets the function, or NULL if nothing was declared. Returns 0,
 * -EINVAL, -E2BIG or -ENOMEM.
 */
int jitsym_declare(struct jitsym *js, const struct jitsym_function *function, const void **handle);

/*
 * DEBUGGING THE GUEST
 */

/*
 * Replaces the context's machine, or with NULL takes it away. The machine is kept while every
 * output is off. Live blocks keep their names. Returns 0, -EINVAL or -ENOMEM.
 */
int jitsym_set_machine(struct jitsym *js, const struct jitsym_machine *machine);

/*
 * Says which guest CPU the calling thread runs, so that a debugger finds the guest's registers
 * outside a block too. `cpu` is the address that the registers' base holds inside a block, and
 * `space` is the address space of its PC. The thread's earlier CPUs stay known as waiting ones.
 * NULL forgets the present CPU, so before freeing one, set it and then set NULL.
 *
 * CPUs are kept while every output is off, until their thread ends or their context is closed. Only
 * a thread's first call allocates. Returns 0, -ENOMEM, or -EAGAIN if the process has no key left
 * for thread-specific data.
 */
int jitsym_set_cpu(struct jitsym *js, const void *cpu, uint32_t space);

/*
 * Returns 1 if `jitsym debug`, `serve` or `gdb` is attached and any output is on, or if gdb or lldb
 * is attached and JITSYM_GDB is on; JITSYM_FORCE_CATALOG counts as an attached gdb. Otherwise it
 * returns 0. An emulator can ask before it translates a block, and keep the guest's registers in
 * memory for a debugger. It takes no lock and makes no system call.
 */
int jitsym_debugger_attached(const struct jitsym *js);

/*
 * Call this on the guest's thread just before the guest gets a signal or is ended for a fault, with
 * the host's number for that signal. Under `jitsym debug` the guest stops, and the call waits until
 * the user goes on. It is async-signal-safe.
 *
 * Returns the signal to deliver, which without that debugger is `number`. It returns 0 if the user
 * has withheld the signal. A fault handler then just returns, and a dispatcher starts over from the
 * PC and the registers in memory, which the debugger may have changed.
 */
int jitsym_report_signal(struct jitsym *js, int number);

/*
 * THE GUEST'S CALLERS IN PROFILES
 */

/*
 * Returns the memory in which generated code keeps a list of the guest's calls, with its head in
 * the host's frame pointer register, for `perf record -g` to follow. The table is 4 GiB of address
 * space that all of the context's threads share. It is the library's, and stays mapped after
 * jitsym_close(). Returns NULL unless JITSYM_STACKS is set and some output is on, and also without
 * memory or on a 32-bit host. Ask once, and emit no code for the list if there is no table.
 */
void *jitsym_call_table(struct jitsym *js);

/*
 * Gives one of the context's CPUs, by a number below 1024, what its list needs beside the table.
 * *bottom is 64 bytes for the node in which the list ends. *stack is the top of a stack of 8 MB on
 * which the CPU's generated code must run, or NULL on a host where it can stay on the thread's own.
 * On AArch64, the kernel follows the list only with both. They last as the table does.
 *
 * Returns 0; -ENOENT if there is no table; -EINVAL; -E2BIG; or -ENOMEM.
 */
int jitsym_call_room(struct jitsym *js, uint32_t cpu, void **bottom, void **stack);

/*
 * Returns the value for jitsym_call.token that makes profiles show the guest's call instruction at
 * `pc`. Ask while translating that instruction. The token is valid until the context is closed,
 * also after a flush. Returns NULL without JITSYM_STACKS, an output or memory. A NULL token may be
 * stored like any other, and only costs that frame its name.
 */
const void *jitsym_call_token(struct jitsym *js, uint32_t space, uint64_t pc);

/*
 * UNWINDING INSIDE THE PROCESS
 */

/*
 * Lets C++ exceptions, thread cancellation and backtrace() cross the generated code in a range, by
 * the frames of its blocks. Call it before adding those blocks. Programs depend on a region, so it
 * works whichever outputs are on, and the JITSYM variable cannot switch it off. It lasts until
 * jitsym_forget_region(), jitsym_cache_unmap() or jitsym_close().
 *
 * Returns 0, also if the context has that very region already; -EINVAL, also for a NULL context;
 * -EEXIST if it overlaps a region of any context; -ENOTSUP on a host other than x86 and AArch64, or
 * without an unwinder; -ENOTRECOVERABLE in a child that was forked in the middle of a call; -E2BIG;
 * or -ENOMEM.
 */
int jitsym_unwind_region(struct jitsym *js, const void *code, size_t size);

/*
 * Like jitsym_unwind_region(), and also registers the region with an unwinder that the library
 * cannot find by itself. The two functions are its __register_frame and __deregister_frame, and
 * must stay loaded until the region ends.
 */
int jitsym_unwind_region_with(struct jitsym *js, const void *code, size_t size,
                              void (*register_frame)(void *), void (*deregister_frame)(void *));

/*
 * Like jitsym_unwind_region_with(), but first asks that unwinder's _Unwind_Find_FDE whether it sees
 * the region already, and registers it only if not. That is better, because after any registration
 * libgcc before version 13 takes a lock for each frame that it unwinds.
 */
int jitsym_unwind_region_for(struct jitsym *js, const void *code, size_t size,
                             void (*register_frame)(void *), void (*deregister_frame)(void *),
                             const void *(*find_fde)(void *, void *));

/*
 * Ends the region that starts at `code`. Call it before that memory is unmapped or used for
 * anything else. Returns 0, also for a NULL context, or -ENOENT if no region starts there.
 */
int jitsym_forget_region(struct jitsym *js, const void *code);

/*
 * A program that is linked with -static-libgcc has a private unwinder, which only its own code can
 * name. So jitsym_unwind_region() is also a macro, which passes the caller's unwinder on.
 */
#if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__) || defined(__aarch64__))
void JITSYM_CALLERS_REGISTER_FRAME(void *) __asm__("__register_frame");
void JITSYM_CALLERS_DEREGISTER_FRAME(void *) __asm__("__deregister_frame");
const void *JITSYM_CALLERS_FIND_FDE(void *, void *) __asm__("_Unwind_Find_FDE");
#define jitsym_unwind_region(js, code, size)                                                       \
    jitsym_unwind_region_for(js, code, size, JITSYM_CALLERS_REGISTER_FRAME,                        \
                             JITSYM_CALLERS_DEREGISTER_FRAME, JITSYM_CALLERS_FIND_FDE)
#endif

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
static inline int jitsym_add_object(struct jitsym *js, const void *object, size_t size)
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
static inline int jitsym_call_room(struct jitsym *js, uint32_t cpu, void **bottom, void **stack)
    { return -ENOSYS; }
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

/*
 * JITSYM_INIT(TYPE, ...) is an initializer for a `struct TYPE`. It sets struct_size and the given
 * fields, and makes all others zero:
 *
 *     struct jitsym_block block = JITSYM_INIT(jitsym_block, .code = code, .code_size = size);
 *     struct jitsym_location location = JITSYM_INIT(jitsym_location);
 *
 * It needs C99 or C++11. In C++, fields need C++20 and must come in the order of their declaration.
 * No comma may follow the last field.
 */
#if defined(_MSC_VER) || (defined(__STDC_VERSION__) && __STDC_VERSION__ >= 199901L) ||             \
    (defined(__cplusplus) && __cplusplus >= 201103L)

/*
 * In C++, -Wextra warns of each field that an initializer leaves out, unless that comes from a
 * system header. The pragma holds up to the end of the file, which is why the macro comes last.
 */
#if defined(__cplusplus) && (defined(__GNUC__) || defined(__clang__)) && __INCLUDE_LEVEL__
#pragma GCC system_header
#endif

/* clang-format off */
#if !defined(__cplusplus) || defined(__cpp_designated_initializers) || \
    defined(__GNUC__) || defined(__clang__)
#define JITSYM_INIT_FIELDS(TYPE, ...) {.struct_size = sizeof(struct TYPE), __VA_ARGS__}
#else
#define JITSYM_INIT_FIELDS(TYPE, ...) {sizeof(struct TYPE), __VA_ARGS__}
#endif
/* clang-format on */

/* The comma gives `...` the argument that ISO C demands. MSVC splits them only in a second pass. */
#define JITSYM_INIT(...) JITSYM_INIT_EXPAND(JITSYM_INIT_FIELDS(__VA_ARGS__, ))
#define JITSYM_INIT_EXPAND(initializer) initializer

#endif

#endif
