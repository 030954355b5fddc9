/* The smallest JIT: one function, which shows as `countdown` in gdb and perf. */
#define _DEFAULT_SOURCE
#include <jitsym.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

int main(void)
{
#ifdef __aarch64__
    const unsigned first = __LINE__ + 2, starts[] = {0, 4, 12};
    static const unsigned countdown[] = {
        0x2a0003e1,             /* mov w1, w0 */
        0x71000421, 0x54ffffe1, /* again: subs w1, w1, #1; b.ne again */
        0x1100a820, 0xd65f03c0, /* add w0, w1, #42; ret */
    };
#else
    const unsigned first = __LINE__ + 2, starts[] = {0, 2, 6};
    static const unsigned char countdown[] = {
        0x89, 0xf9,             /* mov ecx, edi */
        0xff, 0xc9, 0x75, 0xfc, /* again: dec ecx; jnz again */
        0x8d, 0x41, 0x2a, 0xc3, /* lea eax, [rcx + 42]; ret */
    };
#endif
    struct jitsym_line lines[3];
    for (unsigned i = 0; i < 3; i++)
        lines[i] = (struct jitsym_line){__FILE__, first + i, starts[i]};

    struct jitsym *js;
    struct jitsym_options options = JITSYM_INIT(jitsym_options, .outputs = JITSYM_RECORDS);
    void *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED || jitsym_open(&options, &js) != 0)
        return 1;

    memcpy(code, countdown, sizeof countdown);
    __builtin___clear_cache(code, (char *)code + sizeof countdown);
    struct jitsym_block block =
        JITSYM_INIT(jitsym_block, .name = "countdown", .code = code, .code_size = sizeof countdown,
                    .lines = lines, .line_count = 3);
    jitsym_add_block(js, &block);

    printf("%d\n", ((int (*)(int))code)(500000000));
    jitsym_close(js);
    return 0;
}
