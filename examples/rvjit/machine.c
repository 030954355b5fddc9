#include "machine.h"

#include <elf.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    STACK_SIZE = 8 << 20,
    SYS_WRITE = 64,
    SYS_EXIT = 93,
    SYS_EXIT_GROUP = 94
};

static void read_exactly(int fd, const char *path, void *out, uint64_t size, uint64_t offset)
{
    ssize_t got = pread(fd, out, size, (off_t)offset);
    if (got < 0)
        err(EXIT_EMULATOR_ERROR, "%s", path);
    if ((uint64_t)got != size)
        errx(EXIT_EMULATOR_ERROR, "%s: too short for a RISC-V executable", path);
}

static void allow_access(struct machine *machine, uint64_t start, uint64_t size)
{
    uint64_t page = start & -(uint64_t)PAGE;
    if (mprotect(machine->memory + page, start + size - page, PROT_READ | PROT_WRITE) != 0)
        err(EXIT_EMULATOR_ERROR, "cannot map the guest's memory");
}

static void load_segment(struct machine *machine, int fd, const char *path,
                         const Elf64_Phdr *segment)
{
    uint64_t top = MEMORY_SIZE - STACK_SIZE;
    if (segment->p_filesz > segment->p_memsz || segment->p_vaddr > top ||
        segment->p_memsz > top - segment->p_vaddr)
        errx(EXIT_EMULATOR_ERROR, "%s: a segment does not fit the guest's 4 GB", path);
    allow_access(machine, segment->p_vaddr, segment->p_memsz);
    read_exactly(fd, path, machine->memory + segment->p_vaddr, segment->p_filesz,
                 segment->p_offset);
    if (segment->p_flags & PF_X && machine->code_end)
        errx(EXIT_EMULATOR_ERROR, "%s: more than one code segment", path);
    if (segment->p_flags & PF_X) {
        machine->code_start = segment->p_vaddr;
        machine->code_end = segment->p_vaddr + segment->p_memsz;
    }
}

/* argc, argv[0], then the ends of argv, the environment and the auxiliary vector. */
static void make_stack(struct machine *machine, const char *path)
{
    allow_access(machine, MEMORY_SIZE - STACK_SIZE, STACK_SIZE);
    size_t path_size = strlen(path) + 1;
    uint64_t argument = MEMORY_SIZE - path_size;
    memcpy(machine->memory + argument, path, path_size);

    const uint64_t words[] = {1, argument, 0, 0, AT_NULL, 0};
    machine->x[REG_SP] = (argument - sizeof words) & -UINT64_C(16);
    memcpy(machine->memory + machine->x[REG_SP], words, sizeof words);
}

void machine_load(struct machine *machine, const char *path)
{
    int fd = open(path, O_RDONLY);
    if (fd < 0)
        err(EXIT_EMULATOR_ERROR, "%s", path);
    Elf64_Ehdr header;
    read_exactly(fd, path, &header, sizeof header, 0);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_machine != EM_RISCV || header.e_type != ET_EXEC)
        errx(EXIT_EMULATOR_ERROR, "%s: not a static 64-bit RISC-V executable", path);

    machine->memory = mmap(NULL, MEMORY_SIZE + PAGE, PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (machine->memory == MAP_FAILED)
        err(EXIT_EMULATOR_ERROR, "cannot map the guest's memory");
    for (unsigned i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        read_exactly(fd, path, &segment, sizeof segment, header.e_phoff + i * sizeof segment);
        if (segment.p_type == PT_INTERP)
            errx(EXIT_EMULATOR_ERROR, "%s: dynamically linked; link it with -static", path);
        if (segment.p_type == PT_LOAD)
            load_segment(machine, fd, path, &segment);
    }
    close(fd);
    make_stack(machine, path);
    machine->pc = header.e_entry;
}

uint32_t machine_fetch(const struct machine *machine, uint64_t pc)
{
    if (pc < machine->code_start || pc >= machine->code_end || pc % 4)
        errx(EXIT_EMULATOR_ERROR, "no instruction at guest PC 0x%" PRIx64, pc);
    uint32_t word;
    memcpy(&word, machine->memory + pc, sizeof word);
    return word;
}

static int64_t guest_write(const struct machine *machine, int fd, uint64_t address, uint64_t size)
{
    if (address > MEMORY_SIZE || size > MEMORY_SIZE - address)
        return -EFAULT;
    ssize_t written = write(fd, machine->memory + address, size);
    return written < 0 ? -errno : written;
}

int machine_ecall(struct machine *machine)
{
    uint64_t *arguments = &machine->x[REG_A0];
    switch (machine->x[REG_A7]) {
    case SYS_WRITE:
        arguments[0] = guest_write(machine, (int)arguments[0], arguments[1], arguments[2]);
        machine->pc += 4;
        return -1;
    case SYS_EXIT:
    case SYS_EXIT_GROUP:
        return (uint8_t)arguments[0];
    default:
        errx(EXIT_EMULATOR_ERROR, "unsupported system call %" PRIu64 " at guest PC 0x%" PRIx64,
             machine->x[REG_A7], machine->pc);
    }
}
