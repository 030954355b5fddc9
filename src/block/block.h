/*
 * The block record: all that any output knows of a block. It is one immutable allocation that
 * holds its own strings, so it outlives the guest that it came from.
 */
#ifndef JITSYM_BLOCK_BLOCK_H
#define JITSYM_BLOCK_BLOCK_H

#include "jitsym.h"
#include "util/vector.h"

struct frame {
    const struct jitsym_frame_step *steps;
    size_t count;
};

typedef VECTOR(struct jitsym_frame_step) step_vector;

/* What the blocks of one context share. Its address tells which context a block belongs to. */
struct block_owner {
    struct frame frame;
    const struct jitsym_register *registers;
    size_t register_count;
};

enum {
    SCOPE_CONTINUES = 1,    /* does not begin at its function's entry point */
    SCOPE_SHADOWS_HOST = 2, /* the process has a function of this name */
    SCOPE_CXX = 4,          /* from a guest with C++ code */
    /* A breakpoint on a function stops after its prologue, which can be in a later block. */
    SCOPE_BEFORE_BODY = 8,
    SCOPE_HAS_BODY = 16,
    SCOPE_UNNAMED = 32, /* no symbol covers it, so its name is made of its guest PC */
    /* It starts with instructions of another function that have no host code of their own. */
    SCOPE_SHARES_START = 64,
    /* A breakpoint on that other function stops here, so its name is among the aliases. */
    SCOPE_ENTERS_ALIAS = 128
};

/*
 * Host code that belongs to one function. Those of depth 0 are the block's stretches: they cover
 * it, in order. Each is followed by the calls inlined into it, parents before children.
 */
struct scope {
    uint32_t start, end;
    uint32_t name, linkage; /* strings; linkage is the mangled name, or 0 */
    uint32_t guest_offset;  /* from the function's entry point */
    uint32_t module;        /* the id of the module that named it; 0: none */
    uint32_t call_file;     /* for a stretch: where its function is declared, or 0 */
    union {
        uint32_t identity;  /* of a stretch: tells apart functions of one name */
        uint32_t call_line; /* of an inlined call */
    };
    uint16_t depth, flags;
};

/* Whether a breakpoint on the scope's function stops in this scope. */
static inline bool scope_is_entered(const struct scope *scope)
{
    return scope->flags & SCOPE_HAS_BODY || !(scope->flags & (SCOPE_CONTINUES | SCOPE_BEFORE_BODY));
}

/* The further facts that a scope has if it is guest code. Most are only for debuggers. */
struct scope_detail {
    uint32_t name, linkage; /* strings: what a native debugger reads; name 0: as in the scope */
    /* The rest is for a stretch. */
    uint32_t aliases;     /* a string of its other symbols, each ended by a line feed */
    uint32_t module_name; /* a string that follows a `struct module_label`; 0: no module */
    union {
        uint32_t symbol;          /* its function's number in the module */
        uint32_t function_offset; /* with SCOPE_UNNAMED: from the start that .eh_frame gives */
    };
    uint32_t body; /* with SCOPE_HAS_BODY: the offset at which a breakpoint on it stops */
    uint32_t line; /* of its declaration */
    /* The index of the instruction at `guest_offset`. Some without code may come before it. */
    uint32_t first_insn;
};

enum {
    MODULE_ID_IS_BUILD_ID = 1
};

/* Says which module a stretch's PCs are in, also once that has been unloaded. */
struct module_label {
    uint64_t id; /* a hash of its build id, or else of its file; the lowest bit says which */
    uint64_t bias;
};

/* The line from `offset` to the next row; 0 is none. Every stretch with lines starts a row. */
struct row {
    uint32_t offset, line;
    uint32_t file : 31;
    uint32_t statement : 1; /* where a line begins: breakpoints and steps stop here only */
};

/* A statement of a guest's own line table. An optimised one may have no code, and so no row. */
struct mark {
    uint32_t offset, line;
    uint32_t file : 31;
    uint32_t is_second_part : 1; /* as in `struct statement` */
};

enum {
    LARGEST_VARIABLE = 16 /* in bytes */
};

/* In struct variable's flags, beside the public ones. */
enum {
    /* One DIE cannot describe it for the whole function, so each zone has its own. */
    VARIABLE_IN_ZONES = 256
};

/*
 * As `struct jitsym_variable`. The places of one variable follow each other, in the order of their
 * offsets, and have the same `name`, as no other variable does.
 */
struct variable {
    uint32_t start, end;
    uint32_t name; /* a string */
    int32_t offset;
    uint16_t reg, depth;
    uint16_t guest_register; /* its index among the owner's, plus 1; 0: it is none */
    uint8_t type, size;
    uint32_t flags;
};

enum {
    BLOCK_PERMANENT = 1,
    BLOCK_OWN_FRAME = 2,
    BLOCK_CONTINUES = 4,
    BLOCK_UNKNOWN_FRAME = 8,
    BLOCK_PREAMBLE = 16,        /* the code before `entry_point` has the first line */
    BLOCK_STALE_REGISTERS = 32, /* at some of its instructions */
    /* In a debugger's file, it begins a new unit, or has a unit all to itself. */
    BLOCK_STARTS_UNIT = 64,
    BLOCK_STANDS_ALONE = 128,
    BLOCK_TOKEN = 256,    /* never runs, and stands for a guest call in a profile's stacks */
    BLOCK_DECLARED = 512, /* never runs, and stands for a function that has no code yet */
    BLOCK_VARIABLES_IN_ZONES = 1024
};

