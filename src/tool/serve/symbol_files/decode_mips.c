#include "tool/serve/symbol_files/instruction.h"

enum {
    MIPS_SP = 29,
    MIPS_FP = 30,
    MIPS_RA = 31
};

/* An instruction's fields, as the architecture's manual names them. */
struct fields {
    uint8_t opcode, rs, rt, rd, shift, function;
    int16_t immediate;
    uint64_t delay_slot;
};

static struct instruction plain(enum operation operation)
{
    return (struct instruction){.operation = operation};
}

static struct instruction loads(const struct fields *fields, uint8_t size)
{
    struct instruction load = arithmetic(OP_LOAD, fields->rt, fields->rs, 0, fields->immediate);
    load.size = size;
    return load;
}

static struct instruction stores(const struct fields *fields, uint8_t source, uint8_t size)
{
    struct instruction store = arithmetic(OP_STORE, 0, fields->rs, source, fields->immediate);
    store.size = size;
    return store;
}

static struct instruction branches(const struct fields *fields, bool is_conditional, bool is_likely)
{
    return (struct instruction){.operation = OP_BRANCH,
                                .is_conditional = is_conditional,
                                .is_likely = is_likely,
                                .target = fields->delay_slot +
                                          (int64_t)fields->immediate * INSTRUCTION_SIZE};
}

static struct instruction decode_special(const struct fields *fields)
{
    switch (fields->function) {
    case 0x00: /* sll */
    case 0x38: /* dsll */
        return arithmetic(OP_SHIFT, fields->rd, fields->rt, 0, fields->shift);
    case 0x08: /* jr */
    case 0x09: /* jalr */
        return arithmetic(fields->rd ? OP_CALL : OP_JUMP_REGISTER, fields->rd, fields->rs, 0, 0);
    case 0x0c:
        return plain(OP_SYSTEM_CALL);
    case 0x0d: /* break */
        return plain(OP_TRAP);
    case 0x20 ... 0x21: /* add, addu */
    case 0x2c ... 0x2d: /* dadd, daddu */
        return arithmetic(OP_ADD, fields->rd, fields->rs, fields->rt, 0);
    case 0x22 ... 0x23: /* sub, subu */
    case 0x2e ... 0x2f: /* dsub, dsubu */
        return arithmetic(OP_SUBTRACT, fields->rd, fields->rs, fields->rt, 0);
    case 0x25:
        return arithmetic(OP_OR, fields->rd, fields->rs, fields->rt, 0);
    case 0x34: /* teq */
        return plain(fields->rs == fields->rt ? OP_TRAP : OP_COMPUTE);
    case 0x30 ... 0x33: /* the other traps, which have a code in the place of rd */
    case 0x36:
        return plain(OP_COMPUTE);
    default:
        return computes(fields->rd);
    }
}

static struct instruction decode_register_immediate(const struct fields *fields)
{
    bool is_always_taken = fields->rs == ZERO_REGISTER && fields->rt & 1;
    struct instruction branch = branches(fields, !is_always_taken, fields->rt & 2);
    switch (fields->rt) {
    case 0x00 ... 0x03: /* bltz, bgez, and their likely forms */
        return branch;
    case 0x10 ... 0x13: /* the same, which also link */
        branch.result = MIPS_RA;
        /* Code learns its own address by one that is never taken, or that leads to what follows. */
        if (fields->rs == ZERO_REGISTER && (!is_always_taken || fields->immediate == 1)) {
            branch.target = fields->delay_slot + INSTRUCTION_SIZE;
            branch.is_conditional = false;
        } else {
            branch.operation = OP_CALL;
        }
        return branch;
    case 0x08 ... 0x0e: /* traps */
    case 0x1f:          /* synci */
        return plain(OP_COMPUTE);
    default:
        return plain(OP_UNKNOWN);
    }
}

static struct instruction decode_coprocessor(const struct fields *fields)
{
    bool is_system = fields->opcode == 0x10;
    if (fields->rs <= 3 || (is_system && fields->rs == 0x0b)) /* mfc and its like; di and ei */
        return computes(fields->rt);
    if (fields->rs == 8) /* bc1t and its like */
        return branches(fields, true, fields->rt & 2);
    if (is_system && fields->rs == 0x10 && fields->function == 0x18) /* eret */
        return plain(OP_TRAP);
    /* Extensions have branches here. */
    bool is_extension =
        fields->opcode == 0x11 && fields->rs > 8 && (fields->rs < 0x10 || fields->rs >= 0x18);
    return plain(is_extension ? OP_UNKNOWN : OP_COMPUTE);
}

