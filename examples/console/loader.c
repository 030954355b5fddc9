#include "loader.h"

#include "memory.h"

#include <elf.h>
#include <endian.h>
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    BARE_ADDRESS = 0x400000, /* where a bare binary lies, and starts */
    ARGUMENT_ROOM = 64 << 10 /* at the end of RAM, above the stack */
};

struct guest_file {
    const char *path;
    FILE *stream;
};

static void read_at(struct guest_file file, long offset, void *bytes, size_t size)
{
    if (fseek(file.stream, offset, SEEK_SET) != 0 || fread(bytes, size, 1, file.stream) != 1)
        errx(EXIT_EMULATOR_ERROR, "%s: the file is cut short", file.path);
}

static void copy_to_ram(struct cpu *cpu, struct guest_file file, long offset, uint32_t address,
                        uint32_t size)
{
    for (uint32_t done = 0, part; done < size; done += part) {
        uint8_t bytes[PAGE_BYTES];
        part = size - done < sizeof bytes ? size - done : sizeof bytes;
        read_at(file, offset + done, bytes, part);
        memory_write(cpu, address + done, bytes, part);
    }
}

static void load_bare(struct cpu *cpu, struct guest_file file, off_t size)
{
    if (size == 0 || size > RAM_END - ARGUMENT_ROOM - BARE_ADDRESS)
        errx(EXIT_EMULATOR_ERROR, "%s: the file is empty, or does not fit in RAM", file.path);
    copy_to_ram(cpu, file, 0, BARE_ADDRESS, size);
    cpu->pc = BARE_ADDRESS;
}

static void load_elf(struct cpu *cpu, struct guest_file file)
{
    Elf32_Ehdr header;
    if (fread(&header, sizeof header, 1, file.stream) != 1 ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        errx(EXIT_EMULATOR_ERROR, "%s: not an ELF file; a bare binary needs --bare", file.path);
    if (header.e_ident[EI_CLASS] != ELFCLASS32 || be16toh(header.e_machine) != EM_MIPS ||
        be16toh(header.e_type) != ET_EXEC)
        errx(EXIT_EMULATOR_ERROR, "%s: not a big-endian 32-bit MIPS executable", file.path);

    for (int i = 0; i < be16toh(header.e_phnum); i++) {
        Elf32_Phdr segment;
        read_at(file, be32toh(header.e_phoff) + i * sizeof segment, &segment, sizeof segment);
        uint32_t address = be32toh(segment.p_vaddr), size = be32toh(segment.p_filesz);
        if (be32toh(segment.p_type) != PT_LOAD || !segment.p_memsz)
            continue;
        if (!memory_is_ram(address, size) || !memory_is_ram(address, be32toh(segment.p_memsz)))
            errx(EXIT_EMULATOR_ERROR, "%s: the segment at 0x%08x is not in RAM", file.path,
                 address);
        copy_to_ram(cpu, file, be32toh(segment.p_offset), address, size);
    }
    cpu->pc = be32toh(header.e_entry);
}

/* As on Linux, the stack pointer points at their count, which their addresses follow. */
static void pass_arguments(struct cpu *cpu, int count, char *const *arguments)
{
    const uint32_t stack = cpu->r[REG_SP] = RAM_END - ARGUMENT_ROOM;
    uint32_t text = stack + 4 * (count + 2);
    memory_write_word(cpu, stack, count);
    for (int i = 0; i < count; i++) {
        size_t size = strlen(arguments[i]) + 1;
        if (text + size > RAM_END)
            errx(EXIT_EMULATOR_ERROR, "the guest's arguments are too long");
        memory_write_word(cpu, stack + 4 * (i + 1), text);
        memory_write(cpu, text, arguments[i], size);
        text += size;
    }
}

void loader_start(struct cpu *cpu, bool is_bare, int argument_count, char *const *arguments)
{
    const struct guest_file file = {arguments[0], fopen(arguments[0], "rbe")};
    struct stat status;
    if (!file.stream || fstat(fileno(file.stream), &status) != 0)
        err(EXIT_EMULATOR_ERROR, "%s", file.path);
    if (is_bare)
        load_bare(cpu, file, status.st_size);
    else
        load_elf(cpu, file);
    fclose(file.stream);
    pass_arguments(cpu, argument_count, arguments);
}
