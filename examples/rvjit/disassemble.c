#include "disassemble.h"

#include "instruction.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

/*
 * In a pattern, D, S, T and U are the registers rd, rs1, rs2 and rs3, and floating-point ones after
 * F. I, O, H, B, J and K are the immediates: plain, of a store, of a shift, a branch's target, a
 * jump's target, and upper. C is a CSR, and N the number in rs1. P is the precision, Q the other
 * precision, Z an integer type, and V and W the widths of a move and of an atomic operation.
 */
static const char *const patterns[32][8] = {
    [LOAD / 4] = {"lb D,I(S)", "lh D,I(S)", "lw D,I(S)", "ld D,I(S)", "lbu D,I(S)", "lhu D,I(S)",
                  "lwu D,I(S)"},
    [STORE / 4] = {"sb T,O(S)", "sh T,O(S)", "sw T,O(S)", "sd T,O(S)"},
    [LOAD_FP / 4] = {[WIDTH_32] = "flw FD,I(S)", "fld FD,I(S)"},
    [STORE_FP / 4] = {[WIDTH_32] = "fsw FT,O(S)", "fsd FT,O(S)"},
    [MISC_MEM / 4] = {"fence", "fence.i"},
    [OP_IMM / 4] = {"addi D,S,I", "slli D,S,H", "slti D,S,I", "sltiu D,S,I", "xori D,S,I",
                    "srli D,S,H", "ori D,S,I", "andi D,S,I"},
    [OP_IMM_32 / 4] = {"addiw D,S,I", "slliw D,S,H", [5] = "srliw D,S,H"},
    [OP / 4] = {"add D,S,T", "sll D,S,T", "slt D,S,T", "sltu D,S,T", "xor D,S,T", "srl D,S,T",
                "or D,S,T", "and D,S,T"},
    [OP_32 / 4] = {"addw D,S,T", "sllw D,S,T", [5] = "srlw D,S,T"},
    [BRANCH / 4] = {"beq S,T,B", "bne S,T,B", [4] = "blt S,T,B", "bge S,T,B", "bltu S,T,B",
                    "bgeu S,T,B"},
    [JALR / 4] = {"jalr D,I(S)"},
    [SYSTEM / 4] = {NULL, "csrrw D,C,S", "csrrs D,C,S", "csrrc D,C,S", NULL, "csrrwi D,C,N",
                    "csrrsi D,C,N", "csrrci D,C,N"}};

static const char *const whatever_funct3[32] = {[LUI / 4] = "lui D,K",
                                                [AUIPC / 4] = "auipc D,K",
                                                [JAL / 4] = "jal D,J",
                                                [MADD / 4] = "fmadd.P FD,FS,FT,FU",
                                                [MSUB / 4] = "fmsub.P FD,FS,FT,FU",
                                                [NMSUB / 4] = "fnmsub.P FD,FS,FT,FU",
                                                [NMADD / 4] = "fnmadd.P FD,FS,FT,FU"};

static const char *const products[2][8] = {
    {"mul D,S,T", "mulh D,S,T", "mulhsu D,S,T", "mulhu D,S,T", "div D,S,T", "divu D,S,T",
     "rem D,S,T", "remu D,S,T"},
    {"mulw D,S,T", [4] = "divw D,S,T", "divuw D,S,T", "remw D,S,T", "remuw D,S,T"}};

/* Those that bit 30 makes of an addition and of a shift to the right. */
static const char *const alternatives[32][8] = {[OP / 4] = {"sub D,S,T", [5] = "sra D,S,T"},
                                                [OP_32 / 4] = {"subw D,S,T", [5] = "sraw D,S,T"},
                                                [OP_IMM / 4] = {[5] = "srai D,S,H"},
                                                [OP_IMM_32 / 4] = {[5] = "sraiw D,S,H"}};

/* The next two go by the top five bits. A lone pattern holds for every rounding mode. */
static const char *const floats[32][8] = {
    {"fadd.P FD,FS,FT"},
    {"fsub.P FD,FS,FT"},
    {"fmul.P FD,FS,FT"},
    {"fdiv.P FD,FS,FT"},
    {"fsgnj.P FD,FS,FT", "fsgnjn.P FD,FS,FT", "fsgnjx.P FD,FS,FT"},
    {"fmin.P FD,FS,FT", "fmax.P FD,FS,FT"},
    [8] = {"fcvt.P.Q FD,FS"},
    [11] = {"fsqrt.P FD,FS"},
    [20] = {"fle.P D,FS,FT", "flt.P D,FS,FT", "feq.P D,FS,FT"},
    [24] = {"fcvt.Z.P D,FS"},
    [26] = {"fcvt.P.Z FD,S"},
    [28] = {"fmv.x.V D,FS", "fclass.P D,FS"},
    [30] = {"fmv.V.x FD,S"}};

