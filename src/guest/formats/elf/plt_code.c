#include "guest/formats/elf/plt_code.h"

#include "util/buffer.h"

#include <elf.h>

static bool skip_bytes_if(struct cursor *cursor, const char *bytes, size_t size)
{
    bool is_there = bytes_left(cursor) >= size && memcmp(cursor->at, bytes, size) == 0;
    cursor->at += is_there ? size : 0;
    return is_there;
}

#define SKIP_IF(cursor, text) skip_bytes_if(cursor, text, sizeof(text) - 1)

static uint64_t read_x86_64_stub(struct plt_code *code)
{
    const unsigned char *start = code->bytes.at;
    SKIP_IF(&code->bytes, "\xf3\x0f\x1e\xfa"); /* endbr64 */
    SKIP_IF(&code->bytes, "\xf2");             /* bnd */
    if (!SKIP_IF(&code->bytes, "\xff\x25"))    /* jmp [rip + distance] */
        return 0;
    int32_t distance = (int32_t)take_u32(&code->bytes);
    return code->address + (code->bytes.at - start) + distance;
}

static uint64_t read_i386_stub(struct plt_code *code)
{
    SKIP_IF(&code->bytes, "\xf3\x0f\x1e\xfb"); /* endbr32 */
    if (SKIP_IF(&code->bytes, "\xff\x25"))     /* jmp [address] */
        return take_u32(&code->bytes);
    if (SKIP_IF(&code->bytes, "\xff\xa3")) /* jmp [ebx + distance] */
        return (uint32_t)(code->got + take_u32(&code->bytes));
    return 0;
}

static int64_t sign_extended(uint64_t value, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return (int64_t)((value ^ sign) - sign);
}

static uint64_t read_aarch64_stub(struct plt_code *code)
{
    uint64_t address =
        code->address + (SKIP_IF(&code->bytes, "\x5f\x24\x03\xd5") ? 4 : 0); /* bti */
    uint32_t page = take_u32(&code->bytes);                                  /* adrp x16, page */
    uint32_t load = take_u32(&code->bytes); /* ldr x17, [x16, offset] */
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    int64_t pages = sign_extended((page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3), 21);
    return (address & ~UINT64_C(0xfff)) + pages * 0x1000 + (load >> 10 & 0xfff) * UINT64_C(8);
}

static uint64_t read_riscv_stub(struct plt_code *code)
{
    uint32_t upper = take_u32(&code->bytes); /* auipc t3, upper */
    uint32_t load = take_u32(&code->bytes);  /* lw or ld t3, lower(t3) */
    if ((upper & 0xfff) != 0xe17 || (load & 0xfefff) != 0xe2e03)
        return 0;
    return code->address + sign_extended(upper & ~0xfffU, 32) + sign_extended(load >> 20, 12);
}

static uint32_t arm_immediate(uint32_t word)
{
    unsigned rotation = (word >> 8 & 0xf) * 2;
    return (word & 0xff) >> rotation | (word & 0xff) << (32 - rotation) % 32;
}

static uint64_t read_arm_stub(struct plt_code *code)
{
    const uint32_t without_immediate = ~0xfffU;
    const unsigned char *start = code->bytes.at;
    if (SKIP_IF(&code->bytes, "\x78\x47")) /* bx pc and a filler, for callers in Thumb code */
        take_u16(&code->bytes);
    uint32_t slot = code->address + (code->bytes.at - start) + 8;
    uint32_t word = take_u32(&code->bytes);
    if ((word & without_immediate) != 0xe28fc000) /* add ip, pc, immediate */
        return 0;
    do {
        slot += arm_immediate(word);
        word = take_u32(&code->bytes);
    } while ((word & without_immediate) == 0xe28cc000); /* add ip, ip, immediate */
    /* ldr pc, [ip, offset]! */
    return (word & without_immediate) == 0xe5bcf000 ? slot + (word & 0xfff) : 0;
}

static uint64_t read_mips_stub(struct plt_code *code)
{
    uint32_t upper = take_u32(&code->bytes); /* lui t7, upper */
    uint32_t load = take_u32(&code->bytes);  /* lw or ld t9, lower(t7) */
    if (upper >> 16 != 0x3c0f || (load >> 16 != 0x8df9 && load >> 16 != 0xddf9))
        return 0;
    return (uint32_t)((upper << 16) + sign_extended(load & 0xffff, 16));
}

const struct plt_architecture *jitsym__plt_code_architecture(uint16_t machine)
{
    static const struct plt_architecture rows[] = {
        {EM_X86_64, 8, true, read_x86_64_stub},   {EM_386, 8, true, read_i386_stub},
        {EM_AARCH64, 4, true, read_aarch64_stub}, {EM_RISCV, 4, true, read_riscv_stub},
        {EM_ARM, 4, true, read_arm_stub},         {EM_MIPS, 4, false, read_mips_stub},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].machine == machine)
            return &rows[i];
    }
    return NULL;
}
