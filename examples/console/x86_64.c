/*
 * The x86-64 back end. rbx holds the CPU, r15 the guest's memory, and r8d to r11d the cache slots.
 * eax is RESULT; ecx and edx are scratch.
 */
#include "host.h"
#include "memory.h"

#ifdef __x86_64__

#include <string.h>
#include <ucontext.h>

enum {
    EAX = 0, /* as instructions encode them */
    ECX = 1,
    DWARF_RBX = 3,
    DWARF_RBP = 6,
    DWARF_RSP = 7,
    DWARF_R15 = 15,
    JUMP_SIZE = 5
};

const struct host_registers host_registers = {DWARF_RBX, {8, 9, 10, 11}};

#define EMIT(out, ...)                                                                             \
    emit_bytes(out, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))
#define BYTES_OF(word)                                                                             \
    (uint8_t)(word), (uint8_t)((word) >> 8), (uint8_t)((word) >> 16), (uint8_t)((word) >> 24)

static void emit_bytes(struct emitter *out, const void *bytes, size_t size)
{
    out->at = mempcpy(out->at, bytes, size);
}

static void emit_load_of_chain(struct emitter *out)
{
    EMIT(out, 0x48, 0x8b, 0xab, BYTES_OF(offsetof(struct cpu, chain.head))); /* to rbp */
}

struct trampoline emit_trampoline(uint8_t *code, const struct chain *chain)
{
    struct emitter out = {.at = code};
    EMIT(&out, 0x55, 0x48, 0x89, 0xe5);             /* push rbp; mov rbp, rsp */
    EMIT(&out, 0x53, 0x41, 0x57);                   /* push rbx; push r15 */
    EMIT(&out, 0x48, 0x89, 0xfb, 0x49, 0x89, 0xd7); /* mov rbx, rdi; mov r15, rdx */
    if (chain->table) {
        EMIT(&out, 0x48, 0x8b, 0x83, BYTES_OF(offsetof(struct cpu, chain.bottom))); /* to rax */
        EMIT(&out, 0x48, 0x89, 0x28); /* mov [rax], rbp */
        emit_load_of_chain(&out);
    }
    EMIT(&out, 0xff, 0xe6); /* jmp rsi */
    uint32_t leave = out.at - code;
    EMIT(&out, 0x41, 0x5f, 0x5b, 0x5d, 0xc3); /* pop r15; pop rbx; pop rbp; ret */
    return (struct trampoline){code,
                               code + leave,
                               out.at,
                               .steps_to_enter = 6,
                               .step_count = 12,
                               .steps = {{1, JITSYM_FRAME_CFA, DWARF_RSP, 16},
                                         {1, JITSYM_FRAME_SAVED, DWARF_RBP, -16},
                                         {5, JITSYM_FRAME_CFA, DWARF_RSP, 24},
                                         {5, JITSYM_FRAME_SAVED, DWARF_RBX, -24},
                                         {7, JITSYM_FRAME_CFA, DWARF_RSP, 32},
                                         {7, JITSYM_FRAME_SAVED, DWARF_R15, -32},
                                         {leave + 2, JITSYM_FRAME_CFA, DWARF_RSP, 24},
                                         {leave + 2, JITSYM_FRAME_RESTORED, DWARF_R15, 0},
                                         {leave + 3, JITSYM_FRAME_CFA, DWARF_RSP, 16},
                                         {leave + 3, JITSYM_FRAME_RESTORED, DWARF_RBX, 0},
                                         {leave + 4, JITSYM_FRAME_CFA, DWARF_RSP, 8},
                                         {leave + 4, JITSYM_FRAME_RESTORED, DWARF_RBP, 0}}};
}

static void emit_fetch(struct emitter *out, int reg, struct operand from)
{
    if (from.kind == CONSTANT)
        EMIT(out, 0xb8 + reg, BYTES_OF(from.value)); /* mov reg, value */
    else if (from.kind == FIELD)
        EMIT(out, 0x8b, 0x83 + 8 * reg, BYTES_OF(from.value)); /* mov reg, [rbx + value] */
    else if (from.kind == SLOT)
        EMIT(out, 0x41, 0x8b, 0xc0 + 8 * reg + from.value); /* mov reg, slot */
    else if (reg != EAX)
        EMIT(out, 0x8b, 0xc0 + 8 * reg); /* mov reg, eax */
}

void emit_move(struct emitter *out, struct operand to, struct operand from)
{
    emit_fetch(out, EAX, from);
    if (to.kind == FIELD)
        EMIT(out, 0x89, 0x83, BYTES_OF(to.value)); /* mov [rbx + value], eax */
    else
        EMIT(out, 0x41, 0x89, 0xc0 + to.value); /* mov slot, eax */
}

