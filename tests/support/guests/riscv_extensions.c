/* Every floating-point and atomic instruction on awkward values, with a checksum for each. */
#include "runtime.h"

typedef unsigned long u64;

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define BOXED(single) (0xffffffff00000000 | (single))

/* Zeros, subnormals, ties, the ends of the integers and of the range, infinities and NaNs. */
static const u64 values[] = {
    0x0000000000000000, 0x8000000000000000, 0x0000000000000001, 0x000fffffffffffff,
    0x0010000000000000, 0x3fe0000000000000, 0xbfe0000000000000, 0x3fefffffffffffff,
    0x3ff0000000000001, 0xbff0000000000000, 0x4004000000000000, 0xc008000000000000,
    0x41dfffffffe00000, 0xc1e0000000100000, 0x41effffffff00000, 0x43e0000000000000,
    0xc3e0000000000000, 0x43f0000000000000, 0x380fffffffffffff, 0x47effffff0000000,
    0x7fefffffffffffff, 0x7ff0000000000000, 0xfff0000000000000, 0xfff8000000000123,
    0x7ff0000000000001, 0x8000008000000001, 0x8000000000000401, BOXED(0x00000000),
    BOXED(0x80000000),  BOXED(0x00000001),  BOXED(0x007fffff),  BOXED(0x00800000),
    BOXED(0x3f000000),  BOXED(0x3f7fffff),  BOXED(0x3f800001),  BOXED(0xc0200000),
    BOXED(0x40400000),  BOXED(0x4f000000),  BOXED(0xdf000000),  BOXED(0x7f7fffff),
    BOXED(0x7f800000),  BOXED(0xff800000),  BOXED(0xffc00123),  BOXED(0x7f800001)};

static u64 sum;

static void mix(u64 value)
{
    sum = (sum ^ value) * 0x100000001b3 + (sum >> 29);
}

/* Runs the text with the operands in ft0 to ft2 and in t0 and t1, and a cell's address in t2. */
#define TRY(text)                                                                                  \
    for (u64 i = 0; i < COUNT_OF(values) * COUNT_OF(values) * 4; i++) {                            \
        u64 a = values[i / 4 % COUNT_OF(values)];                                                  \
        u64 b = values[i / 4 / COUNT_OF(values)];                                                  \
        u64 cell = values[i * 7 / 4 % COUNT_OF(values)];                                           \
        u64 results[3];                                                                            \
        __asm__ volatile("fmv.d.x ft0, %4; fmv.d.x ft1, %5; fld ft2, 0(%6); mv t0, %4; mv t1, %5;" \
                         "mv t2, %6; fscsr %7;" text "; fmv.x.d %0, ft0; mv %1, t0; frcsr %2"      \
                         : "=r"(results[0]), "=r"(results[1]), "=r"(results[2]), "+m"(cell)        \
                         : "r"(a), "r"(b), "r"(&cell), "r"(i % 4 << 5)                             \
                         : "ft0", "ft1", "ft2", "t0", "t1", "t2");                                 \
        mix(results[0]);                                                                           \
        mix(results[1]);                                                                           \
        mix(results[2]);                                                                           \
        mix(cell);                                                                                 \
    }                                                                                              \
    report(text, sum);                                                                             \
    sum = 0

#define DEFINE(name, first, second)                                                                \
    static void name(void)                                                                         \
    {                                                                                              \
        TRY(first);                                                                                \
        TRY(second);                                                                               \
    }
#define FLOATING(X, name, operands) X(try_##name, #name ".s " operands, #name ".d " operands)
#define ATOMIC(X, name) X(try_##name, #name ".w t0, t1, (t2)", #name ".d t0, t1, (t2)")
#define CONVERSIONS(X, kind)                                                                       \
    X(to_##kind, "fcvt." #kind ".s t0, ft0", "fcvt." #kind ".d t0, ft0")                           \
    X(away_to_##kind, "fcvt." #kind ".s t0, ft0, rmm", "fcvt." #kind ".d t0, ft0, rmm")            \
    X(from_##kind, "fcvt.s." #kind " ft0, t0", "fcvt.d." #kind " ft0, t0")

#define EACH_PAIR(X)                                                                               \
    FLOATING(X, fadd, "ft0, ft0, ft1")                                                             \
    FLOATING(X, fsub, "ft0, ft0, ft1")                                                             \
    FLOATING(X, fmul, "ft0, ft0, ft1")                                                             \
    FLOATING(X, fdiv, "ft0, ft0, ft1")                                                             \
    FLOATING(X, fsqrt, "ft0, ft0")                                                                 \
    FLOATING(X, fmin, "ft0, ft0, ft1")                                                             \
    FLOATING(X, fmax, "ft0, ft0, ft1")                                                             \
    FLOATING(X, fsgnj, "ft0, ft0, ft1")                                                            \
    FLOATING(X, fsgnjn, "ft0, ft0, ft1")                                                           \
    FLOATING(X, fsgnjx, "ft0, ft0, ft1")                                                           \
    FLOATING(X, fmadd, "ft0, ft0, ft1, ft2")                                                       \
    FLOATING(X, fmsub, "ft0, ft0, ft1, ft2")                                                       \
    FLOATING(X, fnmadd, "ft0, ft0, ft1, ft2")                                                      \
    FLOATING(X, fnmsub, "ft0, ft0, ft1, ft2")                                                      \
    FLOATING(X, feq, "t0, ft0, ft1")                                                               \
    FLOATING(X, flt, "t0, ft0, ft1")                                                               \
    FLOATING(X, fle, "t0, ft0, ft1")                                                               \
    FLOATING(X, fclass, "t0, ft0")                                                                 \
    CONVERSIONS(X, w)                                                                              \
    CONVERSIONS(X, wu)                                                                             \
    CONVERSIONS(X, l)                                                                              \
    CONVERSIONS(X, lu)                                                                             \
    X(precisions, "fcvt.s.d ft0, ft0", "fcvt.d.s ft0, ft0")                                        \
    X(moves, "fmv.x.w t0, ft1", "fmv.w.x ft0, t1")                                                 \
    X(singles_in_memory, "flw ft0, 4(t2)", "fsw ft1, 4(t2)")                                       \
    X(fixed_modes, "fadd.d ft0, ft0, ft1, rup", "fcvt.l.d t0, ft0, rtz")                           \
    X(control, "csrrs t0, fcsr, t1; csrrci t0, fflags, 5", "fsrm t0, t1; csrrc t0, fflags, t1")    \
    X(reserved, "lr.w t0, (t2); sc.w t1, t1, (t2); add t0, t0, t1",                                \
      "lr.d t0, (t2); sc.d t0, t1, (t2); sc.d t0, t0, (t2)")                                       \
    ATOMIC(X, amoswap)                                                                             \
    ATOMIC(X, amoadd)                                                                              \
    ATOMIC(X, amoxor)                                                                              \
    ATOMIC(X, amoand)                                                                              \
    ATOMIC(X, amoor)                                                                               \
    ATOMIC(X, amomin)                                                                              \
    ATOMIC(X, amomax)                                                                              \
    ATOMIC(X, amominu)                                                                             \
    ATOMIC(X, amomaxu)

EACH_PAIR(DEFINE)

int main(void)
{
#define CALL(name, first, second) name();
    EACH_PAIR(CALL)
    return 0;
}
