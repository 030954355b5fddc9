#include "jit.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    RWX = PROT_READ | PROT_WRITE | PROT_EXEC,
    BLOCK_SIZE = 21,
    MOST_GUEST_PCS = 4096,
    NOP = 0x90,
    RET = 0xc3
};

struct jit jit;
static uint64_t guest_register;
static size_t guest_code_size;

static unsigned char *map(int prot, int flags, int fd)
{
    void *memory = mmap(NULL, CACHE_SIZE, prot, flags | MAP_NORESERVE, fd, 0);
    if (memory == MAP_FAILED)
        err(1, "mmap");
    return memory;
}

static int sized(int fd)
{
    if (fd < 0 || ftruncate(fd, CACHE_SIZE) != 0)
        err(1, "the cache's file");
    return fd;
}

void jit_map(const char *kind)
{
    jit.size = CACHE_SIZE;
    if (strcmp(kind, "private") == 0) {
        jit.executable = map(RWX, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    } else if (strcmp(kind, "shared") == 0) {
        jit.executable = map(RWX, MAP_SHARED | MAP_ANONYMOUS, -1);
    } else if (strcmp(kind, "memfd") == 0) {
        jit.executable = map(RWX, MAP_SHARED, sized(memfd_create("cache", 0)));
    } else if (strcmp(kind, "unlinked") == 0) {
        jit.executable = map(RWX, MAP_SHARED, sized(open(".", O_RDWR | O_TMPFILE, 0600)));
    } else if (strcmp(kind, "library") == 0 || strcmp(kind, "library-fixed") == 0) {
        /* In the middle of a reservation, so that there is no free page beside it. */
        void *at =
            strchr(kind, '-') ? map(PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1) + (8 << 20) : NULL;
        if (jitsym_cache_map(jit.js, at, 1 << 20, RWX, (void **)&jit.executable) != 0)
            errx(1, "jitsym_cache_map failed");
        jit.size = 1 << 20;
    } else if (strcmp(kind, "dual") == 0 || strcmp(kind, "sealed") == 0) {
        int fd = sized(memfd_create("cache", MFD_ALLOW_SEALING));
        jit.writable = map(PROT_READ | PROT_WRITE, MAP_SHARED, fd);
        if (strcmp(kind, "sealed") == 0 && fcntl(fd, F_ADD_SEALS, F_SEAL_FUTURE_WRITE) != 0)
            err(1, "the seal");
        jit.executable = map(PROT_READ | PROT_EXEC, MAP_SHARED, fd);
        return;
    } else {
        errx(1, "unknown kind of memory: %s", kind);
    }
    jit.writable = jit.executable;
}

void jit_flip_protection(void)
{
    int usual = jit.writable == jit.executable ? RWX : PROT_READ | PROT_EXEC;
    if (mprotect(jit.executable, jit.size, PROT_READ | PROT_WRITE) != 0 ||
        mprotect(jit.executable, jit.size, usual) != 0)
        err(1, "mprotect");
}

/* Blocks take turns among the regions, as those of several threads do. */
static size_t offset_of(long number)
{
    if (jit.wrap)
        number %= jit.wrap;
    return jit.shift + number % jit.regions * (jit.size / jit.regions) +
           number / jit.regions * jit.stride;
}

unsigned char *jit_address(long number)
{
    return jit.executable + offset_of(number);
}

static void check(int error, const char *call)
{
    if (error)
        errx(1, "%s: %s", call, strerror(-error));
}

static uint32_t result_of(long number)
{
    return number * 7 + jit.generation;
}

void jit_add(long number)
{
    /* Generations differ at every place that a breakpoint can take. */
    static const unsigned char variants[2][BLOCK_SIZE] = {
        {
            0x55, 0x48, 0x89, 0xe5, 0x5d,            /* push rbp; mov rbp, rsp; pop rbp */
            0x48, 0xff, 0x07,                        /* inc qword [rdi] */
            0x89, 0xf1, 0xff, 0xc9, 0x75, 0xfc,      /* mov ecx, esi; dec ecx; jnz */
            NOP,  0xb8, 0,    0,    0,    0,    RET, /* mov eax, result */
        },
        {
            0x48, 0xff, 0x07, NOP,  NOP,  NOP,  NOP,
            NOP,  0x56, 0x59, 0xff, 0xc9, 0x75, 0xfc, /* push rsi; pop rcx; dec ecx; jnz */
            0xf8, 0xb8, 0,    0,    0,    0,    RET,  /* clc; mov eax, result */
        },
    };
    unsigned char *code = jit.writable + offset_of(number);
    uint32_t result = result_of(number);
    memcpy(code, variants[jit.generation % 2], BLOCK_SIZE);
    memcpy(code + 16, &result, sizeof result);

    char name[48];
    if (jit.renamed)
        snprintf(name, sizeof name, "block_%ld_v%ld", number, jit.generation);
    else
        snprintf(name, sizeof name, "block_%ld", number);
    uint32_t line = number * 10;
    const struct jitsym_line lines[] = {
        {jit.file, line + 1, 0}, {jit.file, line + 3, 8}, {jit.file, line + 5, 14}};
    const struct jitsym_block block = {.struct_size = sizeof block,
                                       .code = jit_address(number),
                                       .code_size = BLOCK_SIZE,
                                       .name = jit.name ? jit.name : name,
                                       .lines = lines,
                                       .line_count = 3};
    check(jitsym_add_block(jit.js, &block), "jitsym_add_block");
}

static uint32_t call(const unsigned char *code, uint64_t *counter)
{
    return ((uint32_t(*)(uint64_t *, long))(uintptr_t)code)(counter, jit.spin);
}

void jit_run(long number)
{
    if (call(jit_address(number), &jit.runs[number]) != result_of(number))
        errx(1, "block_%ld is corrupt", number);
}

void jit_crash_in(long number)
{
    call(jit_address(number), NULL);
}

void jit_remove(long number)
{
    check(jitsym_remove(jit.js, jit_address(number), 1), "jitsym_remove");
}

void jit_move(long number)
{
    unsigned char *to = jit_address(number);
    memmove(to, to - jit.shift, BLOCK_SIZE);
    check(jitsym_move(jit.js, to - jit.shift, to, NULL), "jitsym_move");
}

static void add_guest_block(char *text)
{
    static struct jitsym_insn insns[MOST_GUEST_PCS];
    size_t count = 0;
    for (char *end; count < MOST_GUEST_PCS; text = end, count++) {
        insns[count] = (struct jitsym_insn){strtoull(text, &end, 16), count, 0};
        if (end == text)
            break;
    }
    memset(jit.writable + guest_code_size, NOP, count);
    jit.writable[guest_code_size + count] = RET;
    const struct jitsym_block block = {.struct_size = sizeof block,
                                       .code = jit.executable + guest_code_size,
                                       .code_size = count + 1,
                                       .insns = insns,
                                       .insn_count = count};
    check(jitsym_add_block(jit.js, &block), "jitsym_add_block");
    guest_code_size += count + 1;
}

void jit_add_guest_blocks(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        err(1, "%s", path);
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, file) > 0;)
        add_guest_block(line);
    free(line);
    fclose(file);
}

void jit_run_guest_blocks(void)
{
    for (size_t offset = 0; offset < guest_code_size; offset++) {
        bool starts_block = offset == 0 || jit.writable[offset - 1] == RET;
        for (long round = 0; starts_block && round < jit.spin; round++)
            call(jit.executable + offset, &guest_register);
    }
}
