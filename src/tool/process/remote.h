/* Our copies of the library's contexts and guests in another process. library.h fills them. */
#ifndef JITSYM_TOOL_PROCESS_REMOTE_H
#define JITSYM_TOOL_PROCESS_REMOTE_H

#include "guest/mirrors.h"
#include "output/settings.h"
#include "tool/process/process.h"
#include "util/digest.h"

/* A section that takes turns with others at its addresses. */
struct remote_overlay {
    uint32_t module_id, section;
    struct range code; /* at run time */
    char *name;
};

/* A guest's ELF file or list of symbols, at one place of one space. */
struct remote_guest {
    uint64_t space, bias, order;
    struct ranges code;    /* at run time */
    struct ranges visible; /* the part of that which no later guest of its space hides */
    bool is_list, has_rivals;
    uint16_t elf_machine;
    uint8_t address_bits;
    struct digest digest; /* of its file, when it was loaded */
    uint32_t module_id;
    uint64_t identity;  /* the same for the same contents */
    const void *module; /* in the other process */
    char *name, *path;  /* the path is NULL if it came from memory, or has none any more */
    struct range image; /* of one from memory: where the other process has its bytes */
    VECTOR(struct remote_overlay) overlays;
};

/* How far from its original, by way of a mirror, some code has run. */
struct displacement {
    uint32_t space;
    uint64_t distance;
};

/* A copy of a context. All its pointers are ours, except the machine's code. */
struct remote_context {
    uint64_t address;
    uint32_t outputs;
    struct block_owner owner;
    struct guest_machine machine;
    uint16_t elf_machine; /* this and the next are as declared, and 0 where the files decide */
    uint8_t address_bits;
    char *sysroot; /* may be NULL */
    struct mirrors mirrors;
    VECTOR(struct remote_guest) guests; /* oldest first in each space */

    VECTOR(struct leaf_copy *) leaves; /* see blocks.h */
    uint64_t index_serial;
    VECTOR(struct displacement) displacements;
};

/* As jitsym_set_cpu() has said. */
struct noted_cpu {
    struct remote_context *context;
    uint64_t address;
    uint32_t space;
    struct thread *thread;
    bool is_waiting; /* for its turn on that thread */
};

typedef VECTOR(struct noted_cpu) noted_cpu_vector;

/* All zero but the process has found no library yet. */
struct library {
    struct process *process;
    uint64_t server_wishes;                   /* their address; 0 until the library is found */
    VECTOR(struct remote_context *) contexts; /* oldest first; only those with an output on */
    VECTOR(struct remote_context *) closed;
    uint64_t code_refresher; /* its function for tracee_refresh_code() */
    uint64_t serial;         /* changes whenever the contexts are read */
    uint64_t hash_of_guests; /* changes only if that finds other guests or mirrors */
    bool is_slow_to_read;    /* so a leaf's blocks are copied only once they are needed */

    /* Private. */
    uint64_t link, contexts_root, cpus_root;
    range_vector searched; /* the areas that do not have it */
};

/* By the other process's pointer. NULL if it is of none. */
struct remote_context *remote_context_of(const struct library *library, const void *owner);

/* The pointer by which the other process's blocks refer to it. */
uint64_t remote_context_owner(const struct remote_context *context);

/* The same number for all addresses of one byte of guest memory. */
static inline uint64_t context_key(const struct remote_context *context, uint32_t space,
                                   uint64_t address)
{
    return mirrors_key(&context->mirrors, space, address);
}

#endif
