/* A leaf function of two lines, and a guest's block that never runs, for any host. */
#include <jitsym.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* Puts 42 in the result register, and then returns. */
static const struct {
    uint32_t first_size;
    unsigned char bytes[8];
} answer =
#if defined(__aarch64__)
    {4, {0x40, 0x05, 0x80, 0x52, 0xc0, 0x03, 0x5f, 0xd6}};
#elif defined(__arm__)
    {4, {0x2a, 0x00, 0xa0, 0xe3, 0x1e, 0xff, 0x2f, 0xe1}};
#elif defined(__riscv)
    {4, {0x13, 0x05, 0xa0, 0x02, 0x67, 0x80, 0x00, 0x00}};
#else
    {5, {0xb8, 0x2a, 0x00, 0x00, 0x00, 0xc3}};
#endif

__attribute__((noinline)) static int call_generated(const void *code)
{
    return ((int (*)(void))(uintptr_t)code)() + 1;
}

int main(void)
{
    struct jitsym *js;
    void *code;
    if (jitsym_open(NULL, &js) != 0 ||
        jitsym_cache_map(js, NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC, &code) != 0)
        return 1;
    memcpy(code, answer.bytes, sizeof answer.bytes);
    __builtin___clear_cache(code, (char *)code + sizeof answer.bytes);

    const struct jitsym_line lines[] = {{"answer.src", 1, 0}, {"answer.src", 2, answer.first_size}};
    const struct jitsym_block block = {.struct_size = sizeof block,
                                       .code = code,
                                       .code_size = sizeof answer.bytes,
                                       .name = "answer",
                                       .lines = lines,
                                       .line_count = 2};
    const struct jitsym_block of_guest = {.struct_size = sizeof of_guest,
                                          .code = (char *)code + 64,
                                          .code_size = 4,
                                          .insns = &(struct jitsym_insn){.guest_pc = 0x123456789},
                                          .insn_count = 1,
                                          .space = 7};
    int added = jitsym_add_block(js, &of_guest) | jitsym_add_block(js, &block);
    printf("added %d, result %d, load_elf %d\n", added, call_generated(code) - 1,
           jitsym_load_elf(js, "missing", 0));
    jitsym_close(js);
    return 0;
}
