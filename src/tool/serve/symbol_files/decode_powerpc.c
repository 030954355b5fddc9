#include "tool/serve/symbol_files/instruction.h"

enum {
    POWERPC_SP = 1,
    POWERPC_FP = 31,
    LR_FIELD = 8 << 16, /* of mfspr and mtspr, which have the number's halves swapped */
    SPR_MASK = 0x3ff << 11,
    ALWAYS = 0x14 /* in a branch's BO field: it tests neither a condition nor the counter */
};

/* An instruction's fields, as the architecture's manual names them. */
struct fields {
    uint32_t word;
    uint8_t rt, ra, rb;
    uint8_t base; /* ra as an address has it, in which r0 means 0 */
    int16_t immediate;
};

static uint8_t register_at(uint32_t word, int shift)
{
    uint8_t number = word >> shift & 31;
    return number ? number : POWERPC_R0;
}

/* With a size of 1 it saves or restores no register, but a store can spoil a saved one. */
static struct instruction accesses(const struct fields *fields, enum operation operation,
                                   uint8_t moved, uint8_t size, bool updates)
{
    return (struct instruction){.operation = operation,
                                .result = operation == OP_LOAD ? moved : ZERO_REGISTER,
                                .first = fields->base,
                                .second = operation == OP_STORE && size > 1 ? moved : ZERO_REGISTER,
                                .size = size,
                                .updates_first = updates,
                                .immediate = fields->immediate};
}

/* Opcodes 32 to 55. The indexed forms come in the same order. */
static struct instruction decode_access(const struct fields *fields, unsigned opcode)
{
    bool updates = opcode & 1;
    struct instruction multiple;
    switch (opcode & ~1U) {
    case 32: /* lwz */
        return accesses(fields, OP_LOAD, fields->rt, 4, updates);
    case 36: /* stw */
        return accesses(fields, OP_STORE, fields->rt, 4, updates);
    case 34: /* lbz */
    case 40: /* lhz */
    case 42: /* lha */
        return accesses(fields, OP_LOAD, fields->rt, 1, updates);
    case 46: /* lmw, stmw */
        multiple = accesses(fields, opcode == 46 ? OP_LOAD : OP_STORE, fields->rt, 4, false);
        multiple.more_registers = fields->rt == POWERPC_R0 ? 0 : 31 - fields->rt;
        return multiple;
    case 48: /* lfs */
    case 50: /* lfd */
        return accesses(fields, OP_LOAD, ZERO_REGISTER, 1, updates);
    default:
        return accesses(fields, OP_STORE, ZERO_REGISTER, 1, updates);
    }
}

static struct instruction indexed(const struct fields *fields, struct instruction access)
{
    access.index = fields->rb;
    access.immediate = 0;
    return access;
}

/* Of the rest of opcode 31. The low five bits of the extended opcode mostly tell the kind. */
static uint8_t extended_result(const struct fields *fields, unsigned extended)
{
    switch (extended & 31) {
    case 8 ... 11: /* arithmetic */
    case 15:       /* isel */
    case 20:       /* lwarx and its like */
        return extended == 660 /* stdbrx */ ? ZERO_REGISTER : fields->rt;
    case 0: /* comparisons, and setb */
        return extended == 128 ? fields->rt : ZERO_REGISTER;
    case 24 ... 28: /* shifts and logic */
        return fields->ra;
    case 19: /* moves from special registers, and from and to vector registers */
        if (extended == 51 || extended == 115 || extended == 307)
            return fields->ra;
        return extended == 179 || extended == 211 || extended == 243 || extended == 403 ||
                       extended == 435 || extended == 467
                   ? ZERO_REGISTER
                   : fields->rt;
    case 21: /* lwax, lwaux */
    case 22: /* lwbrx, lhbrx */
        return extended == 341 || extended == 373 || extended == 534 || extended == 790
                   ? fields->rt
                   : ZERO_REGISTER;
    default:
        return ZERO_REGISTER;
    }
}

static struct instruction decode_extended(const struct fields *fields)
{
    unsigned extended = fields->word >> 1 & 0x3ff;
    bool names_link = (fields->word & SPR_MASK) == LR_FIELD;
    if ((extended & 31) == 23 && extended >> 5 < 24)
        return indexed(fields, decode_access(fields, 32 + (extended >> 5)));
    switch (extended) {
    case 4: /* tw, with all its conditions or with some */
        return arithmetic(fields->rt == 31 ? OP_TRAP : OP_COMPUTE, 0, 0, 0, 0);
    case 21: /* ldx */
    case 53: /* ldux */
        return indexed(fields, accesses(fields, OP_LOAD, fields->rt, 8, extended == 53));
    case 149: /* stdx */
    case 181: /* stdux */
        return indexed(fields, accesses(fields, OP_STORE, fields->rt, 8, extended == 181));
    case 8:  /* subfc */
    case 40: /* subf */
        return arithmetic(OP_SUBTRACT, fields->rt, fields->rb, fields->ra, 0);
    case 10:  /* addc */
    case 266: /* add */
        return arithmetic(OP_ADD, fields->rt, fields->ra, fields->rb, 0);
    case 444: /* or, which is a move if its operands are the same */
        return arithmetic(OP_OR, fields->ra, fields->rt, fields->rb == fields->rt ? 0 : fields->rb,
                          0);
    case 339: /* mfspr */
        return names_link ? arithmetic(OP_ADD, fields->rt, POWERPC_LR, 0, 0) : computes(fields->rt);
    case 467: /* mtspr */
        return names_link ? arithmetic(OP_ADD, POWERPC_LR, fields->rt, 0, 0) : computes(0);
    case 533: /* lswx and lswi load any number of registers */
    case 597:
        return arithmetic(OP_UNKNOWN, 0, 0, 0, 0);
    default:
        return computes(extended_result(fields, extended));
    }
}

