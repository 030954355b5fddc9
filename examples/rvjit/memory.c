#include "memory.h"

#include "instruction.h"

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    RESERVED = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
    LOWEST_HOST_ADDRESS = 64 << 10, /* Linux keeps those below from being mapped */
    STACK_GAP = 16 << 20 /* the stack's room, and as much again so that an overflow faults */
};

void memory_open(struct machine *machine, uint64_t lowest)
{
    void *memory = MAP_FAILED;
    if (lowest >= LOWEST_HOST_ADDRESS)
        memory = mmap((void *)LOWEST_HOST_ADDRESS, MEMORY_SIZE + PAGE - LOWEST_HOST_ADDRESS,
                      PROT_NONE, RESERVED | MAP_FIXED_NOREPLACE, -1, 0);
    if (memory != (void *)LOWEST_HOST_ADDRESS) {
        memory = mmap(NULL, MEMORY_SIZE + PAGE, PROT_NONE, RESERVED, -1, 0);
        machine->memory = (uintptr_t)memory;
    }
    machine->pages = calloc(MEMORY_SIZE / PAGE, 1);
    if (memory == MAP_FAILED || !machine->pages)
        err(EXIT_EMULATOR_ERROR, "cannot map the guest's memory");
}

static bool is_code(const struct machine *machine, uint64_t address)
{
    return (address >= machine->code_start && address < machine->code_end) ||
           (address < MEMORY_SIZE && machine->pages[address / PAGE] & PAGE_EXECUTABLE);
}

bool memory_has_instruction(const struct machine *machine, uint64_t pc)
{
    return pc % 2 == 0 && is_code(machine, pc) &&
           (is_code(machine, pc + 2) ||
            instruction_size(*(const uint16_t *)memory_at(machine, pc)) == 2);
}

uint32_t memory_fetch(const struct machine *machine, uint64_t pc)
{
    if (!memory_has_instruction(machine, pc))
        errx(EXIT_EMULATOR_ERROR, "no instruction at guest PC 0x%" PRIx64, pc);
    const uint16_t *halves = memory_at(machine, pc);
    return instruction_size(halves[0]) == 2 ? halves[0] : halves[0] | (uint32_t)halves[1] << 16;
}

static uint64_t pages_in(uint64_t size)
{
    return size / PAGE + (size % PAGE != 0);
}

static bool is_valid(uint64_t address, uint64_t size)
{
    return address % PAGE == 0 && address <= MEMORY_SIZE && size <= MEMORY_SIZE - address;
}

static bool any_page_has(const struct machine *machine, uint64_t address, uint64_t size, int flag)
{
    for (uint64_t i = 0; i < pages_in(size); i++) {
        if (machine->pages[address / PAGE + i] & flag)
            return true;
    }
    return false;
}

static void mark_as_mapped(struct machine *machine, uint64_t address, uint64_t size, int prot)
{
    machine->has_changed_code |= any_page_has(machine, address, size, PAGE_TRANSLATED);
    memset(machine->pages + address / PAGE, PAGE_MAPPED | (prot & PROT_EXEC ? PAGE_EXECUTABLE : 0),
           pages_in(size));
}

uint64_t memory_find_room(const struct machine *machine, uint64_t size)
{
    uint64_t free_pages = 0;
    for (uint64_t page = (MEMORY_SIZE - STACK_GAP) / PAGE - 1; page * PAGE > machine->heap_end;
         page--) {
        free_pages = machine->pages[page] ? 0 : free_pages + 1;
        if (free_pages >= pages_in(size))
            return page * PAGE;
    }
    return MEMORY_SIZE;
}

/* The host never runs the guest's bytes, but the translator reads them. */
static int host_protection(int prot)
{
    return prot & PROT_EXEC ? (prot & ~PROT_EXEC) | PROT_READ : prot;
}

int64_t memory_mmap(struct machine *machine, uint64_t address, uint64_t size, int prot, int flags,
                    int fd, int64_t offset)
{
    if (!(flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)))
        address = memory_find_room(machine, size);
    if (!is_valid(address, size))
        return address % PAGE ? -EINVAL : -ENOMEM;
    if (flags & MAP_FIXED_NOREPLACE && any_page_has(machine, address, size, PAGE_MAPPED))
        return -EEXIST;
    if (mmap(memory_at(machine, address), size, host_protection(prot),
             (flags & ~MAP_FIXED_NOREPLACE) | MAP_FIXED, fd, offset) == MAP_FAILED)
        return -errno;
    mark_as_mapped(machine, address, size, prot);
    return (int64_t)address;
}

int64_t memory_munmap(struct machine *machine, uint64_t address, uint64_t size)
{
    if (memory_mmap(machine, address, size, PROT_NONE, RESERVED | MAP_FIXED, -1, 0) < 0)
        return -EINVAL;
    memset(machine->pages + address / PAGE, 0, pages_in(size));
    return 0;
}

int64_t memory_mprotect(struct machine *machine, uint64_t address, uint64_t size, int prot)
{
    if (!is_valid(address, size))
        return address % PAGE ? -EINVAL : -ENOMEM;
    if (memchr(machine->pages + address / PAGE, 0, pages_in(size)))
        return -ENOMEM;
    if (mprotect(memory_at(machine, address), size, host_protection(prot)) != 0)
        return -errno;
    mark_as_mapped(machine, address, size, prot);
    return 0;
}

uint64_t memory_brk(struct machine *machine, uint64_t end)
{
    if (end < machine->heap_start || end > MEMORY_SIZE)
        return machine->heap_end;
    uint64_t mapped = pages_in(machine->heap_end) * PAGE;
    uint64_t wanted = pages_in(end) * PAGE;
    if (wanted < mapped)
        memory_munmap(machine, wanted, mapped - wanted);
    if (wanted <= mapped || memory_mmap(machine, mapped, wanted - mapped, PROT_READ | PROT_WRITE,
                                        RESERVED | MAP_FIXED_NOREPLACE, -1, 0) >= 0)
        machine->heap_end = end;
    return machine->heap_end;
}