static const char *const atomics[32] = {"amoadd.W D,T,(S)",
                                        "amoswap.W D,T,(S)",
                                        "lr.W D,(S)",
                                        "sc.W D,T,(S)",
                                        "amoxor.W D,T,(S)",
                                        [8] = "amoor.W D,T,(S)",
                                        [12] = "amoand.W D,T,(S)",
                                        [16] = "amomin.W D,T,(S)",
                                        [20] = "amomax.W D,T,(S)",
                                        [24] = "amominu.W D,T,(S)",
                                        [28] = "amomaxu.W D,T,(S)"};

const char *register_name(unsigned number)
{
    static const char *const names[] = {
        "zero", "ra",  "sp",  "gp",   "tp",   "t0",  "t1",  "t2",   "s0",  "s1",  "a0",
        "a1",   "a2",  "a3",  "a4",   "a5",   "a6",  "a7",  "s2",   "s3",  "s4",  "s5",
        "s6",   "s7",  "s8",  "s9",   "s10",  "s11", "t3",  "t4",   "t5",  "t6",  "ft0",
        "ft1",  "ft2", "ft3", "ft4",  "ft5",  "ft6", "ft7", "fs0",  "fs1", "fa0", "fa1",
        "fa2",  "fa3", "fa4", "fa5",  "fa6",  "fa7", "fs2", "fs3",  "fs4", "fs5", "fs6",
        "fs7",  "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11"};
    return names[number];
}

/* NULL for a word that is no instruction. */
static const char *pattern_of(uint32_t word)
{
    unsigned opcode = bits(word, 6, 0);
    unsigned row = opcode / 4;
    if (word == ECALL || word == EBREAK)
        return word == ECALL ? "ecall" : "ebreak";
    if (opcode == AMO)
        return atomics[bits(word, 31, 27)];
    if (opcode == OP_FP) {
        const char *const *choices = floats[bits(word, 31, 27)];
        return choices[choices[1] ? funct3(word) : 0];
    }
    if ((opcode == OP || opcode == OP_32) && bits(word, 25, 25))
        return products[opcode == OP_32][funct3(word)];
    if (bits(word, 30, 30) && alternatives[row][funct3(word)])
        return alternatives[row][funct3(word)];
    return whatever_funct3[row] ? whatever_funct3[row] : patterns[row][funct3(word)];
}

static int print_field(FILE *out, char field, uint32_t word, uint64_t pc, unsigned first_register)
{
    static const char *const integer_types[] = {"w", "wu", "l", "lu"};
    bool is_double = bits(word, 25, 25);
    switch (field) {
    case 'D':
        return fputs(register_name(first_register + rd(word)), out);
    case 'S':
        return fputs(register_name(first_register + rs1(word)), out);
    case 'T':
        return fputs(register_name(first_register + rs2(word)), out);
    case 'U':
        return fputs(register_name(first_register + bits(word, 31, 27)), out);
    case 'I':
    case 'O':
        return fprintf(out, "%d", field == 'I' ? i_immediate(word) : s_immediate(word));
    case 'H':
        return fprintf(out, "0x%x", bits(word, 25, 20));
    case 'B':
    case 'J':
        return fprintf(out, "0x%" PRIx64,
                       pc + (field == 'B' ? b_immediate(word) : j_immediate(word)));
    case 'K':
    case 'C':
        return fprintf(out, "0x%x", bits(word, 31, field == 'K' ? 12 : 20));
    case 'N':
        return fprintf(out, "%u", rs1(word));
    case 'P':
    case 'Q':
        return fputc(is_double == (field == 'P') ? 'd' : 's', out);
    case 'V':
    case 'W':
        return fputc((field == 'V' ? is_double : funct3(word) == WIDTH_64) ? 'd' : 'w', out);
    case 'Z':
        return fputs(integer_types[rs2(word) % 4], out);
    default:
        return fputc(field, out);
    }
}

void disassemble(uint32_t word, uint64_t pc, char *text, size_t size)
{
    const char *pattern = word ? pattern_of(word) : NULL;
    FILE *out = fmemopen(text, size, "w");
    if (!out)
        return;
    for (const char *at = pattern ? pattern : "(unknown)"; *at; at++) {
        bool is_float = *at == 'F';
        at += is_float;
        print_field(out, *at, word, pc, is_float ? 32 : 0);
    }
    fclose(out);
}
