#include "host_code.h"

#include <string.h>

static void emit(struct emitter *out, const char *bytes, size_t size, uint64_t operand,
                 size_t operand_size)
{
    memcpy(mempcpy(out->next + out->to_writable, bytes, size), &operand, operand_size);
    __builtin___clear_cache((char *)out->next, (char *)out->next + size + operand_size);
    out->next += size + operand_size;
}

#define EMIT(bytes, operand, operand_size)                                                         \
    emit(out, bytes, sizeof(bytes) - 1, operand, operand_size)

#ifdef __aarch64__

#define WORD(word) EMIT("", word, 4)

static const struct jitsym_frame_step steps[] = {{0, JITSYM_FRAME_CFA, 31, 16},
                                                 {0, JITSYM_FRAME_SAVED, CPU_REGISTER, -16},
                                                 {0, JITSYM_FRAME_SAVED, 30, -8}};

static void emit_constant(struct emitter *out, unsigned reg, uint64_t value)
{
    for (unsigned part = 0; part < 3; part++) /* movz, and then movk */
        WORD((part ? 0xf2800000 : 0xd2800000) | part << 21 | (value >> 16 * part & 0xffff) << 5 |
             reg);
}

void emit_enter(struct emitter *out)
{
    WORD(0xa9bf7bf3); /* stp x19, x30, [sp, #-16]! */
    WORD(0xaa0003f3); /* mov x19, x0 */
    WORD(0xd61f0020); /* br x1 */
}

void emit_leave(struct emitter *out)
{
    WORD(0xa8c17bf3); /* ldp x19, x30, [sp], #16 */
    WORD(0xd65f03c0); /* ret */
}

void emit_write_to(struct emitter *out, const void *address)
{
    emit_constant(out, 0, (uintptr_t)address);
    WORD(0x39000000); /* strb w0, [x0] */
}

void emit_atomic_increment(struct emitter *out, const void *address)
{
    emit_constant(out, 0, (uintptr_t)address);
    WORD(0xc85f7c01); /* again: ldxr x1, [x0] */
    WORD(0x91000421); /* add x1, x1, #1 */
    WORD(0xc8027c01); /* stxr w2, x1, [x0] */
    WORD(0x35ffffa2); /* cbnz w2, again */
}

void emit_system_call(struct emitter *out)
{
    WORD(0xd2801588); /* mov x8, #SYS_getpid */
    WORD(0xd4000001); /* svc 0 */
}

void emit_execute(struct emitter *out, uint64_t pc)
{
    WORD(0xaa1303e0); /* mov x0, x19 */
    emit_constant(out, 1, pc);
    emit_constant(out, 16, (uintptr_t)execute);
    WORD(0xd63f0200); /* blr x16 */
}

void emit_loop_unless_told(struct emitter *out, const unsigned char *start)
{
    WORD(0x39400260 | offsetof(struct cpu, must_return) << 10);  /* ldrb w0, [x19, #must_return] */
    WORD(0x34000000 | ((start - out->next) / 4 & 0x7ffff) << 5); /* cbz w0, start */
}

void encode_jump(unsigned char bytes[JUMP_SIZE], ptrdiff_t distance)
{
    memcpy(bytes, &(uint32_t){0x14000000 | (distance / 4 & 0x3ffffff)}, JUMP_SIZE);
}

#else

static const struct jitsym_frame_step steps[] = {{0, JITSYM_FRAME_CFA, 7, 16},
                                                 {0, JITSYM_FRAME_SAVED, CPU_REGISTER, -16}};

void emit_enter(struct emitter *out)
{
    EMIT("\x53\x48\x89\xfb\xff\xe6", 0, 0); /* push rbx; mov rbx, rdi; jmp rsi */
}

void emit_leave(struct emitter *out)
{
    EMIT("\x5b\xc3", 0, 0); /* pop rbx; ret */
}

void emit_write_to(struct emitter *out, const void *address)
{
    EMIT("\xa2", (uintptr_t)address, 8); /* mov [address], al */
}

void emit_atomic_increment(struct emitter *out, const void *address)
{
    EMIT("\x48\xb8", (uintptr_t)address, 8); /* mov rax, address */
    EMIT("\xf0\x48\xff\x00", 0, 0);          /* lock inc qword [rax] */
}

void emit_system_call(struct emitter *out)
{
    EMIT("\xb8\x27\x00\x00\x00\x0f\x05", 0, 0); /* mov eax, SYS_getpid; syscall */
}

void emit_execute(struct emitter *out, uint64_t pc)
{
    EMIT("\x48\x89\xdf\xbe", pc, 4);         /* mov rdi, rbx; mov esi, pc */
    EMIT("\x48\xb8", (uintptr_t)execute, 8); /* mov rax, execute */
    EMIT("\xff\xd0", 0, 0);                  /* call rax */
}

void emit_loop_unless_told(struct emitter *out, const unsigned char *start)
{
    EMIT("\x80\xbb", offsetof(struct cpu, must_return), 4); /* cmp byte [rbx + must_return], */
    EMIT("\x00\x0f\x84", start - (out->next + 7), 4);       /* 0; je start */
}

void encode_jump(unsigned char bytes[JUMP_SIZE], ptrdiff_t distance)
{
    bytes[0] = 0xe9;
    memcpy(bytes + 1, &(int32_t){(int32_t)(distance - JUMP_SIZE)}, sizeof(int32_t));
}

#endif

const struct jitsym_frame block_frame = {sizeof block_frame, steps, sizeof steps / sizeof *steps};
