/*
 * The host reserves 4 GiB and maps only RAM in it, so an access needs no check: a wild one faults.
 * Without the MMU, the host maps RAM once for each mirror. With it, the page table makes mirrors.
 */
#include "memory.h"

#include <endian.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const uint32_t mirror_bases[MIRROR_COUNT] = {0, 0x80000000, 0xa0000000};

/* RAM's pages lie in reverse order, so that whatever ignores the MMU goes wrong at once. */
static uint32_t *make_page_table(void)
{
    uint32_t *offsets = calloc(ADDRESS_SPACE_SIZE / PAGE_BYTES, sizeof *offsets);
    if (!offsets)
        err(EXIT_EMULATOR_ERROR, "cannot make the page table");
    for (int mirror = 0; mirror < MIRROR_COUNT; mirror++) {
        for (uint32_t page = RAM_START; page < RAM_END; page += PAGE_BYTES) {
            uint32_t virtual = mirror_bases[mirror] + page;
            uint32_t physical = RAM_END - PAGE_BYTES - (page - RAM_START);
            offsets[virtual / PAGE_BYTES] = physical - virtual;
        }
    }
    return offsets;
}

void memory_open(struct cpu *cpu, bool has_mmu)
{
    int ram = memfd_create("console-ram", MFD_CLOEXEC);
    cpu->memory = mmap(NULL, ADDRESS_SPACE_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (ram < 0 || cpu->memory == MAP_FAILED || ftruncate(ram, RAM_END) != 0)
        err(EXIT_EMULATOR_ERROR, "cannot make the guest's memory");
    for (int mirror = 0; mirror < (has_mmu ? 1 : MIRROR_COUNT); mirror++)
        if (mmap(cpu->memory + mirror_bases[mirror] + RAM_START, RAM_END - RAM_START,
                 PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, ram, RAM_START) == MAP_FAILED)
            err(EXIT_EMULATOR_ERROR, "cannot map the guest's memory");
    close(ram);
    cpu->page_offsets = has_mmu ? make_page_table() : NULL;
}

bool memory_is_ram(uint32_t address, uint32_t size)
{
    uint32_t start = memory_unmirrored(address);
    for (int mirror = 0; mirror < MIRROR_COUNT; mirror++)
        if (address - start == mirror_bases[mirror])
            return start >= RAM_START && size <= RAM_END - start;
    return false;
}

uint8_t *memory_at(const struct cpu *cpu, uint32_t address)
{
    if (cpu->page_offsets)
        address += cpu->page_offsets[address / PAGE_BYTES];
    return cpu->memory + address;
}

uint32_t memory_read_word(const struct cpu *cpu, uint32_t address)
{
    uint32_t word;
    memcpy(&word, memory_at(cpu, address), sizeof word);
    return be32toh(word);
}

void memory_write_word(const struct cpu *cpu, uint32_t address, uint32_t word)
{
    word = htobe32(word);
    memory_write(cpu, address, &word, sizeof word);
}

void memory_write(const struct cpu *cpu, uint32_t address, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *memory_at(cpu, address + i) = ((const uint8_t *)bytes)[i];
}
