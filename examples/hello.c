/* The smallest JIT: one x86-64 function, which shows as `countdown` in gdb and perf. */
#define _DEFAULT_SOURCE
#include <jitsym.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

int main(void)
{
    const unsigned first = __LINE__ + 2;
    static const unsigned char countdown[] = {
        0x89, 0xf9,             /* mov ecx, edi */
        0xff, 0xc9, 0x75, 0xfc, /* again: dec ecx; jnz again */
        0x8d, 0x41, 0x2a, 0xc3, /* lea eax, [rcx + 42]; ret */
    };
    const struct jitsym_line lines[] = {
        {__FILE__, first, 0}, {__FILE__, first + 1, 2}, {__FILE__, first + 2, 6}};

    struct jitsym *js;
    struct jitsym_options options = JITSYM_INIT(jitsym_options, .outputs = JITSYM_RECORDS);
    void *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED || jitsym_open(&options, &js) != 0)
        return 1;

    memcpy(code, countdown, sizeof countdown);
    struct jitsym_block block =
        JITSYM_INIT(jitsym_block, .name = "countdown", .code = code, .code_size = sizeof countdown,
                    .lines = lines, .line_count = 3);
    jitsym_add_block(js, &block);

    printf("%d\n", ((int (*)(int))code)(500000000));
    jitsym_close(js);
    return 0;
}
