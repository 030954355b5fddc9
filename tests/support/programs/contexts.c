/*
 * `contexts COUNT [WORD...]` opens that many contexts with records alone, whose blocks take turns
 * in one cache, and crashes in the last block. Block N is `block_N` at line N+1 of blocks.src, a
 * source in memory. The words are `mixed`, which gives every other context the gdb output, `static`
 * for a cache in the program itself, `region` for an unwind region, and `change`, which removes
 * the first context's second block and adds it again.
 */
#define _DEFAULT_SOURCE
#include <jitsym.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    MOST_CONTEXTS = 1000,
    ROUNDS = 4,
    BLOCK_SIZE = 16,
    CACHE_SIZE = 1 << 16
};

#ifdef __aarch64__
static const unsigned char crash[] = {0, 0, 0, 0}; /* udf */
#else
static const unsigned char crash[] = {0x0f, 0x0b, 0xc3}; /* ud2; ret */
#endif

static unsigned char static_cache[CACHE_SIZE] __attribute__((section(".jitcache"), aligned(65536)));
unsigned char *cache = static_cache;

/* A place for a debugger to stop. */
__attribute__((noinline)) static void checkpoint(void)
{
    __asm__ volatile("");
}

static int has_word(char **words, const char *word)
{
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words != NULL;
}

static int add_block(struct jitsym *js, int number)
{
    char name[32];
    snprintf(name, sizeof name, "block_%d", number);
    const struct jitsym_line line = {"blocks.src", number + 1, 0};
    const struct jitsym_block block =
        JITSYM_INIT(jitsym_block, .name = name,
                    .code = memcpy(cache + number * BLOCK_SIZE, crash, sizeof crash),
                    .code_size = sizeof crash, .lines = &line, .line_count = 1);
    return jitsym_add_block(js, &block);
}

int main(int argc, char **argv)
{
    static struct jitsym *contexts[MOST_CONTEXTS];
    static const char source[] = "the first line\n";
    int count = argc > 1 ? atoi(argv[1]) : 0;
    if (!has_word(argv, "static"))
        cache = mmap(NULL, CACHE_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int error = mprotect(cache, CACHE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC);
    for (int i = 0; i < count; i++) {
        const struct jitsym_options options =
            JITSYM_INIT(jitsym_options,
                        .outputs = i % 2 && has_word(argv, "mixed") ? JITSYM_GDB : JITSYM_RECORDS);
        error |= jitsym_open(&options, &contexts[i]);
    }
    error |= jitsym_add_source(contexts[0], "blocks.src", source, strlen(source));
    if (has_word(argv, "region"))
        error |= jitsym_unwind_region(contexts[0], cache, CACHE_SIZE);
    for (int number = 0; number < ROUNDS * count; number++)
        error |= add_block(contexts[number % count], number);
    if (has_word(argv, "change")) {
        checkpoint();
        error |= jitsym_remove(contexts[0], cache + count * BLOCK_SIZE, 1);
        error |= add_block(contexts[0], count);
    }
    if (!error)
        ((void (*)(void))(cache + (ROUNDS * count - 1) * BLOCK_SIZE))();
    return 1;
}