static struct instruction branches(uint32_t word, uint64_t address, int32_t distance,
                                   bool is_conditional)
{
    bool is_absolute = word & 2, links = word & 1;
    uint64_t target = (is_absolute ? 0 : address) + (int64_t)distance;
    /* Code learns its own address by a call to what follows. */
    bool is_call = links && target != address + INSTRUCTION_SIZE;
    return (struct instruction){.operation = is_call ? OP_CALL : OP_BRANCH,
                                .result = links ? POWERPC_LR : ZERO_REGISTER,
                                .is_conditional = is_conditional,
                                .target = target};
}

static struct instruction decode_register_branch(uint32_t word)
{
    unsigned extended = word >> 1 & 0x3ff;
    if (extended == 18 || extended == 50) /* rfid, rfi */
        return arithmetic(OP_TRAP, 0, 0, 0, 0);
    if ((extended & 31) == 2) /* addpcis */
        return computes(register_at(word, 21));
    if (extended != 16 && extended != 528) /* neither bclr nor bcctr */
        return computes(ZERO_REGISTER);
    if (word & 1)
        return arithmetic(OP_CALL, POWERPC_LR, 0, 0, 0);
    return (struct instruction){.operation = OP_JUMP_REGISTER,
                                .first = extended == 16 ? POWERPC_LR : ZERO_REGISTER,
                                .is_conditional = (word >> 21 & ALWAYS) != ALWAYS};
}

/* ld, std and their like have two bits of opcode in their offsets. */
static struct instruction decode_wide_access(struct fields fields, enum operation operation)
{
    unsigned form = fields.word & 3;
    fields.immediate = (int16_t)(fields.immediate & ~3);
    return accesses(&fields, operation, fields.rt, form < 2 ? 8 : 1, form == 1);
}

static struct instruction decode(uint32_t word, uint64_t address)
{
    const struct fields fields = {word,
                                  register_at(word, 21),
                                  register_at(word, 16),
                                  register_at(word, 11),
                                  word >> 16 & 31,
                                  (int16_t)word};
    unsigned opcode = word >> 26;
    switch (opcode) {
    case 0: /* invalid, as is the start of the table that follows a 64-bit function */
        return arithmetic(OP_TRAP, 0, 0, 0, 0);
    case 2 ... 4:   /* traps on a condition; vectors and paired singles */
    case 10 ... 11: /* comparisons */
    case 56 ... 57: /* floating point and vectors */
    case 59 ... 61:
    case 63:
        return computes(ZERO_REGISTER);
    case 7: /* mulli */
        return computes(fields.rt);
    case 8: /* subfic */
        return arithmetic(OP_SUBTRACT, fields.rt, 0, fields.ra, fields.immediate);
    case 12 ... 13: /* addic */
        return arithmetic(OP_ADD, fields.rt, fields.ra, 0, fields.immediate);
    case 14: /* addi */
        return arithmetic(OP_ADD, fields.rt, fields.base, 0, fields.immediate);
    case 15: /* addis */
        return arithmetic(OP_ADD, fields.rt, fields.base, 0, (int32_t)(word << 16));
    case 16:
        return branches(word, address, fields.immediate & ~3, (word >> 21 & ALWAYS) != ALWAYS);
    case 17:
        return arithmetic(OP_SYSTEM_CALL, 0, 0, 0, 0);
    case 18:
        return branches(word, address, (int32_t)(word << 6) >> 6 & ~3, false);
    case 19:
        return decode_register_branch(word);
    case 24: /* ori */
        return arithmetic(OP_OR, fields.ra, fields.rt, 0, (uint16_t)word);
    case 20 ... 23: /* rotations and logic */
    case 25 ... 30:
        return computes(fields.ra);
    case 31:
        return decode_extended(&fields);
    case 32 ... 55:
        return decode_access(&fields, opcode);
    case 58:
    case 62:
        return decode_wide_access(fields, opcode == 58 ? OP_LOAD : OP_STORE);
    default:
        return arithmetic(OP_UNKNOWN, 0, 0, 0, 0);
    }
}

#define POWERPC_CONVENTION                                                                         \
    .decode = decode, .stack_pointer = POWERPC_SP, .frame_pointer = POWERPC_FP,                    \
    .link = POWERPC_LR, .links_dwarf_number = 108, .has_back_chain = true,                         \
    .preserved = UINT64_C(0xffffc000) /* r14 to r31 */ | UINT64_C(1) << POWERPC_LR

const struct convention powerpc32_convention = {POWERPC_CONVENTION};
const struct convention powerpc64_convention = {POWERPC_CONVENTION, .red_zone = 288};
