/* The guest's address space. Calls return what the system call of that name does. */
#ifndef RVJIT_MEMORY_H
#define RVJIT_MEMORY_H

#include "machine.h"

/* Generated code cuts addresses to 32 bits, so no access can leave the guest's memory. */
#define MEMORY_SIZE (UINT64_C(1) << 32)

enum {
    PAGE = 4096 /* the guest's, on any host */
};

enum {
    PAGE_MAPPED = 1,
    PAGE_READABLE = 2,
    PAGE_WRITABLE = 4,
    PAGE_EXECUTABLE = 8,
    PAGE_TRANSLATED = 16 /* so a change to it sets has_changed_code */
};

/*
 * Reserves it, or exits with a message. It lies at the host's own addresses if those from `lowest`
 * on are free, since a debugger can then follow the guest's pointers.
 */
void memory_open(struct machine *machine, uint64_t lowest);

/* An address outside the guest's memory gives the page after it, which is never mapped. */
static inline void *memory_at(const struct machine *machine, uint64_t address)
{
    return (void *)(machine->memory + (address < MEMORY_SIZE ? address : MEMORY_SIZE));
}

bool memory_has_instruction(const struct machine *machine, uint64_t pc);

/* The instruction at the address, of 16 or 32 bits, or exits with a message. */
uint32_t memory_fetch(const struct machine *machine, uint64_t pc);

/* Gives each of the host's pages in the range all the access that a guest page in it has. */
bool memory_follow_flags(const struct machine *machine, uint64_t address, uint64_t size);

/* The highest free place that fits, or MEMORY_SIZE. */
uint64_t memory_find_room(const struct machine *machine, uint64_t size);

int64_t memory_mmap(struct machine *machine, uint64_t address, uint64_t size, int prot, int flags,
                    int fd, int64_t offset);
int64_t memory_munmap(struct machine *machine, uint64_t address, uint64_t size);
int64_t memory_mprotect(struct machine *machine, uint64_t address, uint64_t size, int prot);
uint64_t memory_brk(struct machine *machine, uint64_t end);

#endif
