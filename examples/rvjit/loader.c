#include "loader.h"

#include "memory.h"

#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    STACK_SIZE = 8 << 20,
    RANDOM_SIZE = 16
};

static void read_exactly(int fd, const char *path, void *out, uint64_t size, uint64_t offset)
{
    ssize_t got = pread(fd, out, size, (off_t)offset);
    if (got < 0)
        err(EXIT_EMULATOR_ERROR, "%s", path);
    if ((uint64_t)got != size)
        errx(EXIT_EMULATOR_ERROR, "%s: too short for a RISC-V executable", path);
}

/* Keeps the bytes of a page that two segments share. */
static void allow_access(struct machine *machine, uint64_t start, uint64_t size)
{
    for (uint64_t page = start / PAGE; page * PAGE < start + size; page++)
        machine->is_mapped[page] = 1;
    if (size && memory_mprotect(machine, start - start % PAGE, start % PAGE + size,
                                PROT_READ | PROT_WRITE) != 0)
        err(EXIT_EMULATOR_ERROR, "cannot map the guest's memory");
}

static void load_segment(struct machine *machine, int fd, const Elf64_Phdr *segment)
{
    const char *path = machine->path;
    uint64_t top = MEMORY_SIZE - STACK_SIZE;
    if (segment->p_filesz > segment->p_memsz || segment->p_vaddr > top ||
        segment->p_memsz > top - segment->p_vaddr)
        errx(EXIT_EMULATOR_ERROR, "%s: a segment does not fit the guest's 4 GB", path);
    uint64_t end = segment->p_vaddr + segment->p_memsz;
    allow_access(machine, segment->p_vaddr, segment->p_memsz);
    read_exactly(fd, path, memory_at(machine, segment->p_vaddr), segment->p_filesz,
                 segment->p_offset);
    if (end > machine->heap_start)
        machine->heap_start = machine->heap_end = (end + PAGE - 1) / PAGE * PAGE;
    if (segment->p_flags & PF_X && machine->code_end)
        errx(EXIT_EMULATOR_ERROR, "%s: more than one code segment", path);
    if (segment->p_flags & PF_X) {
        machine->code_start = segment->p_vaddr;
        machine->code_end = end;
    }
}

/* Returns the address of the program headers, in which glibc finds its thread-local data. */
static uint64_t load_segments(struct machine *machine, int fd, const Elf64_Ehdr *header)
{
    uint64_t headers = 0;
    for (unsigned i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;
        read_exactly(fd, machine->path, &segment, sizeof segment,
                     header->e_phoff + i * sizeof segment);
        if (segment.p_type == PT_INTERP)
            errx(EXIT_EMULATOR_ERROR, "%s: dynamically linked; link it with -static",
                 machine->path);
        if (segment.p_type != PT_LOAD)
            continue;
        load_segment(machine, fd, &segment);
        if (header->e_phoff - segment.p_offset < segment.p_filesz)
            headers = segment.p_vaddr + header->e_phoff - segment.p_offset;
    }
    return headers;
}

static uint64_t lowest_address(const char *path, int fd, const Elf64_Ehdr *header)
{
    uint64_t lowest = UINT64_MAX;
    for (unsigned i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;
        read_exactly(fd, path, &segment, sizeof segment, header->e_phoff + i * sizeof segment);
        if (segment.p_type == PT_LOAD && segment.p_vaddr < lowest)
            lowest = segment.p_vaddr;
    }
    return lowest;
}

static uint64_t push(struct machine *machine, const void *bytes, size_t size)
{
    if (MEMORY_SIZE - machine->x[REG_SP] + size > STACK_SIZE / 2)
        errx(EXIT_EMULATOR_ERROR, "the arguments and the environment do not fit the stack");
    machine->x[REG_SP] -= size;
    memcpy(memory_at(machine, machine->x[REG_SP]), bytes, size);
    return machine->x[REG_SP];
}

static void push_word(struct machine *machine, uint64_t word)
{
    push(machine, &word, sizeof word);
}

static size_t count_of(char **texts)
{
    size_t count = 0;
    while (texts[count])
        count++;
    return count;
}

/* Returns the address at which the last one ends. */
static uint64_t push_texts(struct machine *machine, char **texts)
{
    uint64_t end = machine->x[REG_SP];
    for (size_t i = count_of(texts); i--;)
        push(machine, texts[i], strlen(texts[i]) + 1);
    return end;
}

static void push_pointers(struct machine *machine, char **texts, uint64_t end)
{
    push_word(machine, 0);
    for (size_t i = count_of(texts); i--;)
        push_word(machine, end -= strlen(texts[i]) + 1);
}

/* From the stack pointer up: argc, argv, the environment, the auxiliary vector, and their texts. */
static void make_stack(struct machine *machine, char **argv, char **environment,
                       const Elf64_Ehdr *header, uint64_t headers)
{
    allow_access(machine, MEMORY_SIZE - STACK_SIZE, STACK_SIZE);
    machine->x[REG_SP] = MEMORY_SIZE;
    uint64_t environment_end = push_texts(machine, environment);
    uint64_t arguments_end = push_texts(machine, argv);
    uint64_t random = push(machine, (const void *)getauxval(AT_RANDOM), RANDOM_SIZE);
    const uint64_t auxiliary[][2] = {
        {AT_PHDR, headers}, {AT_PHENT, sizeof(Elf64_Phdr)},    {AT_PHNUM, header->e_phnum},
        {AT_PAGESZ, PAGE},  {AT_ENTRY, header->e_entry},       {AT_RANDOM, random},
        {AT_SECURE, 0},     {AT_CLKTCK, getauxval(AT_CLKTCK)}, {AT_NULL, 0}};

    /* The ABI wants the stack pointer at a multiple of 16 in the end. */
    size_t words = 1 + count_of(argv) + 1 + count_of(environment) + 1;
    machine->x[REG_SP] = (machine->x[REG_SP] & -UINT64_C(16)) - words % 2 * sizeof(uint64_t);
    push(machine, auxiliary, sizeof auxiliary);
    push_pointers(machine, environment, environment_end);
    push_pointers(machine, argv, arguments_end);
    push_word(machine, count_of(argv));
}

void loader_start(struct machine *machine, char **argv, char **environment, bool relocates)
{
    const char *path = machine->path = argv[0];
    int fd = open(path, O_RDONLY);
    if (fd < 0)
        err(EXIT_EMULATOR_ERROR, "%s", path);
    Elf64_Ehdr header;
    read_exactly(fd, path, &header, sizeof header, 0);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_machine != EM_RISCV || header.e_type != ET_EXEC)
        errx(EXIT_EMULATOR_ERROR, "%s: not a static 64-bit RISC-V executable", path);

    memory_open(machine, relocates ? 0 : lowest_address(path, fd, &header));
    uint64_t headers = load_segments(machine, fd, &header);
    close(fd);
    make_stack(machine, argv, environment, &header, headers);
    machine->pc = header.e_entry;
}
