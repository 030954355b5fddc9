/*
 * `replayjit TRACE BASE` stands for an emulator of any architecture, with its memory at BASE. It
 * decodes nothing: the trace says what each instruction changes. These are its lines, all in hex:
 *
 *     register NAME NUMBER SIZE   declares a register; they come first
 *     guest PATH BIAS             loads a guest's file
 *     guest-bytes PATH BIAS       loads it from memory, so that the file may go
 *     map ADDRESS SIZE            makes guest memory
 *     write ADDRESS BYTES         changes it
 *     set INDEX BYTES             changes a register; the lowest byte is first
 *     run PC                      runs a block that stands for the instruction there
 *     run-stale PC                the same, but says that the registers are not current
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jitsym.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_REGISTERS = 128,
    LARGEST_REGISTER = 64,
    CACHE_SIZE = 1 << 20
};

#ifdef __aarch64__
static const uint16_t first_argument = 0;                                  /* by its DWARF number */
static const uint32_t block_code[] = {0xd503201f, 0x52800000, 0xd65f03c0}; /* nop; return false */
static const uint32_t leave_code[] = {0x52800020, 0xd65f03c0};             /* return true */
#else
static const uint16_t first_argument = 5;
static const unsigned char block_code[] = {0x90, 0x31, 0xc0, 0xc3}; /* nop; return false */
static const unsigned char leave_code[] = {0xb0, 0x01, 0xc3};       /* return true */
#endif

static struct cpu {
    uint64_t pc;
    unsigned char registers[MOST_REGISTERS][LARGEST_REGISTER];
} cpu;

static struct jitsym_register places[MOST_REGISTERS];
static uint16_t numbers[MOST_REGISTERS];
static size_t register_count;
static struct jitsym *js;
static uintptr_t base;
static unsigned char *cache;
static size_t cache_used;

static void require(bool condition, const char *what)
{
    if (!condition)
        errx(1, "cannot %s", what);
}

static const char *next_word(void)
{
    const char *word = strtok(NULL, " \n");
    require(word, "read a line that lacks a word");
    return word;
}

static uint64_t next_number(void)
{
    return strtoull(next_word(), NULL, 16);
}

static void next_bytes(unsigned char *to)
{
    for (const char *at = next_word(); at[0] && at[1]; at += 2)
        *to++ = strtoul((char[]){at[0], at[1], '\0'}, NULL, 16);
}

static void *emit(const void *code, size_t size)
{
    require(cache_used + size <= CACHE_SIZE, "replay so long a trace");
    char *start = memcpy(cache + cache_used, code, size);
    __builtin___clear_cache(start, start + size);
    cache_used += size;
    return start;
}

static void declare_register(void)
{
    require(register_count < MOST_REGISTERS, "declare so many registers");
    struct jitsym_register *place = &places[register_count];
    place->name = strdup(next_word());
    numbers[register_count] = next_number();
    place->size = next_number();
    place->base = first_argument;
    place->offset = cpu.registers[register_count++] - (unsigned char *)&cpu;
}

static void open_library(void)
{
    cache = mmap(NULL, CACHE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
                 -1, 0);
    require(cache != MAP_FAILED, "map the cache");
    const struct jitsym_register pc = {.base = first_argument, .size = sizeof cpu.pc};
    const struct jitsym_machine machine = {.struct_size = sizeof machine,
                                           .memory = base,
                                           .numbers = numbers,
                                           .pc = &pc,
                                           .leave = emit(leave_code, sizeof leave_code)};
    const struct jitsym_options options = {.struct_size = sizeof options,
                                           .registers = places,
                                           .register_count = register_count,
                                           .machine = &machine};
    require(jitsym_open(&options, &js) == 0 && jitsym_set_cpu(js, &cpu, 0) == 0, "open jitsym");
}

static void load_guest(bool from_memory)
{
    if (!cache)
        open_library();
    struct jitsym_guest guest = {.struct_size = sizeof guest, .path = next_word()};
    guest.bias = next_number();
    if (from_memory) {
        int fd = open(guest.path, O_RDONLY);
        require(fd >= 0, "open the guest");
        guest.size = lseek(fd, 0, SEEK_END);
        guest.bytes = mmap(NULL, guest.size, PROT_READ, MAP_PRIVATE, fd, 0);
        require(guest.bytes != MAP_FAILED, "map the guest");
        close(fd);
    }
    require(jitsym_load_guest(js, &guest) == 0, "load the guest");
}

static void map_memory(void)
{
    uintptr_t start = base + next_number();
    uintptr_t end = start + next_number();
    /* A large page of the host's may hold an earlier range too. */
    for (uintptr_t at = start - start % getpagesize(); at < end; at += getpagesize())
        require(mmap((void *)at, 1, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == (void *)at ||
                    (errno == EEXIST && getpagesize() > 4096),
                "map guest memory");
}

/* Returns whether a debugger has made the block leave, perhaps with another PC. */
static bool run_block(bool is_stale)
{
    const struct jitsym_insn insn = {.guest_pc = cpu.pc,
                                     .flags = is_stale ? JITSYM_INSN_STALE_REGISTERS : 0};
    const struct jitsym_block block = {.struct_size = sizeof block,
                                       .code = emit(block_code, sizeof block_code),
                                       .code_size = sizeof block_code,
                                       .insns = &insn,
                                       .insn_count = 1};
    require(jitsym_add_block(js, &block) == 0, "add a block");
    return ((bool (*)(struct cpu *))(uintptr_t)block.code)(&cpu);
}

static void obey(const char *command)
{
    if (strcmp(command, "register") == 0) {
        declare_register();
    } else if (strcmp(command, "guest") == 0) {
        load_guest(false);
    } else if (strcmp(command, "guest-bytes") == 0) {
        load_guest(true);
    } else if (strcmp(command, "map") == 0) {
        map_memory();
    } else if (strcmp(command, "write") == 0) {
        next_bytes((unsigned char *)(base + next_number()));
    } else if (strcmp(command, "set") == 0) {
        next_bytes(cpu.registers[next_number() % MOST_REGISTERS]);
    } else {
        bool is_stale = strcmp(command, "run-stale") == 0;
        require((is_stale || strcmp(command, "run") == 0) && cache, "obey a line of the trace");
        cpu.pc = next_number();
        while (run_block(is_stale))
            continue;
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: replayjit TRACE BASE");
    FILE *trace = fopen(argv[1], "r");
    if (!trace)
        err(1, "%s", argv[1]);
    base = strtoull(argv[2], NULL, 16);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, trace) > 1;)
        obey(strtok(line, " \n"));
    free(line);
    fclose(trace);
    jitsym_close(js);
    return 0;
}
