/* Unwinds through a function with a frame pointer on any host, or says why it cannot. */
#include <execinfo.h>
#include <jitsym.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* Each calls its first argument. */
#if defined(__aarch64__)
/* stp x29, x30, [sp, #-48]!; mov x29, sp; blr x0; ldp x29, x30, [sp], #48; ret */
static const uint32_t function[] = {0xa9bd7bfd, 0x910003fd, 0xd63f0000, 0xa8c37bfd, 0xd65f03c0};
#elif defined(__i386__)
/* push ebp; mov ebp, esp; sub esp, 24; call [ebp + 8]; leave; ret */
static const uint8_t function[] = {0x55, 0x89, 0xe5, 0x83, 0xec, 24, 0xff, 0x55, 8, 0xc9, 0xc3};
#else
/* push rbp; mov rbp, rsp; sub rsp, 32; call rdi; leave; ret */
static const uint8_t function[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0x83,
                                   0xec, 32,   0xff, 0xd7, 0xc9, 0xc3};
#endif

static void *code;
static void *volatile callers_return;

static void leave_thread(void)
{
    void *frames[16];
    int count = backtrace(frames, 16);
    printf("backtrace %s\n", count > 3 && frames[3] == callers_return ? "is right" : "is wrong");
    pthread_exit(NULL);
}

__attribute__((noinline)) static void call_generated(void)
{
    callers_return = __builtin_return_address(0);
    ((void (*)(void (*)(void)))code)(leave_thread);
    puts("it returned");
}

static void clean_up(const char *const *text)
{
    puts(*text);
}

static void *run_thread(void *text)
{
    /* The clean-up finds it by way of the registers that the unwinder has restored. */
    __attribute__((cleanup(clean_up))) const char *kept = text;
    call_generated();
    return (void *)kept;
}

int main(void)
{
    enum {
        SIZE = 4096
    };
    struct jitsym *js;
    if (jitsym_open(NULL, &js) != 0 ||
        jitsym_cache_map(js, NULL, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, &code) != 0)
        return 1;
    int error = jitsym_unwind_region(js, code, SIZE);
    printf("region %d\n", error);
    if (error)
        return 0;
    memcpy(code, function, sizeof function);
    __builtin___clear_cache(code, (char *)code + sizeof function);
    const struct jitsym_block block = {.struct_size = sizeof block,
                                       .code = code,
                                       .code_size = sizeof function,
                                       .name = "function",
                                       .flags = JITSYM_BLOCK_FRAME_POINTER};
    pthread_t thread;
    return jitsym_add_block(js, &block) ||
           pthread_create(&thread, NULL, run_thread, "cleaned up") || pthread_join(thread, NULL);
}
