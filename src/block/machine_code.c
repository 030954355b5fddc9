#include "block/machine_code.h"

#include "util/bounds.h"
#include "util/cursor.h"
#include "util/host.h"

#include <elf.h>

enum {
    WORD = sizeof(void *),
    STEPS_OF_AN_EPILOGUE = 6 /* at most */
};

enum {
    X86_POP_FRAME_POINTER = 0x5d,
    X86_LEAVE = 0xc9,
    X86_RET = 0xc3,
    X86_CALL = 0xe8,
    X86_JUMP = 0xe9,
    X86_SHORT_JUMP = 0xeb,
    X86_INDIRECT = 0xff, /* a call if the next byte's middle bits are 2 */
    X86_LONGEST_CALL = 7 /* without prefixes */
};

struct frame_reading {
    const struct host *host;
    const unsigned char *start;
    struct cursor code;
    step_vector *steps;
    int32_t frame_size; /* from the frame pointer up to the CFA */
};

static void step_at(const struct frame_reading *reading, uint32_t offset, uint16_t rule,
                    uint16_t reg, int32_t value)
{
    vector_push(reading->steps, (struct jitsym_frame_step){offset, rule, reg, value});
}

static uint32_t offset_reached(const struct frame_reading *reading)
{
    return reading->code.at - reading->start;
}

/* The frame pointer and the return address are stored, and the CFA is based on `base`. */
static void step_into_frame(const struct frame_reading *reading, uint32_t offset, uint16_t base)
{
    const struct host *host = reading->host;
    step_at(reading, offset, JITSYM_FRAME_CFA, base, reading->frame_size);
    step_at(reading, offset, JITSYM_FRAME_SAVED, host->kept[0], -reading->frame_size);
    if (!host->pushed_by_call)
        step_at(reading, offset, JITSYM_FRAME_SAVED, host->return_column,
                WORD - reading->frame_size);
}

static void step_over_return(const struct frame_reading *reading, uint32_t offset, uint32_t size)
{
    const struct host *host = reading->host;
    if (reading->steps->count + STEPS_OF_AN_EPILOGUE > LIMIT_FRAME_STEPS)
        return;
    step_at(reading, offset, JITSYM_FRAME_CFA, host->stack_register, host->pushed_by_call);
    step_at(reading, offset, JITSYM_FRAME_RESTORED, host->kept[0], 0);
    if (!host->pushed_by_call)
        step_at(reading, offset, JITSYM_FRAME_RESTORED, host->return_column, 0);
    if (reading->start + offset + size < reading->code.end)
        step_into_frame(reading, offset + size, host->kept[0]);
}

static bool skip_code(struct frame_reading *reading, const char *bytes)
{
    size_t size = strlen(bytes);
    return size <= bytes_left(&reading->code) && memcmp(reading->code.at, bytes, size) == 0 &&
           take_bytes(&reading->code, size);
}

/* Exceptions must restore the registers that are pushed right after the prologue. */
static void read_x86_pushes(struct frame_reading *reading)
{
    static const struct {
        char code[3];
        uint8_t word, reg;
    } pushes[] = {{"\x53", 8, 3},      {"\x41\x54", 8, 12}, {"\x41\x55", 8, 13},
                  {"\x41\x56", 8, 14}, {"\x41\x57", 8, 15}, {"\x53", 4, 3},
                  {"\x56", 4, 6},      {"\x57", 4, 7}};
    uint32_t pushed = 0;
    int32_t place = -reading->frame_size;
    for (size_t i = 0; i < COUNT_OF(pushes);) {
        if (pushes[i].word != WORD || pushed >> i & 1 || !skip_code(reading, pushes[i].code)) {
            i++;
            continue;
        }
        step_at(reading, offset_reached(reading), JITSYM_FRAME_SAVED, pushes[i].reg, place -= WORD);
        pushed |= 1U << i;
        i = 0;
    }
}

/*
 * A byte that only looks like a `ret` does no harm, since no thread is ever in the middle of an
 * instruction. But unwinders look a call up by its last byte, which can be part of an address.
 */
static bool is_x86_epilogue(const unsigned char *start, const unsigned char *ret)
{
    bool ends_call = (ret - start >= 4 && ret[-4] == X86_CALL) ||
                     (ret - start >= 5 && memcmp(ret - 5, "\xff\x15", 2) == 0);
    return (ret[-1] == X86_POP_FRAME_POINTER || ret[-1] == X86_LEAVE) && !ends_call;
}

static int read_x86_frame(struct frame_reading *reading)
{
    skip_code(reading, WORD == 8 ? "\xf3\x0f\x1e\xfa" : "\xf3\x0f\x1e\xfb"); /* endbr */
    uint32_t pushed = offset_reached(reading) + 1;
    if (!skip_code(reading, WORD == 8 ? "\x55\x48" : "\x55") ||
        !(skip_code(reading, "\x89\xe5") || skip_code(reading, "\x8b\xec")))
        return -1;
    step_into_frame(reading, pushed, reading->host->stack_register);
    step_at(reading, offset_reached(reading), JITSYM_FRAME_CFA, reading->host->kept[0],
            reading->frame_size);
    read_x86_pushes(reading);

    int count = 0;
    const unsigned char *end = reading->code.end;
    for (const unsigned char *at = reading->code.at; (at = memchr(at, X86_RET, end - at)); at++) {
        if (is_x86_epilogue(reading->start, at)) {
            step_over_return(reading, at - reading->start, 1);
            count++;
        }
    }
    return count;
}