static struct instruction decode_special3(const struct fields *fields)
{
    /* On the PlayStation 2's processor, this opcode stores a register. */
    if (fields->rs == MIPS_SP)
        return plain(OP_UNKNOWN);
    switch (fields->function) {
    case 0x00 ... 0x07: /* ext, ins, and their wide forms */
    case 0x3b:          /* rdhwr */
        return computes(fields->rt);
    case 0x20: /* seb, seh, wsbh */
    case 0x24: /* dsbh, dshd */
        return computes(fields->rd);
    default:
        return plain(OP_UNKNOWN);
    }
}

static struct instruction decode_memory(const struct fields *fields)
{
    switch (fields->opcode) {
    case 0x23: /* lw */
        return loads(fields, 4);
    case 0x37: /* ld */
        return loads(fields, 8);
    case 0x2b: /* sw */
        return stores(fields, fields->rt, 4);
    case 0x3f: /* sd */
        return stores(fields, fields->rt, 8);
    case 0x28 ... 0x2a: /* Other stores save no register, but can spoil a saved one. */
    case 0x2c ... 0x2e:
    case 0x39 ... 0x3a:
    case 0x3d ... 0x3e:
        return stores(fields, ZERO_REGISTER, 1);
    case 0x2f:          /* cache */
    case 0x31 ... 0x33: /* loads for coprocessors, and pref */
    case 0x35 ... 0x36:
        return plain(OP_COMPUTE);
    case 0x3b:
        return plain(OP_UNKNOWN);
    default: /* the other loads, and sc */
        return computes(fields->rt);
    }
}

static struct instruction decode_jump(const struct fields *fields, uint32_t word)
{
    const uint64_t region = 0x0fffffff;
    return (struct instruction){.operation = OP_BRANCH,
                                .target = (fields->delay_slot & ~region) | (word << 2 & region)};
}

static struct instruction decode(uint32_t word, uint64_t address)
{
    const struct fields fields = {
        word >> 26,     word >> 21 & 31, word >> 16 & 31, word >> 11 & 31,
        word >> 6 & 31, word & 63,       (int16_t)word,   address + INSTRUCTION_SIZE};
    switch (fields.opcode) {
    case 0x00:
        return decode_special(&fields);
    case 0x01:
        return decode_register_immediate(&fields);
    case 0x02: /* j */
        return decode_jump(&fields, word);
    case 0x03: /* jal */
    case 0x1d: /* jalx */
        return arithmetic(OP_CALL, MIPS_RA, 0, 0, 0);
    case 0x04: /* beq */
    case 0x14: /* beql */
        return branches(&fields, fields.rs != fields.rt, fields.opcode == 0x14);
    case 0x05 ... 0x07: /* bne, blez, bgtz */
    case 0x15 ... 0x17: /* their likely forms */
        return branches(&fields, true, fields.opcode >= 0x15);
    case 0x08 ... 0x09: /* addi, addiu */
    case 0x18 ... 0x19: /* daddi, daddiu */
        return arithmetic(OP_ADD, fields.rt, fields.rs, 0, fields.immediate);
    case 0x0d: /* ori */
        return arithmetic(OP_OR, fields.rt, fields.rs, 0, (uint16_t)word);
    case 0x0f: /* lui */
        return arithmetic(OP_ADD, fields.rt, 0, 0, (int32_t)(word << 16));
    case 0x0a ... 0x0c: /* slti, sltiu, andi */
    case 0x0e:          /* xori */
    case 0x1a ... 0x1b: /* ldl, ldr */
        return computes(fields.rt);
    case 0x10 ... 0x12:
        return decode_coprocessor(&fields);
    case 0x13: /* floating point with three operands, or with an index */
        return plain(OP_COMPUTE);
    case 0x1c: /* sdbbp; mul, clz and their like */
        return fields.function == 0x3f ? plain(OP_TRAP) : computes(fields.rd);
    case 0x1e:
        return plain(OP_UNKNOWN);
    case 0x1f:
        return decode_special3(&fields);
    default:
        return decode_memory(&fields);
    }
}

const struct convention mips_convention = {.decode = decode,
                                           .stack_pointer = MIPS_SP,
                                           .frame_pointer = MIPS_FP,
                                           .link = MIPS_RA,
                                           .links_dwarf_number = MIPS_RA,
                                           .preserved = 0xd0ff0000, /* s0 to s8, gp and ra */
                                           .delay_slots = 1,
                                           .extends_signs = true};
