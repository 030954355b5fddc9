/*
 * `frozenjit GUEST BASE [bytes|mmu|stale]` stands for an emulator of any architecture. It stops in
 * a block with the state in the file snapshot-0, and then runs a block for each of snapshot-1 and
 * so on. Their lines are "register NAME NUMBER SIZE VALUE", "memory ADDRESS FILE" and last "pc
 * ADDRESS". All numbers but DWARF's are in hex.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jitsym.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
    MOST_REGISTERS = 128,
    DWARF_RDI = 5,
    WORD_SIZE = 256,
    CACHE_SIZE = 4096,
    BLOCK_SIZE = 4,
    NOP = 0x90,
    INT3 = 0xcc,
    RET = 0xc3
};

static struct {
    struct jitsym_register places[MOST_REGISTERS];
    uint16_t numbers[MOST_REGISTERS];
    uint64_t values[MOST_REGISTERS];
    size_t count;
} cpu;

static void *map_file(uintptr_t address, int flags, const char *path, size_t *size)
{
    int fd = open(path, O_RDONLY);
    struct stat status;
    if (fstat(fd, &status) != 0)
        err(1, "%s", path);
    *size = status.st_size;
    void *bytes = mmap((void *)address, *size, PROT_READ | PROT_WRITE, MAP_PRIVATE | flags, fd, 0);
    if (bytes == MAP_FAILED)
        err(1, "%s", path);
    return bytes;
}

/* Returns the PC, or 0 if there is no such snapshot. */
static uint64_t read_snapshot(unsigned number, uintptr_t base)
{
    char path[WORD_SIZE];
    snprintf(path, sizeof path, "snapshot-%u", number);
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    cpu.count = 0;
    char kind[WORD_SIZE];
    char name[WORD_SIZE];
    uint64_t address = 0;
    while (fscanf(file, "%255s", kind) == 1 && cpu.count < MOST_REGISTERS) {
        struct jitsym_register *place = &cpu.places[cpu.count];
        if (strcmp(kind, "register") == 0 &&
            fscanf(file, "%255s %" SCNu16 " %" SCNx16 " %" SCNx64, name, &cpu.numbers[cpu.count],
                   &place->size, &cpu.values[cpu.count]) == 4) {
            place->name = place->name ? place->name : strdup(name);
            place->base = DWARF_RDI;
            place->offset = (intptr_t)(cpu.count++ * sizeof *cpu.values);
        } else if (fscanf(file, "%" SCNx64, &address) == 1 && strcmp(kind, "memory") == 0 &&
                   fscanf(file, "%255s", name) == 1) {
            map_file(base + address, MAP_FIXED_NOREPLACE, name, &(size_t){0});
        }
    }
    fclose(file);
    return address;
}

static void run_block(struct jitsym *js, unsigned char *code, struct jitsym_insn insn, bool stops)
{
    const unsigned char bytes[BLOCK_SIZE] = {NOP, stops ? INT3 : NOP, NOP, RET};
    memcpy(code, bytes, sizeof bytes);
    const struct jitsym_block block = {.struct_size = sizeof block,
                                       .code = code,
                                       .code_size = sizeof bytes,
                                       .insns = &insn,
                                       .insn_count = 1};
    jitsym_add_block(js, &block);
    ((void (*)(uint64_t *))(uintptr_t)code)(cpu.values);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(2, "usage: frozenjit GUEST BASE [bytes|mmu|stale]");
    bool has_mmu = argc > 3 && strcmp(argv[3], "mmu") == 0;
    bool is_stale = argc > 3 && strcmp(argv[3], "stale") == 0;
    const struct jitsym_machine machine = {.struct_size = sizeof machine,
                                           .memory = strtoull(argv[2], NULL, 0),
                                           .numbers = cpu.numbers,
                                           .flags = has_mmu ? JITSYM_MACHINE_MMU : 0};
    struct jitsym_insn insn = {.guest_pc = read_snapshot(0, machine.memory),
                               .flags = is_stale ? JITSYM_INSN_STALE_REGISTERS : 0};
    const struct jitsym_options options = {.struct_size = sizeof options,
                                           .registers = cpu.places,
                                           .register_count = cpu.count,
                                           .machine = &machine};
    struct jitsym_guest guest = {.struct_size = sizeof guest, .path = argv[1]};
    if (argc > 3 && strcmp(argv[3], "bytes") == 0)
        guest.bytes = map_file(0, 0, argv[1], &guest.size);
    void *code = NULL;
    struct jitsym *js;
    if (jitsym_open(&options, &js) != 0 || jitsym_load_guest(js, &guest) != 0 ||
        jitsym_cache_map(js, NULL, CACHE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, &code) != 0)
        errx(1, "the library has refused");
    for (unsigned number = 0; insn.guest_pc;
         insn.guest_pc = read_snapshot(++number, machine.memory))
        run_block(js, (unsigned char *)code + number * BLOCK_SIZE, insn, number == 0);
    return 0;
}