static int read_aarch64_frame(struct frame_reading *reading)
{
    const uint32_t bti_c = 0xd503245f, mov_x29_sp = 0x910003fd, ret = 0xd65f03c0;
    /* paciasp, autiasp and retaa. With the bit for the second key: pacibsp, autibsp and retab. */
    const uint32_t sign = 0xd503233f, check = 0xd50323bf, second_key = 0x40;
    const uint32_t checked_ret = 0xd65f0bff, second_key_of_ret = 0x400;
    /* stp x29, x30, [sp, #-N]!, with 64 - N / 8 in the bits of the mask */
    const uint32_t push_pair = 0xa9a07bfd, size_mask = 0x001f8000;
    uint32_t word = take_u32(&reading->code);
    while (word == bti_c || (word & ~second_key) == sign)
        word = take_u32(&reading->code);
    uint32_t pushed = offset_reached(reading);
    if ((word & ~size_mask) != push_pair || take_u32(&reading->code) != mov_x29_sp)
        return -1;
    reading->frame_size = (64 - ((word & size_mask) >> 15)) * WORD;
    step_into_frame(reading, pushed, reading->host->stack_register);
    step_at(reading, offset_reached(reading), JITSYM_FRAME_CFA, reading->host->kept[0],
            reading->frame_size);

    int count = 0;
    for (uint32_t previous = 0; bytes_left(&reading->code); previous = word) {
        word = take_u32(&reading->code);
        if (word != ret && (word & ~second_key_of_ret) != checked_ret)
            continue;
        uint32_t size = (previous & ~second_key) == check ? 2 * sizeof word : sizeof word;
        step_over_return(reading, offset_reached(reading) - size, size);
        count++;
    }
    return count;
}

int jitsym__machine_code_read_frame(const unsigned char *code, uint32_t size, step_vector *steps)
{
    const struct host *host = jitsym__host();
    if (!host || !host->kept[0])
        return -1;
    bool is_aarch64 = host->machine == EM_AARCH64;
    if (!is_aarch64 && *code != 0x55 && *code != 0xf3) /* most start with no push and no endbr */
        return -1;
    struct frame_reading reading = {host, code, {.at = code, .end = code + size}, steps, 2 * WORD};
    return is_aarch64 ? read_aarch64_frame(&reading) : read_x86_frame(&reading);
}

bool jitsym__machine_code_finished_frame(step_vector *steps)
{
    const struct frame_reading reading = {jitsym__host(), .steps = steps, .frame_size = 2 * WORD};
    if (!reading.host || !reading.host->kept[0])
        return false;
    step_into_frame(&reading, 0, reading.host->kept[0]);
    return true;
}

/* For an instruction of that length which begins with X86_INDIRECT. */
static bool is_x86_indirect_call(const unsigned char *at, size_t length)
{
    static const uint8_t displacements[] = {0, 1, 4, 0};
    unsigned mode = at[1] >> 6;
    bool has_index = mode != 3 && (at[1] & 7) == 4;
    if ((at[1] >> 3 & 7) != 2 || length < 2U + has_index)
        return false;
    bool is_absolute = mode == 0 && (at[1 + has_index] & 7) == 5;
    return length == 2U + has_index + (is_absolute ? 4 : displacements[mode]);
}

bool jitsym__machine_code_may_end_in_call(const struct host *host, const unsigned char *code,
                                          uint32_t end)
{
    /* Elsewhere the unwinder's own test for a return reads no memory, so a guess costs nothing. */
    if (!host->pushed_by_call)
        return true;
    for (size_t length = 2; length <= X86_LONGEST_CALL && length <= end; length++) {
        if (code[end - length] == X86_INDIRECT && is_x86_indirect_call(code + end - length, length))
            return true;
    }
    return end >= 5 && code[end - 5] == X86_CALL;
}

static uint32_t aarch64_word(const unsigned char *code)
{
    return code[0] | code[1] << 8 | code[2] << 16 | (uint32_t)code[3] << 24;
}

bool jitsym__machine_code_is_aarch64_call(const unsigned char code[4])
{
    const uint32_t word = aarch64_word(code);
    /* bl, and blr with any kind of authentication */
    return word >> 26 == 0x25 || (word & 0xfefff000) == 0xd63f0000;
}

size_t jitsym__machine_code_jump_size(const unsigned char *code, size_t available)
{
    const struct host *host = jitsym__host();
    if (host && host->machine == EM_AARCH64) /* b and bl */
        return available >= 4 && (aarch64_word(code) >> 26 & 0x1f) == 5 ? 4 : 0;
    if (!available || !host || !host->pushed_by_call)
        return 0;
    size_t size = *code == X86_SHORT_JUMP ? 2 : *code == X86_JUMP || *code == X86_CALL ? 5 : 0;
    return size <= available ? size : 0;
}
