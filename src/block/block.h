/*
 * The block record: all that any output knows of a block. It never changes, and points into no
 * guest, so it outlives the guest that it came from.
 *
 * A record is either *stored* or *loose*. A context's live blocks are stored (store.h), and share
 * the names of their files. A loose one is a single allocation with all its strings, for free().
 */
#ifndef JITSYM_BLOCK_BLOCK_H
#define JITSYM_BLOCK_BLOCK_H

#include "block/file_names.h"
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
    const struct file_names *file_names; /* of its stored records */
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
    SCOPE_ENTERS_ALIAS = 128,
    SCOPE_OF_RUNTIME = 256, /* read from another runtime's file, and so of no guest */
    SCOPE_CALLED = 0x8000   /* it is unnamed, and the emulator says that a function starts here */
};

/*
 * Host code that belongs to one function. Those of depth 0 are the block's stretches: they cover
 * it, in order. Each is followed by the calls inlined into it, parents before children.
 */
struct scope {
    uint32_t start, end;
    uint32_t name; /* a string */
    uint16_t depth, flags;
};

/* Whether a breakpoint on the scope's function stops in this scope. */
static inline bool scope_is_entered(const struct scope *scope)
{
    return scope->flags & SCOPE_HAS_BODY || !(scope->flags & (SCOPE_CONTINUES | SCOPE_BEFORE_BODY));
}

/* The further facts of a scope. A block that is one plain function leaves them out, as all zero. */
struct scope_detail {
    uint32_t linkage;      /* a string: the mangled name, or 0 */
    uint32_t guest_offset; /* from the function's entry point */
    uint32_t module;       /* the id of the module that named it; 0: none */
    uint32_t call_file;    /* a file; for a stretch: where its function is declared, or 0 */
    union {
        uint32_t identity;  /* of a stretch: tells apart functions of one name */
        uint32_t call_line; /* of an inlined call */
    };
    /* Strings: what a native debugger would read. With a name of 0, it gets the usual ones. */
    uint32_t source_name, source_linkage;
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
    BLOCK_VARIABLES_IN_ZONES = 1024,
    BLOCK_HAS_DETAILS = 2048,
    BLOCK_STORED = 4096,
    BLOCK_HAS_SECOND_PARTS = 8192 /* some mark is one */
};

/*
 * Followed by its instructions, scopes, details, rows, marks, frame steps, variables and strings.
 * Those refer to a *string* by its offset among the strings, and to a *file* as block_file() says.
 */
struct block {
    uint64_t start;
    uint32_t size, entry_point;
    uint32_t insn_count, scope_count, row_count;
    uint32_t space; /* the guest address space of its PCs */
    uint32_t mark_count;
    uint32_t strings; /* their offset in the record */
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

static inline const struct scope_detail *block_detail(const struct block *block,
                                                      const struct scope *scope)
{
    static const struct scope_detail none;
    return block->flags & BLOCK_HAS_DETAILS ? block_details(block) + (scope - block_scopes(block))
                                            : &none;
}

/* The details of its first stretch. */
static inline const struct scope_detail *block_function(const struct block *block)
{
    return block_detail(block, block_scopes(block));
}

static inline uint32_t block_detail_count(const struct block *block)
{
    return block->flags & BLOCK_HAS_DETAILS ? block->scope_count : 0;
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
    return (const void *)(block_details(block) + block_detail_count(block));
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

/* What `strings` must be, once the head has all its counts. */
static inline size_t block_size_before_strings(const struct block *head)
{
    return sizeof *head + head->insn_count * sizeof(struct jitsym_insn) +
           head->scope_count * sizeof(struct scope) +
           block_detail_count(head) * sizeof(struct scope_detail) +
           head->row_count * sizeof(struct row) + head->mark_count * sizeof(struct mark) +
           head->step_count * sizeof(struct jitsym_frame_step) +
           head->variable_count * sizeof(struct variable);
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
    return (const char *)block + block->strings + string;
}

/* In a stored record a file is a number among the owner's names, and in a loose one a string. */
static inline const struct file_name *block_stored_file(const struct block *block, uint32_t file)
{
    return block->owner->file_names->by_number.items[file];
}

/* The name of a file. That of file 0 is empty. */
static inline const char *block_file(const struct block *block, uint32_t file)
{
    return file && block->flags & BLOCK_STORED ? block_stored_file(block, file)->text
                                               : block_string(block, file);
}

/* With its terminator. */
static inline size_t block_file_size(const struct block *block, uint32_t file)
{
    return file && block->flags & BLOCK_STORED ? block_stored_file(block, file)->size
                                               : strlen(block_string(block, file)) + 1;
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
    const struct scope *scope;         /* followed by its inline frames */
    const struct scope_detail *detail; /* likewise */
    const struct row *rows;
    const struct mark *marks;
    const struct jitsym_insn *insns;
    size_t inline_count, row_count, mark_count, insn_count;
};

bool jitsym__block_next_of_several_stretches(const struct block *block, struct stretch *stretch);

static inline bool block_is_one_stretch(const struct block *block)
{
    return block->scope_count && block_scopes(block)->end == block->size;
}

static inline bool next_stretch(const struct block *block, struct stretch *stretch)
{
    if (stretch->scope && stretch->scope->end == block->size)
        return false;
    if (!block_is_one_stretch(block))
        return jitsym__block_next_of_several_stretches(block, stretch);
    *stretch = (struct stretch){block_scopes(block),
                                block_detail(block, block_scopes(block)),
                                block_rows(block),
                                block_marks(block),
                                block_insns(block),
                                .inline_count = block->scope_count - 1,
                                .row_count = block->row_count,
                                .mark_count = block->mark_count,
                                .insn_count = block->insn_count};
    return true;
}

/* "fn", or "fn+0xOFF" for a scope that continues it. With a terminator. */
void jitsym__block_put_scope_name(struct buffer *out, const struct block *block,
                                  const struct scope *scope);

/* "+0xOFF", without a terminator. */
void jitsym__block_put_scope_offset(struct buffer *out, const struct block *block,
                                    const struct scope *scope);

/* How many places in the record can name a file: its rows, marks and details. */
static inline size_t block_file_count(const struct block *block)
{
    return (size_t)block->row_count + block->mark_count + block_detail_count(block);
}

/* The file at one of those places, or 0. */
static inline uint32_t block_file_at(const struct block *block, size_t place)
{
    if (place < block->row_count)
        return block_rows(block)[place].file;
    place -= block->row_count;
    return place < block->mark_count ? block_marks(block)[place].file
                                     : block_details(block)[place - block->mark_count].call_file;
}

/* The string with which the record ends. To save memory, that is how its size is found. */
uint32_t jitsym__block_last_string(const struct block *block);

/* Of the whole record, in bytes. */
size_t jitsym__block_record_size(const struct block *block);

/* Gives the name that a copy is to have for one of the record's files. NULL without memory. */
typedef const char *file_namer(void *data, const struct block *block, uint32_t file);

/* A loose copy, with those names for its files. NULL without memory. */
struct block *jitsym__block_copy_renamed(const struct block *block, file_namer *name, void *data);

/* A loose copy at another address. NULL without memory. */
struct block *jitsym__block_copy(const struct block *block, uint64_t start);

#endif
