/*
 * No instruction is decoded from the block's start. The bytes around each difference must look like
 * a field that holds an address. A mistake costs no sample: `perf annotate` then shows a copy too
 * many, or one translation's constant in the place of another's.
 */
#include "tool/inject/same_code.h"

#include <elf.h>
#include <string.h>

enum {
    X86_CALL = 0xe8,
    X86_JUMP = 0xe9,
    X86_JUMP_SIZE = 5,
    X86_SHORT_JUMP = 0xeb
};

struct code_pair {
    struct host_code a, b;
    size_t size;
};

/* Each returns the end of the address field that has the differing byte `at`, or 0 if none does. */
typedef size_t field_finder(const struct code_pair *pair, size_t at);

static uint64_t little_endian(const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
    while (size--)
        value = value << 8 | bytes[size];
    return value;
}

/* Where Linux puts a 64-bit process's heap, libraries and other mappings. */
static bool looks_like_pointer(uint64_t value)
{
    return value >> 38 && !(value >> 48);
}

static size_t pointer_end(const struct code_pair *pair, size_t at)
{
    for (size_t start = at < 7 ? 0 : at - 7; start <= at && start + 8 <= pair->size; start++) {
        /* After `mov REGISTER,` on x86-64, or else in a pool of constants. */
        const unsigned char *a = pair->a.bytes + start;
        bool is_operand = start >= 2 && (a[-2] & 0xfe) == 0x48 && (a[-1] & 0xf8) == 0xb8;
        bool is_aligned = !((pair->a.address + start) % 8) && !((pair->b.address + start) % 8);
        uint64_t first = little_endian(a, 8);
        uint64_t second = little_endian(pair->b.bytes + start, 8);
        bool moved_along = first - second == pair->a.address - pair->b.address;
        if ((is_operand || (is_aligned && moved_along)) && looks_like_pointer(first) &&
            looks_like_pointer(second))
            return start + 8;
    }
    return 0;
}

/* Whether the bytes before `field` make it the distance of a branch, or an operand at rip. */
static bool precedes_x86_distance(const unsigned char *code, size_t field)
{
    unsigned last = field >= 1 ? code[field - 1] : 0;
    unsigned before = field >= 2 ? code[field - 2] : 0;
    bool is_lea_or_move = before == 0x8d || before == 0x8b || before == 0x89;
    return last == X86_CALL || last == X86_JUMP || (before == 0x0f && (last & 0xf0) == 0x80) ||
           ((is_lea_or_move || before == 0xff) && (last & 0xc7) == 0x05);
}

/* What a translator leaves where it will write a jump: a call of its linker, or padding. */
static bool is_room_for_x86_jump(const unsigned char *code)
{
    return *code == X86_CALL || *code == X86_SHORT_JUMP || memcmp(code, "\x0f\x1f\x44", 3) == 0 ||
           memcmp(code, "\x90\x90\x90\x90\x90", X86_JUMP_SIZE) == 0;
}

static size_t x86_field_end(const struct code_pair *pair, size_t at)
{
    const unsigned char *a = pair->a.bytes;
    const unsigned char *b = pair->b.bytes;
    if (at + X86_JUMP_SIZE <= pair->size && ((a[at] == X86_JUMP && is_room_for_x86_jump(b + at)) ||
                                             (b[at] == X86_JUMP && is_room_for_x86_jump(a + at))))
        return at + X86_JUMP_SIZE;
    const uint32_t moved = pair->a.address - pair->b.address;
    for (size_t back = 0; back < 4 && back <= at; back++) {
        size_t start = at - back;
        if (start + 4 > pair->size)
            continue;
        uint32_t first = little_endian(a + start, 4);
        uint32_t second = little_endian(b + start, 4);
        bool has_same_target = second - first == moved;
        bool points_into_itself =
            first - second == moved && first - (uint32_t)pair->a.address <= pair->size;
        if (has_same_target || points_into_itself ||
            (precedes_x86_distance(a, start) && precedes_x86_distance(b, start)))
            return start + 4;
    }
    return pointer_end(pair, at);
}

/* Clears the distance in an instruction that has one. A nop counts as a jump that is not linked. */
static uint32_t aarch64_without_distance(uint32_t word)
{
    static const struct {
        uint32_t mask, opcode, distance;
    } forms[] = {{0x7c000000, 0x14000000, 0x83ffffff},  /* b, bl */
                 {0xff000000, 0x54000000, 0x00ffffe0},  /* b.cond */
                 {0x7e000000, 0x34000000, 0x00ffffe0},  /* cbz, cbnz */
                 {0x7e000000, 0x36000000, 0x0007ffe0},  /* tbz, tbnz */
                 {0x3b000000, 0x18000000, 0x00ffffe0},  /* ldr from a pool */
                 {0x1f000000, 0x10000000, 0x60ffffe0}}; /* adr, adrp */
    const uint32_t nop = 0xd503201f;
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        if ((word & forms[i].mask) == forms[i].opcode)
            return word & ~forms[i].distance;
    }
    return word == nop ? forms[0].opcode : word;
}

static size_t aarch64_field_end(const struct code_pair *pair, size_t at)
{
    size_t start = at - at % 4;
    if (start + 4 <= pair->size &&
        aarch64_without_distance(little_endian(pair->a.bytes + start, 4)) ==
            aarch64_without_distance(little_endian(pair->b.bytes + start, 4)))
        return start + 4;
    return pointer_end(pair, at);
}

bool is_same_code(uint32_t machine, struct host_code a, struct host_code b, size_t size)
{
    const struct code_pair pair = {a, b, size};
    field_finder *field_end = pointer_end;
    if (machine == EM_X86_64 || machine == EM_386)
        field_end = x86_field_end;
    else if (machine == EM_AARCH64)
        field_end = aarch64_field_end;
    for (size_t at = 0; at < size;) {
        at = a.bytes[at] == b.bytes[at] ? at + 1 : field_end(&pair, at);
        if (!at)
            return false;
    }
    return true;
}
