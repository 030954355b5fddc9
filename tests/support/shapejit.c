/*
 * A translator of any shape, which obeys its arguments in order. Numbers are hex.
 *
 *   elf PATH, list PATH           loads a guest
 *   unload ADDRESS
 *   mirror ADDRESS,SIZE,ORIGINAL
 *   machine EM,CLASS,FLAGS[,BASE]  its guest address 0 lies at BASE in 4 GiB of memory
 *   cpu START,END,PHYSICAL        runs a CPU that sees only those pages; give it before an MMU
 *   copy ADDRESS,PATH             puts a file's bytes into that memory
 *   space NUMBER                  for the blocks from here on
 *   block ENTRY,ENTRY...          adds a block, prints where each entry is, and runs it RUNS times
 *
 * An entry is a PC, or `n` for code without one. Each has a byte of code unless `-` follows it, and
 * `+` marks a later piece. The last byte returns, so a final `-` lies at the block's very end.
 */
#include <elf.h>
#include <err.h>
#include <inttypes.h>
#include <jitsym.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    RUNS = 3,
    MOST_ENTRIES = 512,
    RSP = 7,
    NOP = 0x90,
    RET = 0xc3
};

static struct jitsym *js;
static unsigned char *next_code, *memory;
static uint32_t space;
static struct cpu {
    uint64_t start, end, physical;
} cpu;

void checkpoint(void);

/* A place for a debugger to stop. */
__attribute__((noinline)) void checkpoint(void)
{
    __asm__ volatile("");
}

static uint64_t take_number(char **text)
{
    uint64_t number = strtoull(*text, text, 16);
    *text += **text == ',';
    return number;
}

static void *map_memory(size_t size, int protection)
{
    void *mapped = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED)
        err(1, "mmap");
    return mapped;
}

static int add_mirror(char *text)
{
    uint64_t address = take_number(&text);
    uint64_t size = take_number(&text);
    return jitsym_add_mirror(js, space, address, size, take_number(&text));
}

static int set_cpu(char *text)
{
    cpu.start = take_number(&text);
    cpu.end = take_number(&text);
    cpu.physical = take_number(&text);
    return jitsym_set_cpu(js, &cpu, space);
}

static void *translate(void *given, uint64_t page)
{
    const struct cpu *mmu = given;
    if (page % 4096)
        errx(1, "%" PRIx64 " is no page", page);
    return page >= mmu->start && page < mmu->end ? memory + mmu->physical + (page - mmu->start)
                                                 : NULL;
}

static int set_machine(char *text)
{
    struct jitsym_machine machine = {.struct_size = sizeof machine, .memory = (uintptr_t)memory};
    machine.elf_machine = take_number(&text);
    machine.elf_class = take_number(&text);
    machine.flags = take_number(&text);
    machine.memory += take_number(&text);
    machine.numbers = machine.elf_machine == EM_X86_64 ? &(uint16_t){RSP} : NULL;
    machine.translate = cpu.end ? translate : NULL;
    return jitsym_set_machine(js, &machine);
}

static int copy_file(char *text)
{
    unsigned char *to = memory + take_number(&text);
    FILE *file = fopen(text, "r");
    if (!file || !fread(to, 1, 1 << 20, file))
        err(1, "%s", text);
    return fclose(file);
}

static void print_place(const unsigned char *code)
{
    struct jitsym_location place = {.struct_size = sizeof place};
    if (jitsym_where(js, code, &place) == 0)
        printf("%" PRIx64 " is %s at %s:%u\n", place.guest_pc, place.block, place.file, place.line);
}

static int add_block(char *text)
{
    struct jitsym_insn insns[MOST_ENTRIES];
    struct jitsym_block block = {
        .struct_size = sizeof block, .code = next_code, .insns = insns, .space = space};
    for (char *entry; block.insn_count < MOST_ENTRIES && (entry = strsep(&text, ","));) {
        struct jitsym_insn *insn = &insns[block.insn_count++];
        insn->guest_pc = strtoull(entry, &entry, 16);
        insn->host_offset = block.code_size;
        insn->flags = (strchr(entry, 'n') ? JITSYM_INSN_NO_PC : 0) |
                      (strchr(entry, '+') ? JITSYM_INSN_CONTINUES : 0);
        block.code_size += !strchr(entry, '-');
    }
    memset(next_code, NOP, block.code_size);
    next_code[block.code_size - 1] = RET;
    int error = jitsym_add_block(js, &block);
    for (size_t i = 0; i < block.code_size; i++)
        print_place(next_code + i);
    for (int i = 0; i < RUNS; i++)
        ((void (*)(void))(uintptr_t)next_code)();
    next_code += MOST_ENTRIES;
    return error;
}

static int load_guest(const char *path, uint32_t flags)
{
    const struct jitsym_guest guest = {
        .struct_size = sizeof guest, .path = path, .flags = flags, .space = space};
    return jitsym_load_guest(js, &guest);
}

static int obey(const char *word, char *argument)
{
    if (strcmp(word, "elf") == 0 || strcmp(word, "list") == 0)
        return load_guest(argument, *word == 'l' ? JITSYM_GUEST_TEXT : 0);
    if (strcmp(word, "unload") == 0)
        return jitsym_unload(js, space, take_number(&argument), 1);
    if (strcmp(word, "mirror") == 0)
        return add_mirror(argument);
    if (strcmp(word, "machine") == 0)
        return set_machine(argument);
    if (strcmp(word, "cpu") == 0)
        return set_cpu(argument);
    if (strcmp(word, "copy") == 0)
        return copy_file(argument);
    if (strcmp(word, "block") == 0)
        return add_block(argument);
    if (strcmp(word, "space") != 0)
        errx(2, "unknown word: %s", word);
    space = take_number(&argument);
    return 0;
}

int main(int argc, char **argv)
{
    static uint64_t stack_pointer = 0x1000;
    const struct jitsym_register sp = {"sp", (intptr_t)&stack_pointer, 0, sizeof stack_pointer,
                                       JITSYM_REGISTER_ABSOLUTE};
    const struct jitsym_options options = {.struct_size = sizeof options,
                                           .outputs = JITSYM_RECORDS,
                                           .registers = &sp,
                                           .register_count = 1};
    if (jitsym_open(&options, &js) != 0)
        errx(1, "jitsym_open failed");
    next_code = map_memory(1 << 20, PROT_READ | PROT_WRITE | PROT_EXEC);
    memory = map_memory((size_t)1 << 32, PROT_READ | PROT_WRITE);
    for (int i = 1; i + 1 < argc; i += 2) {
        if (obey(argv[i], argv[i + 1]) != 0)
            errx(1, "%s failed", argv[i]);
    }
    checkpoint();
    return 0;
}
