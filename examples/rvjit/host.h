/*
 * All that depends on the host's processor. A back end is one file that implements this. The
 * translator and the call chain are written in its small set of operations.
 */
#ifndef RVJIT_HOST_H
#define RVJIT_HOST_H

#include <jitsym.h>
#include <stdbool.h>

enum host_register {
    RESULT,
    OPERAND,
    /* A call may change these and the two above. */
    ARGUMENT_1,
    ARGUMENT_2,
    ARGUMENT_3,
    MACHINE,      /* points to it throughout */
    FRAME_POINTER /* which blocks use only for the call chain */
};

struct operand {
    enum {
        IN_REGISTER,
        IN_MEMORY, /* `value` bytes from where the register points */
        CONSTANT
    } kind;
    enum host_register reg;
    int64_t value;
};

static inline struct operand in_register(enum host_register reg)
{
    return (struct operand){IN_REGISTER, reg, 0};
}

static inline struct operand in_memory(enum host_register base, size_t offset)
{
    return (struct operand){IN_MEMORY, base, (int64_t)offset};
}

static inline struct operand constant(int64_t value)
{
    return (struct operand){CONSTANT, .value = value};
}

/* A narrow operation works on 32 bits, and clears the upper half of a register that it writes. */
enum width {
    NARROW,
    WIDE
};

/* These do as RISC-V does. Each group is in the order of its funct3. */
/* clang-format off */
enum host_operation {
    DO_ADD, DO_SLL, DO_SLT, DO_SLTU, DO_XOR, DO_SRL, DO_OR, DO_AND,
    DO_MUL, DO_MULH, DO_MULHSU, DO_MULHU, DO_DIV, DO_DIVU, DO_REM, DO_REMU,
    DO_SUB, DO_SRA
};

enum condition {
    IF_EQUAL, IF_UNEQUAL, IF_LESS, IF_AT_LEAST,
    IF_BELOW, IF_NOT_BELOW, IF_NOT_ABOVE /* unsigned */
};
/* clang-format on */

struct emitter {
    uint8_t *at;
};

/* Not from memory to memory. A constant for memory has at most 32 bits. */
void emit_move(struct emitter *out, enum width width, struct operand to, struct operand from);

/* Adds, subtracts or does logic with any operand, or shifts left by a constant. */
void emit_update(struct emitter *out, enum width width, enum host_operation operation,
                 enum host_register reg, struct operand with);

/*
 * Takes RESULT and OPERAND, and may change the arguments. A narrow result has its sign extended,
 * and is not for the comparisons and the high products.
 */
void emit_arithmetic(struct emitter *out, enum width width, enum host_operation operation);

/* These move 2 to the power of `log_size` bytes between OPERAND and the guest's address RESULT. */
void emit_guest_load(struct emitter *out, unsigned log_size, bool is_signed);
void emit_guest_store(struct emitter *out, unsigned log_size);

/* Short jumps forward, to where the result is passed to land(). */
uint8_t *emit_skip(struct emitter *out);
uint8_t *emit_skip_if(struct emitter *out, enum width width, enum host_register left,
                      enum condition condition, struct operand right);
void land(const struct emitter *out, uint8_t *skip);

void emit_jump(struct emitter *out, const uint8_t *target);
void emit_indirect_jump(struct emitter *out, struct operand target);
void emit_jump_target(struct emitter *out);              /* where an indirect jump may arrive */
void emit_call(struct emitter *out, uintptr_t function); /* its value comes back in RESULT */
void emit_nothing(struct emitter *out);                  /* an instruction without effect */

/* A jump to the very next instruction, which puts the jump's address into RESULT. */
void emit_linkable_jump(struct emitter *out);

/* What makes such a jump go elsewhere: other bytes for its end. */
struct link_patch {
    const uint8_t *place;
    uint32_t bytes;
};

struct link_patch host_link(const uint8_t *jump, const uint8_t *target);

/*
 * The start and the end of an enter_function. After the first, ARGUMENT_2 is as it was passed. The
 * second returns RESULT. `stack` is NULL, or the top of the stack on which blocks are to run.
 */
void emit_entry(struct emitter *out, const void *stack);
void emit_return(struct emitter *out);

enum {
    MOST_FRAME_STEPS = 8
};

struct frame_steps {
    struct jitsym_frame_step items[MOST_FRAME_STEPS];
    size_t count;
};

extern const struct host {
    struct frame_steps entry, exit; /* from the start of emit_entry() and of emit_return() */
    uint16_t machine_register;      /* by its DWARF number */
    size_t largest_cache;           /* that a jump can cross */
} host;

int host_cache_protection(void);

/* Takes the third argument of a signal handler. */
const void *host_interrupted_pc(const void *context);

/* Between these the host rounds in that mode of RISC-V's, up to 3. The result has RISC-V's flags.
 */
void host_float_begin(unsigned rounding);
unsigned host_float_end(void);

#endif
