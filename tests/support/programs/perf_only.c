/*
 * A runtime that tells gdb nothing, and obeys its arguments. The tests make its code and its files'
 * contents, for a cache at CACHE, which has memory that is not executable right after it. With
 * -DSTATIC_CACHE the cache is in the program's .bss, which the linker must put there.
 *
 *   put ADDRESS FILE    copies the file into memory
 *   map FILE            appends it to the perf map; `new-map FILE` writes that anew
 *   dump FILE           appends it to the jitdump
 *   tell-gdb FILE       gives gdb that ELF file, as QEMU does with one for its whole cache
 *   call ADDRESS        with `callback`, and a return address that is not its own
 *   stop, crash, wait   calls `stopped`; aborts; says its process id and waits for a line
 *   exec WORD...        starts itself anew with the remaining words
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    CACHE = 0x20000000,
    CACHE_SIZE = 64 << 20
};

#ifdef STATIC_CACHE
/* The assembler's sign for a comment hides the flags that the compiler appends. */
#ifdef __aarch64__
#define SECTION ".cache,\"aw\",@nobits//"
#else
#define SECTION ".cache,\"aw\",@nobits#"
#endif
__attribute__((section(SECTION), used)) static char cache[2 * CACHE_SIZE];
#endif

static void require(int holds, const char *what)
{
    if (!holds) {
        perror(what);
        exit(EXIT_FAILURE);
    }
}

void stopped(void)
{
}

void callback(void)
{
    stopped();
}

static void *return_address(void)
{
    return __builtin_return_address(0);
}

static void *decoy(void)
{
    return return_address();
}

static void *address_in(const char *word)
{
    return (void *)(uintptr_t)strtoull(word, NULL, 16);
}

static void dispatch(const char *address)
{
    int (*code)(void (*)(void), void *) = (int (*)(void (*)(void), void *))address_in(address);
    printf("returned %d\n", code(callback, decoy()));
}

static void append_to(const char *pattern, int flags, const char *source)
{
    static char bytes[1 << 16];
    char path[64];
    snprintf(path, sizeof path, pattern, getpid());
    int to = open(path, O_RDWR | O_CREAT | flags, 0644);
    int from = open(source, O_RDONLY);
    require(to >= 0 && from >= 0, source);
    if (strstr(path, ".dump") && lseek(to, 0, SEEK_END) == 0)
        require(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, to, 0) != MAP_FAILED, path);
    for (ssize_t size; (size = read(from, bytes, sizeof bytes)) > 0;)
        require(write(to, bytes, size) == size, path);
    close(from);
    close(to);
}

static void put(const char *address, const char *source)
{
    int from = open(source, O_RDONLY);
    char *start = address_in(address);
    ssize_t size = from < 0 ? -1 : read(from, start, CACHE_SIZE);
    require(size > 0, source);
    __builtin___clear_cache(start, start + size);
    close(from);
}

static struct jit_entry {
    struct jit_entry *next, *previous;
    const void *object;
    uint64_t size;
} entry;

struct {
    uint32_t version, action;
    struct jit_entry *relevant, *first;
} __jit_debug_descriptor = {.version = 1};

void __jit_debug_register_code(void)
{
}

static void tell_gdb(const char *source)
{
    static char object[1 << 16];
    entry = (struct jit_entry){.object = object,
                               .size = read(open(source, O_RDONLY), object, sizeof object)};
    __jit_debug_descriptor.action = 1;
    __jit_debug_descriptor.relevant = __jit_debug_descriptor.first = &entry;
    __jit_debug_register_code();
}

static void wait_for_line(void)
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    printf("waiting as %d\n", getpid());
    getchar();
}

static void map_cache(void)
{
    void *start = (void *)(uintptr_t)CACHE;
#ifndef STATIC_CACHE
    require(mmap(start, 2 * (size_t)CACHE_SIZE, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == start,
            "mmap");
#endif
    require(mprotect(start, CACHE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0, "mprotect");
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    map_cache();
    for (char **word = argv + 1; word < argv + argc; word++) {
        if (strcmp(*word, "put") == 0) {
            put(word[1], word[2]);
            word += 2;
        } else if (strcmp(*word, "map") == 0) {
            append_to("/tmp/perf-%d.map", O_APPEND, *++word);
        } else if (strcmp(*word, "new-map") == 0) {
            append_to("/tmp/perf-%d.map", O_TRUNC, *++word);
        } else if (strcmp(*word, "dump") == 0) {
            append_to("jit-%d-elsewhere.dump", O_APPEND, *++word);
        } else if (strcmp(*word, "tell-gdb") == 0) {
            tell_gdb(*++word);
        } else if (strcmp(*word, "call") == 0) {
            dispatch(*++word);
        } else if (strcmp(*word, "stop") == 0) {
            stopped();
        } else if (strcmp(*word, "wait") == 0) {
            wait_for_line();
        } else if (strcmp(*word, "exec") == 0) {
            *word = argv[0];
            execv(*word, word);
        } else {
            abort();
        }
    }
    return 0;
}