/*
 * Followed by its instructions, scopes, rows, marks, frame steps, variables and strings. If it has
 * instructions, its scopes' details come before the rows.
 */
struct block {
    uint64_t start;
    uint32_t size, entry_point;
    uint32_t insn_count, scope_count, row_count;
    uint32_t space; /* the guest address space of its PCs */
    uint32_t mark_count;
    uint16_t step_count, variable_count, flags;
    uint8_t own_traps; /* breakpoint instructions that the emulator itself has put in it */
    /*
     * Set when a patch has left no safe place for a trap: see gdb/breakpoints/lifting.h. It is the
     * only field that changes after the record is finished.
     */
    bool is_hidden_from_debugger;
    union {
        const struct block_owner *owner;
        _Alignas(uint64_t) uint64_t same_size_on_every_host;
    };
};

static inline uint64_t block_end(const struct block *block)
{
    return block->start + block->size;
}

static inline const struct jitsym_insn *block_insns(const struct block *block)
{
    return (const void *)(block + 1);
}

static inline const struct scope *block_scopes(const struct block *block)
{
    return (const void *)(block_insns(block) + block->insn_count);
}

static inline const struct scope_detail *block_details(const struct block *block)
{
    return (const void *)(block_scopes(block) + block->scope_count);
}

static inline struct scope_detail block_detail(const struct block *block, const struct scope *scope)
{
    return block->insn_count ? block_details(block)[scope - block_scopes(block)]
                             : (struct scope_detail){0};
}

/*
 * Whether a guest instruction starts here. Each time that the guest runs an instruction, the host
 * passes exactly one such place.
 */
static inline bool insn_is_start(const struct jitsym_insn *insn)
{
    return !(insn->flags & (JITSYM_INSN_NO_PC | JITSYM_INSN_CONTINUES));
}

static inline const struct row *block_rows(const struct block *block)
{
    return (const void *)(block_details(block) + (block->insn_count ? block->scope_count : 0));
}

static inline const struct mark *block_marks(const struct block *block)
{
    return (const void *)(block_rows(block) + block->row_count);
}

static inline const struct jitsym_frame_step *block_steps(const struct block *block)
{
    return (const void *)(block_marks(block) + block->mark_count);
}

static inline const struct variable *block_variables(const struct block *block)
{
    return (const void *)(block_steps(block) + block->step_count);
}

/* The offsets at which lines and inlined calls can start: its instructions', or else its rows'. */
static inline uint32_t block_place_count(const struct block *block)
{
    return block->insn_count ? block->insn_count : block->row_count;
}

static inline uint32_t block_place(const struct block *block, uint32_t index)
{
    return block->insn_count ? block_insns(block)[index].host_offset
                             : block_rows(block)[index].offset;
}

/* String 0 is empty. */
static inline const char *block_string(const struct block *block, uint32_t string)
{
    return (const char *)(block_variables(block) + block->variable_count) + string;
}

static inline const char *block_name(const struct block *block)
{
    return block_string(block, block_scopes(block)->name);
}

/* For a stretch's module_name that is not 0. */
static inline struct module_label block_module_label(const struct block *block, uint32_t name)
{
    struct module_label label;
    memcpy(&label, block_string(block, name) - sizeof label, sizeof label);
    return label;
}

static inline struct frame block_frame(const struct block *block)
{
    if (block->flags & BLOCK_OWN_FRAME)
        return (struct frame){block_steps(block), block->step_count};
    return block->owner->frame;
}

/* One stretch with its part of the block's arrays. Zero it, then call next_stretch(). */
struct stretch {
    const struct scope *scope; /* followed by its inline frames */
    const struct row *rows;
    const struct mark *marks;
    const struct jitsym_insn *insns;
    size_t inline_count, row_count, mark_count, insn_count;
};

bool jitsym__block_next_of_several_stretches(const struct block *block, struct stretch *stretch);

static inline bool next_stretch(const struct block *block, struct stretch *stretch)
{
    if (block->scope_count != 1)
        return jitsym__block_next_of_several_stretches(block, stretch);
    if (stretch->scope)
        return false;
    *stretch = (struct stretch){block_scopes(block),
                                block_rows(block),
                                block_marks(block),
                                block_insns(block),
                                .row_count = block->row_count,
                                .mark_count = block->mark_count,
                                .insn_count = block->insn_count};
    return true;
}

/* "fn", or "fn+0xOFF" for a scope that continues it. With a terminator. */
void jitsym__block_put_scope_name(struct buffer *out, const struct block *block,
                                  const struct scope *scope);

/* "+0xOFF", without a terminator. */
void jitsym__block_put_scope_offset(struct buffer *out, const struct scope *scope);

/* How many places in the record can name a file: its rows, marks and scopes. */
static inline size_t block_file_count(const struct block *block)
{
    return (size_t)block->row_count + block->mark_count + block->scope_count;
}

/*
 * These get and set the file's name at one of those places, as a string or 0. Only a record that no
 * output has seen may be changed.
 */
uint32_t jitsym__block_file(const struct block *block, size_t place);
void jitsym__block_set_file(struct block *block, size_t place, uint32_t file);

/* The string with which the record ends. To save memory, that is how its size is found. */
uint32_t jitsym__block_last_string(const struct block *block);

/* Of the whole record, in bytes. */
size_t jitsym__block_record_size(const struct block *block);

/* A copy at another address, which the caller frees; NULL without memory. */
struct block *jitsym__block_copy(const struct block *block, uint64_t start);

#endif
