/*
 * Linked with --wrap=main, it runs main() on a stack and with arguments at fixed addresses. Every
 * pointer and every unset variable is then the same under each emulator.
 */
enum {
    PAGE = 4096,
    READ_AND_WRITE = 3
};

int protect(void *start, unsigned long size, int protection) __asm__("mprotect");
extern unsigned long stack_guard __asm__("__stack_chk_guard");
int start_main(int argc, char **argv) __asm__("__wrap_main");

static char stack[4 << 20] __attribute__((aligned(16)));
static char texts[1 << 16];
static char *arguments[64];

int start_main(int argc, char **argv)
{
    char *text = texts;
    for (int i = 0; i < argc; i++) {
        arguments[i] = text;
        for (const char *from = argv[i]; (*text++ = *from); from++)
            continue;
    }
    protect((char *)&stack_guard - (unsigned long)&stack_guard % PAGE, PAGE, READ_AND_WRITE);
    stack_guard = 0;
    register long count __asm__("a0") = argc;
    register char **vector __asm__("a1") = arguments;
    register char *top __asm__("a2") = stack + sizeof stack;
    __asm__ volatile("mv sp, a2\n"
                     ".irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11\n"
                     "li s\\number, 0\n"
                     ".endr\n"
                     "call __real_main\n"
                     "call exit"
                     :
                     : "r"(count), "r"(vector), "r"(top)
                     : "memory");
    __builtin_unreachable();
}
