/*
 * patchjit WAY SHAPE [EVENT]: runs a block, links it to another by a patch, and runs it twice more.
 * It prints the results, which must be "1 42 42" under any debugger.
 *
 * WAY is how the patch is made: `patch`, `handler` (the same in a signal handler), `reread`, or
 * `silent` with no call at all. In the SHAPE `start` the jump takes the place of line 1's code, and
 * in `across` it covers the start of line 2 too. An EVENT comes right after the patch, and gives
 * gdb cause to lift its breakpoints: `stop`, `fork`, `spawn`, or `merge`.
 */
#include <err.h>
#include <jitsym.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CACHE_SIZE = 4096,
    SLOT_SIZE = 32
};

#ifdef __aarch64__
/* mov w0, #0; add w0, w0, #1; ret */
static const uint32_t unlinked[] = {0x52800000, 0x11000400, 0xd65f03c0};
/* mov w0, #42; nop; ret */
static const uint32_t target[] = {0x52800540, 0xd503201f, 0xd65f03c0};
static const uint32_t jump_to_next_slot[] = {0x14000000 | SLOT_SIZE / 4, 0xd503201f};
static const uint32_t first_instruction_size = 4;
#else
/* xor eax, eax; inc eax; nop; ret */
static const unsigned char unlinked[] = {0x31, 0xc0, 0xff, 0xc0, 0x90, 0xc3};
/* mov eax, 42; ret */
static const unsigned char target[] = {0xb8, 42, 0, 0, 0, 0xc3};
static const unsigned char jump_to_next_slot[] = {0xe9, SLOT_SIZE - 5, 0, 0, 0};
static const uint32_t first_instruction_size = 2;
#endif

static struct jitsym *js;
static unsigned char *cache;
static volatile bool is_in_handler;

void checkpoint(void);

__attribute__((noinline)) void checkpoint(void)
{
    __asm__ volatile("");
}

/* The build sends the library's allocations through these. */
void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void real_free(void *memory) __asm__("__real_free");
void *wrap_malloc(size_t size) __asm__("__wrap_malloc");
void *wrap_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void wrap_free(void *memory) __asm__("__wrap_free");

static void refuse_in_handler(void)
{
    if (is_in_handler)
        abort();
}

void *wrap_malloc(size_t size)
{
    refuse_in_handler();
    return real_malloc(size);
}

void *wrap_calloc(size_t count, size_t size)
{
    refuse_in_handler();
    return real_calloc(count, size);
}

void wrap_free(void *memory)
{
    refuse_in_handler();
    real_free(memory);
}

static void *write_code(size_t slot, const void *code, size_t size)
{
    char *start = memcpy(cache + slot * SLOT_SIZE, code, size);
    __builtin___clear_cache(start, start + size);
    return start;
}

static void add(size_t slot, const char *name, const void *code, uint32_t second_line_at)
{
    const struct jitsym_line lines[] = {{"game.src", slot * 10 + 1, 0},
                                        {"game.src", slot * 10 + 2, second_line_at}};
    const struct jitsym_block block = {.struct_size = sizeof block,
                                       .code = write_code(slot, code, sizeof target),
                                       .code_size = sizeof target,
                                       .name = name,
                                       .lines = lines,
                                       .line_count = 2};
    if (jitsym_add_block(js, &block) != 0)
        errx(1, "jitsym_add_block failed");
}

static int run_thunk(void)
{
    return ((int (*)(void))(uintptr_t)cache)();
}

static void patch(void)
{
    /* NOLINTNEXTLINE(bugprone-signal-handler): the call is async-signal-safe. */
    if (jitsym_patch(js, cache, jump_to_next_slot, sizeof jump_to_next_slot, NULL) != 0)
        _exit(1);
}

static void patch_in_handler(int number)
{
    (void)number;
    is_in_handler = true;
    patch();
    is_in_handler = false;
}

static void link_thunk(const char *way)
{
    if (strcmp(way, "patch") == 0) {
        patch();
    } else if (strcmp(way, "handler") == 0) {
        signal(SIGALRM, patch_in_handler);
        raise(SIGALRM);
    } else {
        write_code(0, jump_to_next_slot, sizeof jump_to_next_slot);
        if (strcmp(way, "reread") == 0 && jitsym_reread(js, cache, NULL) != 0)
            errx(1, "jitsym_reread failed");
    }
}

static void cause(const char *event)
{
    int status = 0;
    if (strcmp(event, "stop") == 0)
        checkpoint();
    if (strcmp(event, "spawn") == 0)
        status = system("true"); /* NOLINT(cert-env33-c) */
    if (strcmp(event, "fork") == 0 && fork() == 0)
        _exit(run_thunk() != 42);
    if (strcmp(event, "fork") == 0)
        wait(&status);
    for (size_t slot = 2; strcmp(event, "merge") == 0 && slot < 80; slot++) {
        add(slot, "filler", target, sizeof jump_to_next_slot);
        if (slot % 20 == 0)
            jitsym_remove(js, cache + (slot - 10) * SLOT_SIZE, 1);
    }
    if (status)
        errx(1, "the child failed");
}

int main(int argc, char **argv)
{
    if (argc < 3 || jitsym_open(NULL, &js) != 0 ||
        jitsym_cache_map(js, NULL, CACHE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                         (void **)&cache) != 0)
        return 2;
    add(0, "thunk", unlinked,
        strcmp(argv[2], "across") == 0 ? first_instruction_size : sizeof jump_to_next_slot);
    add(1, "target", target, sizeof jump_to_next_slot);
    checkpoint();
    int before = run_thunk();
    link_thunk(argv[1]);
    cause(argc > 3 ? argv[3] : "");
    int first = run_thunk();
    checkpoint();
    printf("results: %d %d %d\n", before, first, run_thunk());
    return 0;
}
