/* Drives the code of docs/languages.md, which the test puts before it. */
#include <sys/mman.h>

#ifdef AFTER_THE_PAGE
int main(void)
{
    /* push rbp; mov rbp, rsp; mov [rbp - 8], rdi; imul rdi, rdi; mov rax, rdi; pop rbp; ret */
    static const unsigned char area[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0x89, 0x7d, 0xf8, 0x48,
                                         0x0f, 0xaf, 0xff, 0x48, 0x89, 0xf8, 0x5d, 0xc3};
    char *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (language_start(code, 64) != 0)
        return 1;
    language_parsed("1\n2\n3\n4\n5\n6\nreturn x * x\n");
    language_compiled(memcpy(code, area, sizeof area), sizeof area);
    ((long (*)(long))code)(6);
    language_report_crash(code + 8);

    struct prototype prototypes[] = {{0}, {"py::f:/x.py", "/x.py", (uint32_t[]){11, 12}}};
    language_start_with_bytecode(prototypes);
    language_traced(memcpy(code + 64, area, sizeof area), sizeof area, 1);
    return ((long (*)(long))(code + 64))(0);
}
#endif
