/* The guest's memory, as one of its CPUs sees it: at a base, through mirrors, or behind an MMU. */
#ifndef JITSYM_TOOL_SERVE_MEMORY_H
#define JITSYM_TOOL_SERVE_MEMORY_H

#include "tool/process/tracee.h"
#include "tool/serve/model.h"
#include "util/map.h"

enum {
    GUEST_PAGE = 4096 /* as jitsym_machine.translate takes it */
};

struct memory {
    struct process *process;
    struct tracee *tracee; /* NULL for a core */
    const struct model *model;

    /* What `translate` has said for one CPU, since the guest last ran. */
    struct map pages;
    uint64_t pages_cpu;
};

/* The host address of that byte, good up to the end of its page. False for a wild address. */
bool memory_locate(struct memory *memory, const struct noted_cpu *cpu, uint64_t address,
                   uint64_t *host_address);

/* Returns how many bytes it has read, before the first that the guest could not. */
size_t memory_read(struct memory *memory, const struct noted_cpu *cpu, uint64_t address, void *out,
                   size_t size);

/* A number in the guest's byte order, of up to 8 bytes. */
bool memory_read_number(struct memory *memory, const struct noted_cpu *cpu, uint64_t address,
                        size_t size, uint64_t *value);

/* Writes all or nothing. Returns NULL, or why it cannot; that is empty for a wild address. */
const char *memory_write(struct memory *memory, const struct noted_cpu *cpu, uint64_t address,
                         const void *bytes, size_t size);

/* Call it whenever the guest may have changed its page tables. */
void memory_forget_pages(struct memory *memory);

/* Whether a host address lies where the guest's own accesses go. */
bool memory_is_guests(const struct memory *memory, const struct remote_context *context,
                      uint64_t host_address);

#endif
