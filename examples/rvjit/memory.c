#include "memory.h"

#include "instruction.h"

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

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

/* The host's pages may be larger than the guest's, and each then holds several of those. */
static uint64_t host_page(void)
{
    return getpagesize();
}

/* The host never runs the guest's bytes, but the translator reads them. */
static uint8_t flags_of(int prot)
{
    return PAGE_MAPPED | (prot & PROT_EXEC ? PAGE_EXECUTABLE : 0) | (prot ? PAGE_READABLE : 0) |
           (prot & PROT_WRITE ? PAGE_WRITABLE : 0);
}

static int protection_of_host_page(const struct machine *machine, uint64_t start)
{
    return (any_page_has(machine, start, host_page(), PAGE_READABLE) ? PROT_READ : 0) |
           (any_page_has(machine, start, host_page(), PAGE_WRITABLE) ? PROT_WRITE : 0);
}

bool memory_follow_flags(const struct machine *machine, uint64_t address, uint64_t size)
{
    for (uint64_t start = address & -host_page(), end; start < address + size; start = end) {
        int prot = protection_of_host_page(machine, start);
        for (end = start; end < address + size && protection_of_host_page(machine, end) == prot;)
            end += host_page();
        if (mprotect(memory_at(machine, start), end - start, prot) != 0)
            return false;
    }
    return true;
}

static bool set_flags(struct machine *machine, uint64_t address, uint64_t size, uint8_t flags)
{
    machine->has_changed_code |= any_page_has(machine, address, size, PAGE_TRANSLATED);
    memset(machine->pages + address / PAGE, flags, pages_in(size));
    return memory_follow_flags(machine, address, size);
}

uint64_t memory_find_room(const struct machine *machine, uint64_t size)
{
    uint64_t room = 0;
    for (uint64_t start = MEMORY_SIZE - STACK_GAP - host_page(); start > machine->heap_end;
         start -= host_page()) {
        room = any_page_has(machine, start, host_page(), PAGE_MAPPED) ? 0 : room + host_page();
        if (room && room >= size)
            return start;
    }
    return MEMORY_SIZE;
}

/* For a range that may begin and end inside the host's pages, whose other bytes must stay. */
static bool map_by_copying(const struct machine *machine, uint64_t address, uint64_t size,
                           int flags, int fd, int64_t offset)
{
    uint64_t end = address + pages_in(size) * PAGE;
    uint64_t inner_start = MIN(roundup(address, host_page()), end);
    uint64_t inner_end = MAX(end & -host_page(), inner_start);
    uint64_t outer_start = address & -host_page();
    if (!(flags & MAP_ANONYMOUS) && pread(fd, NULL, 0, offset) < 0)
        return false;
    if (mprotect(memory_at(machine, outer_start), end - outer_start, PROT_READ | PROT_WRITE) != 0 ||
        (inner_start < inner_end &&
         mmap(memory_at(machine, inner_start), inner_end - inner_start, PROT_READ | PROT_WRITE,
              RESERVED | MAP_FIXED, -1, 0) == MAP_FAILED))
        return false;
    memset(memory_at(machine, address), 0, inner_start - address);
    memset(memory_at(machine, inner_end), 0, end - inner_end);
    return flags & MAP_ANONYMOUS ||
           pread(fd, memory_at(machine, address), end - address, offset) >= 0;
}

static bool map_in_host(const struct machine *machine, uint64_t address, uint64_t size, int prot,
                        int flags, int fd, int64_t offset)
{
    if (size && host_page() > PAGE && !(flags & MAP_SHARED))
        return map_by_copying(machine, address, size, flags, fd, offset);
    return mmap(memory_at(machine, address), size, prot & (PROT_READ | PROT_WRITE),
                (flags & ~MAP_FIXED_NOREPLACE) | MAP_FIXED, fd, offset) != MAP_FAILED;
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
    return map_in_host(machine, address, size, prot, flags, fd, offset) &&
                   set_flags(machine, address, size, flags_of(prot))
               ? (int64_t)address
               : -errno;
}

/* A host page that nothing else uses goes whole, since it may be a file's. */
int64_t memory_munmap(struct machine *machine, uint64_t address, uint64_t size)
{
    if (!size || !is_valid(address, size) || !set_flags(machine, address, size, 0))
        return -EINVAL;
    uint64_t start = address & -host_page();
    uint64_t end = roundup(address + size, host_page());
    end -= any_page_has(machine, end - host_page(), host_page(), PAGE_MAPPED) ? host_page() : 0;
    start += any_page_has(machine, start, host_page(), PAGE_MAPPED) ? host_page() : 0;
    return start < end && mmap(memory_at(machine, start), end - start, PROT_NONE,
                               RESERVED | MAP_FIXED, -1, 0) == MAP_FAILED
               ? -errno
               : 0;
}

int64_t memory_mprotect(struct machine *machine, uint64_t address, uint64_t size, int prot)
{
    if (!is_valid(address, size))
        return address % PAGE ? -EINVAL : -ENOMEM;
    if (memchr(machine->pages + address / PAGE, 0, pages_in(size)))
        return -ENOMEM;
    return set_flags(machine, address, size, flags_of(prot)) ? 0 : -errno;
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
