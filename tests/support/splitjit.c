/*
 * splitjit [NAME]
 *
 * Spends its time in known parts, and prints the CPU seconds of each as JSON. NAME is that of the
 * guest function with the slow instruction.
 */
#include <err.h>
#include <jitsym.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum {
    ROUNDS = 5, /* each begins with a flush */
    TURNS = 1000000,
    SLOT_SIZE = 64,
    FILLER_BLOCKS = 1000,
    SLOW_PC = 0x1000,
    FAST_PC = 0x2000,
    CALL_PC = 0x3000,
    INSTRUCTION_SIZE = 4
};

#ifdef __aarch64__
static const uint32_t enter[] = {0xa9bf7bfd,
                                 0x910003fd}; /* stp x29, x30, [sp, #-16]!; mov x29, sp */
static const uint32_t count_down[] = {0x71000400, 0x54ffffe1}; /* subs w0, w0, #1; b.ne back */
static const uint32_t call_second_argument[] = {0xd63f0020};   /* blr x1 */
static const uint32_t leave[] = {0xa8c17bfd, 0xd65f03c0};      /* ldp x29, x30, [sp], #16; ret */
#else
static const unsigned char enter[] = {0x55, 0x48, 0x89, 0xe5};      /* push rbp; mov rbp, rsp */
static const unsigned char count_down[] = {0xff, 0xcf, 0x75, 0xfc}; /* dec edi; jnz back */
static const unsigned char call_second_argument[] = {0xff, 0xd6};   /* call rsi */
static const unsigned char leave[] = {0x5d, 0xc3};                  /* pop rbp; ret */
#endif

static struct jitsym *js, *quiet_js;
static unsigned char *cache;

static void disassemble(void *unused, uint32_t space, uint64_t pc, char *text, size_t size)
{
    static const char *const middles[] = {"", "slow\tr1, r2\n", "  fast r3", "syscall 7"};
    (void)unused;
    (void)space;
    uint64_t place = pc % SLOW_PC / INSTRUCTION_SIZE;
    snprintf(text, size, "%s", place == 0 ? "enter" : place == 1 ? middles[pc / SLOW_PC] : "leave");
}

/* Each has three instructions. The middle one does the work. */
static void translate(uint64_t pc, const void *middle, size_t size)
{
    unsigned char *code = cache + pc / SLOW_PC * SLOT_SIZE;
    memcpy(mempcpy(mempcpy(code, enter, sizeof enter), middle, size), leave, sizeof leave);
    const struct jitsym_insn insns[] = {
        {pc, 0, 0},
        {pc + INSTRUCTION_SIZE, sizeof enter, 0},
        {pc + INSTRUCTION_SIZE * UINT64_C(2), sizeof enter + size, 0}};
    const struct jitsym_block block =
        JITSYM_INIT(jitsym_block, .code = code, .code_size = sizeof enter + size + sizeof leave,
                    .insns = insns, .insn_count = 3);
    if (jitsym_add_block(js, &block) != 0)
        errx(1, "jitsym_add_block failed");
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* The call keeps the compiler from leaving the frame out. AArch64 needs none, by its x30. */
__attribute__((always_inline)) static inline void spin(int turns)
{
#ifndef __aarch64__
    now();
#endif
    for (volatile int left = turns; left; left--)
        continue;
}

__attribute__((noinline)) static void busy_helper(int turns)
{
    spin(turns);
}

__attribute__((noinline)) static void run_emulator(void)
{
    spin(TURNS + 1);
}

static void run_at(const unsigned char *code)
{
    ((void (*)(int, void (*)(int)))code)(TURNS, busy_helper);
}

static void run_slow(void)
{
    run_at(cache + SLOT_SIZE);
}

/* It has been moved. */
static void run_fast(void)
{
    run_at(cache);
}

static void run_call(void)
{
    run_at(cache + (size_t)CALL_PC / SLOW_PC * SLOT_SIZE);
}

/* Its context writes no file, and so takes no time in the kernel. */
static void run_library(void)
{
    struct jitsym_block block = JITSYM_INIT(jitsym_block, .code_size = SLOT_SIZE, .name = "filler");
    for (uintptr_t i = 1; i <= FILLER_BLOCKS; i++) {
        block.code = (void *)(i * SLOT_SIZE);
        jitsym_add_block(quiet_js, &block);
    }
    jitsym_flush(quiet_js);
}

static struct part {
    const char *name;
    void (*run)(void);
    double seconds_a_round, seconds;
} parts[] = {{"slow", run_slow, .seconds_a_round = 0.06},
             {"fast", run_fast, .seconds_a_round = 0.02},
             {"helpers", run_call, .seconds_a_round = 0.04},
             {"emulator", run_emulator, .seconds_a_round = 0.03},
             {"library", run_library, .seconds_a_round = 0.05}};

static void run_round(void)
{
    jitsym_flush(js);
    translate(SLOW_PC, count_down, sizeof count_down);
    translate(FAST_PC, count_down, sizeof count_down);
    translate(CALL_PC, call_second_argument, sizeof call_second_argument);
    unsigned char *fast = cache + (size_t)FAST_PC / SLOW_PC * SLOT_SIZE;
    if (jitsym_move(js, fast, memcpy(cache, fast, SLOT_SIZE), NULL) != 0)
        errx(1, "jitsym_move failed");
    __builtin___clear_cache((char *)cache, (char *)cache + (size_t)4 * SLOT_SIZE);
    for (struct part *part = parts; part < parts + sizeof parts / sizeof *parts; part++) {
        double start = now();
        while (now() < start + part->seconds_a_round)
            part->run();
        part->seconds += now() - start;
    }
}

int main(int argc, char **argv)
{
    const struct jitsym_symbol symbols[] = {{SLOW_PC, 12, argc > 1 ? argv[1] : "slow_function", 0},
                                            {FAST_PC, 12, "fast_function", 0},
                                            {CALL_PC, 12, "calling_function", 0}};
    cache =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const struct jitsym_options options = JITSYM_INIT(jitsym_options, .disassemble = disassemble);
    const struct jitsym_options quiet_options =
        JITSYM_INIT(jitsym_options, .outputs = JITSYM_RECORDS, .flags = JITSYM_IGNORE_ENV);
    if (cache == MAP_FAILED || jitsym_open(&options, &js) != 0 ||
        jitsym_open(&quiet_options, &quiet_js) != 0 || jitsym_add_symbols(js, 0, symbols, 3) != 0)
        errx(1, "cannot start");
    for (int round = 0; round < ROUNDS; round++)
        run_round();
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        printf("%s\"%s\": %f", i ? ", " : "{", parts[i].name, parts[i].seconds);
    puts("}");
    jitsym_close(quiet_js);
    jitsym_close(js);
    return 0;
}
