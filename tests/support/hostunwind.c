/*
 * Unwinds through a function with a frame pointer on any host, or says why it cannot. With the
 * argument "steps" or "cfi" the frame is given in that way, which only AArch64 has code for.
 */
#include <execinfo.h>
#include <jitsym.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* Each calls its first argument. */
#if defined(__aarch64__)
/* It signs its return address, on a processor that can. */
static const uint32_t function[] = {
    0xd503233f, 0xa9bd7bfd, 0x910003fd, /* paciasp; stp x29, x30, [sp, #-48]!; mov x29, sp */
    0xd63f0000,                         /* blr x0 */
    0xa8c37bfd, 0xd50323bf, 0xd65f03c0  /* ldp x29, x30, [sp], #48; autiasp; ret */
};
#elif defined(__i386__)
/* push ebp; mov ebp, esp; sub esp, 24; call [ebp + 8]; leave; ret */
static const uint8_t function[] = {0x55, 0x89, 0xe5, 0x83, 0xec, 24, 0xff, 0x55, 8, 0xc9, 0xc3};
#else
/* push rbp; mov rbp, rsp; sub rsp, 32; call rdi; leave; ret */
static const uint8_t function[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0x83,
                                   0xec, 32,   0xff, 0xd7, 0xc9, 0xc3};
#endif

static const struct jitsym_frame_step aarch64_steps[] = {{8, JITSYM_FRAME_CFA, 31, 48},
                                                         {8, JITSYM_FRAME_SAVED, 29, -48},
                                                         {8, JITSYM_FRAME_SAVED, 30, -40}};
/* clang-format off */
static const unsigned char aarch64_cfi[] = {
    16, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 4, 0x78, 30, 1, 0x1b, 0x0c, 31, 0, /* the CIE */
    24, 0, 0, 0, 24, 0, 0, 0, 0, 0, 0, 0, sizeof function, 0, 0, 0, 0,          /* the FDE's head */
    0x41, 0x2d,                            /* after 4 bytes, the return address is signed */
    0x41, 0x0e, 48, 0x9d, 6, 0x9e, 5, 0, 0 /* after 8, the same as the steps */
};
/* clang-format on */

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

static void give_frame(struct jitsym_block *block, const char *way)
{
    static const struct jitsym_frame frame = {sizeof frame, aarch64_steps, 3};
    if (!way) {
        block->flags = JITSYM_BLOCK_FRAME_POINTER;
    } else if (strcmp(way, "steps") == 0) {
        block->frame = &frame;
    } else {
        block->cfi = aarch64_cfi;
        block->cfi_size = sizeof aarch64_cfi;
    }
}

int main(int argc, char **argv)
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
    struct jitsym_block block = {.struct_size = sizeof block,
                                 .code = code,
                                 .code_size = sizeof function,
                                 .name = "function"};
    give_frame(&block, argc > 1 ? argv[1] : NULL);
    pthread_t thread;
    return jitsym_add_block(js, &block) ||
           pthread_create(&thread, NULL, run_thread, "cleaned up") || pthread_join(thread, NULL);
}
