#include "loader.h"

#include "memory.h"

#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    PROGRAM_BIAS = 4 << 20, /* if it is position-independent */
    STACK_SIZE = 8 << 20,
    RANDOM_SIZE = 16
};

/* An ELF file on its way into memory. */
struct elf_file {
    const char *path;
    int fd;
    Elf64_Ehdr header;
    uint64_t lowest, highest;   /* the addresses that its segments span, in the file */
    uint64_t headers;           /* the address of its program headers, in the file */
    char interpreter[PATH_MAX]; /* empty: it needs none */
};

static void read_exactly(const struct elf_file *file, void *out, uint64_t size, uint64_t offset)
{
    ssize_t got = pread(file->fd, out, size, (off_t)offset);
    if (got < 0)
        err(EXIT_EMULATOR_ERROR, "%s", file->path);
    if ((uint64_t)got != size)
        errx(EXIT_EMULATOR_ERROR, "%s: too short for a RISC-V executable", file->path);
}

static Elf64_Phdr read_segment(const struct elf_file *file, unsigned index)
{
    Elf64_Phdr segment;
    read_exactly(file, &segment, sizeof segment, file->header.e_phoff + index * sizeof segment);
    return segment;
}

static void check_fit(const struct elf_file *file, uint64_t address, uint64_t size)
{
    uint64_t top = MEMORY_SIZE - STACK_SIZE;
    if (address > top || size > top - address)
        errx(EXIT_EMULATOR_ERROR, "%s: a segment does not fit the guest's 4 GB", file->path);
}

static void note_segment(struct elf_file *file, const Elf64_Phdr *segment)
{
    if (segment->p_type == PT_INTERP)
        read_exactly(file, file->interpreter, MIN(segment->p_filesz, PATH_MAX - 1),
                     segment->p_offset);
    if (segment->p_type != PT_LOAD)
        return;
    if (segment->p_filesz > segment->p_memsz)
        errx(EXIT_EMULATOR_ERROR, "%s: a segment has more bytes than room", file->path);
    check_fit(file, segment->p_vaddr, segment->p_memsz);
    file->lowest = MIN(file->lowest, segment->p_vaddr / PAGE * PAGE);
    file->highest = MAX(file->highest, segment->p_vaddr + segment->p_memsz);
    if (file->header.e_phoff - segment->p_offset < segment->p_filesz)
        file->headers = segment->p_vaddr + file->header.e_phoff - segment->p_offset;
}

static void open_file(struct elf_file *file, const char *path)
{
    *file = (struct elf_file){path, open(path, O_RDONLY), .lowest = MEMORY_SIZE};
    if (file->fd < 0)
        err(EXIT_EMULATOR_ERROR, "%s", path);
    const Elf64_Ehdr *header = &file->header;
    read_exactly(file, &file->header, sizeof *header, 0);
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_machine != EM_RISCV || (header->e_type != ET_EXEC && header->e_type != ET_DYN))
        errx(EXIT_EMULATOR_ERROR, "%s: not a 64-bit RISC-V executable", path);
    for (unsigned i = 0; i < header->e_phnum; i++) {
        const Elf64_Phdr segment = read_segment(file, i);
        note_segment(file, &segment);
    }
}

/* Keeps the bytes of a page that two segments share. */
static void allow_access(struct machine *machine, uint64_t start, uint64_t size, uint8_t flags)
{
    for (uint64_t page = start / PAGE; page * PAGE < start + size; page++)
        machine->pages[page] |= PAGE_MAPPED | PAGE_READABLE | PAGE_WRITABLE | flags;
    if (!memory_follow_flags(machine, start, size))
        err(EXIT_EMULATOR_ERROR, "cannot map the guest's memory");
}

static void load_and_close(struct machine *machine, const struct elf_file *file, uint64_t bias)
{
    for (unsigned i = 0; i < file->header.e_phnum; i++) {
        const Elf64_Phdr segment = read_segment(file, i);
        if (segment.p_type != PT_LOAD)
            continue;
        uint64_t start = segment.p_vaddr + bias;
        check_fit(file, start, segment.p_memsz);
        uint8_t flags = 0;
        if (segment.p_flags & PF_X && machine->code_end) {
            flags = PAGE_EXECUTABLE;
        } else if (segment.p_flags & PF_X) {
            machine->code_start = start;
            machine->code_end = start + segment.p_memsz;
        }
        allow_access(machine, start, segment.p_memsz, flags);
        read_exactly(file, memory_at(machine, start), segment.p_filesz, segment.p_offset);
    }
    close(file->fd);
}

/* That is the dynamic linker, which then maps the libraries by itself. Returns its entry. */
static uint64_t load_interpreter(struct machine *machine, const char *name)
{
    char buffer[PATH_MAX];
    if (!machine->sysroot && access(name, F_OK) != 0)
        machine->sysroot = DEFAULT_SYSROOT;
    const char *path = strdup(loader_find_file(machine, name, buffer));
    if (!path || access(path, F_OK) != 0)
        err(EXIT_EMULATOR_ERROR, "%s needs %s, which --sysroot %s does not have", machine->path,
            name, machine->sysroot);
    struct elf_file file;
    open_file(&file, path);
    uint64_t bias = file.header.e_type == ET_DYN
                        ? memory_find_room(machine, file.highest - file.lowest) - file.lowest
                        : 0;
    load_and_close(machine, &file, bias);
    machine->interpreter = path;
    machine->interpreter_bias = bias;
    return file.header.e_entry + bias;
}

const char *loader_find_file(const struct machine *machine, const char *path, char buffer[PATH_MAX])
{
    bool is_in_sysroot = machine->sysroot && *path == '/' &&
                         snprintf(buffer, PATH_MAX, "%s%s", machine->sysroot, path) < PATH_MAX &&
                         access(buffer, F_OK) == 0;
    return is_in_sysroot ? buffer : path;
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
                       const struct elf_file *program)
{
    allow_access(machine, MEMORY_SIZE - STACK_SIZE, STACK_SIZE, 0);
    machine->x[REG_SP] = MEMORY_SIZE;
    uint64_t environment_end = push_texts(machine, environment);
    uint64_t arguments_end = push_texts(machine, argv);
    uint64_t random = push(machine, (const void *)getauxval(AT_RANDOM), RANDOM_SIZE);
    uint64_t bias = machine->bias;
    const uint64_t auxiliary[][2] = {{AT_PHDR, program->headers + bias},
                                     {AT_PHENT, sizeof(Elf64_Phdr)},
                                     {AT_PHNUM, program->header.e_phnum},
                                     {AT_PAGESZ, PAGE},
                                     {AT_BASE, machine->interpreter_bias},
                                     {AT_ENTRY, program->header.e_entry + bias},
                                     {AT_RANDOM, random},
                                     {AT_SECURE, 0},
                                     {AT_CLKTCK, getauxval(AT_CLKTCK)},
                                     {AT_NULL, 0}};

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
    struct elf_file file;
    open_file(&file, argv[0]);
    uint64_t bias = file.header.e_type == ET_DYN ? PROGRAM_BIAS : 0;
    memory_open(machine, relocates ? 0 : file.lowest + bias);
    load_and_close(machine, &file, bias);
    machine->path = argv[0];
    machine->bias = bias;
    machine->heap_start = machine->heap_end = (file.highest + bias + PAGE - 1) / PAGE * PAGE;
    machine->pc = *file.interpreter ? load_interpreter(machine, file.interpreter)
                                    : file.header.e_entry + bias;
    make_stack(machine, argv, environment, &file);
}