void emit_compute(struct emitter *out, enum operation operation, struct operand left,
                  struct operand right)
{
/* cmp eax, ecx; setCC al; movzx eax, al */
#define COMPARE(set) "\x39\xc8\x0f" set "\xc0\x0f\xb6\xc0"
    static const char *const eax_with_ecx[] = {
        [ADD] = "\x01\xc8",          [SUBTRACT] = "\x29\xc8",   [MULTIPLY] = "\x0f\xaf\xc1",
        [AND] = "\x21\xc8",          [OR] = "\x09\xc8",         [XOR] = "\x31\xc8",
        [NOR] = "\x09\xc8\xf7\xd0",  [SHIFT_LEFT] = "\xd3\xe0", [SHIFT_RIGHT] = "\xd3\xe8",
        [SHIFT_SIGNED] = "\xd3\xf8", [ROTATE] = "\xd3\xc8",     [LESS] = COMPARE("\x9c"),
        [BELOW] = COMPARE("\x92"),   [EQUAL] = COMPARE("\x94"), [UNEQUAL] = COMPARE("\x95")};
    emit_fetch(out, ECX, right);
    emit_fetch(out, EAX, left);
    emit_bytes(out, eax_with_ecx[operation], strlen(eax_with_ecx[operation]));
}

static void emit_physical_address(struct emitter *out)
{
    if (!out->has_mmu)
        return;
    EMIT(out, 0x89, 0xc1, 0xc1, 0xe9, PAGE_BITS); /* mov ecx, eax; shr ecx, PAGE_BITS */
    EMIT(out, 0x48, 0x8b, 0x93, BYTES_OF(offsetof(struct cpu, page_offsets))); /* to rdx */
    EMIT(out, 0x03, 0x04, 0x8a); /* add eax, [rdx + rcx * 4] */
}

void emit_load(struct emitter *out, int size, bool is_signed)
{
    emit_physical_address(out);
    if (size == 4)
        EMIT(out, 0x41, 0x8b, 0x04, 0x07); /* mov eax, [r15 + rax] */
    else
        EMIT(out, 0x41, 0x0f, size == 2 ? 0xb7 : 0xb6, 0x04, 0x07); /* movzx eax, [r15 + rax] */
    EMIT(out, 0x0f, 0xc8);                                          /* bswap eax */
    if (size < 4)
        EMIT(out, 0xc1, is_signed ? 0xf8 : 0xe8, 32 - 8 * size); /* sar or shr eax */
}

void emit_store(struct emitter *out, int size, struct operand value)
{
    emit_physical_address(out);
    emit_fetch(out, ECX, value);
    if (size == 4)
        EMIT(out, 0x0f, 0xc9); /* bswap ecx */
    if (size == 2)
        EMIT(out, 0x86, 0xe9, 0x66); /* xchg cl, ch; and the prefix for 16 bits */
    EMIT(out, 0x41, size == 1 ? 0x88 : 0x89, 0x0c, 0x07); /* mov [r15 + rax], ecx */
}

static void emit_call_of(struct emitter *out, uint64_t address, uint32_t word)
{
    EMIT(out, 0x48, 0x89, 0xdf, 0xbe, BYTES_OF(word));                 /* mov rdi, rbx; mov esi */
    EMIT(out, 0x48, 0xb8, BYTES_OF(address), BYTES_OF(address >> 32)); /* mov rax, address */
    EMIT(out, 0xff, 0xd0);                                             /* call rax */
}

void emit_call(struct emitter *out, helper_function *helper, uint32_t word)
{
    emit_call_of(out, (uintptr_t)helper, word);
}

void emit_chain_update(struct emitter *out, chain_function *update, uint32_t number,
                       const void *token)
{
    uint64_t address = (uintptr_t)token;
    EMIT(out, 0x48, 0xba, BYTES_OF(address), BYTES_OF(address >> 32)); /* mov rdx, token */
    emit_call_of(out, (uintptr_t)update, number);
    emit_load_of_chain(out);
}

uint8_t *emit_skip_if_zero(struct emitter *out, struct operand condition)
{
    emit_fetch(out, EAX, condition);
    EMIT(out, 0x85, 0xc0, 0x74, 0); /* test eax, eax; jz */
    return out->at;
}

void emit_landing(struct emitter *out, uint8_t *skip)
{
    skip[-1] = out->at - skip;
}

void emit_leave(struct emitter *out)
{
    out->at += host_encode_link(out->at, out->at, out->leave);
}

void emit_linkable_leave(struct emitter *out)
{
    const uint32_t back_to_jump = -(JUMP_SIZE + 7); /* rip is the end of the 7-byte lea */
    out->at += host_encode_link(out->at, out->at, NULL);
    EMIT(out, 0x48, 0x8d, 0x05, BYTES_OF(back_to_jump)); /* lea rax, [rip + back_to_jump] */
    EMIT(out, 0x48, 0x89, 0x83, BYTES_OF(offsetof(struct cpu, unlinked_jump))); /* from rax */
    emit_leave(out);
}

size_t host_encode_link(uint8_t bytes[LONGEST_JUMP], const uint8_t *jump, const uint8_t *target)
{
    uint32_t distance = target ? target - (jump + JUMP_SIZE) : 0;
    EMIT(&(struct emitter){.at = bytes}, 0xe9, BYTES_OF(distance)); /* jmp */
    return JUMP_SIZE;
}

const void *host_interrupted_pc(const void *context)
{
    return (const void *)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}

#endif
