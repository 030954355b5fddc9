/* Another process's threads and memory: a live one, a core file, or one that a gdb reads for us. */
#ifndef JITSYM_TOOL_PROCESS_PROCESS_H
#define JITSYM_TOOL_PROCESS_PROCESS_H

#include "tool/process/host_cpu.h"
#include "util/ranges.h"

#include <signal.h>

enum {
    HOST_PAGE = 4096 /* divides the size of a page on every host */
};

struct thread {
    pid_t id;
    struct host_registers registers; /* while it is stopped */
    uint64_t pointer;                /* the register by which it finds its thread-local data */
    siginfo_t signal;                /* that it gets when it goes on; si_signo 0: none */
};

/* One line of /proc/PID/maps. */
struct memory_area {
    uint64_t start, end, offset;
    uint64_t device, inode;
    bool is_writable, is_executable, is_shared;
    char *path; /* by which we can open its file; NULL: it has none */
};

typedef VECTOR(struct memory_area) area_vector;

struct process;

struct process_type {
    /* Unless it `is_forced`, it fails where the process itself would take a fault. */
    bool (*read)(struct process *process, uint64_t address, void *out, size_t size, bool is_forced);
    void (*list_areas)(struct process *process, area_vector *areas);
    /* NT_FPREGSET or `whole_state`, until the next call for that set. Empty if it is unknown. */
    struct cursor (*read_set)(struct process *process, const struct thread *thread, uint32_t set);
    /* The first bytes of a vector register, by its DWARF number. False for any other number. */
    bool (*read_vector)(struct process *process, const struct thread *thread, unsigned number,
                        void *out, size_t size);
};

/* The struct of each type begins with this one. */
struct process {
    const struct process_type *type;
    pid_t id;
    VECTOR(struct thread *) threads;
    struct buffer auxiliary_vector;
    uint64_t signature_bits; /* of a return address, where the processor signs those */
    char root[32];           /* goes before its paths; empty unless it has a root of its own */

    /* What has been read since it last ran. */
    uint64_t generation;
    struct cached_page *pages;
    area_vector areas;
    bool has_areas;
};

/* Whatever the memory's protection is. On failure `out` is all zero. */
bool process_read(struct process *process, uint64_t address, void *out, size_t size);

/* For a pointer of the other process, from a struct that was copied out of it. */
#define process_read_object(process, pointer, out)                                                 \
    process_read(process, (uintptr_t)(pointer), out, sizeof *(out))

/* A pointer, or 0 if it cannot be read. */
uint64_t process_read_word(struct process *process, uint64_t address);

/* A copy for the caller to free, or NULL if there is none or it cannot be read. */
char *process_read_text(struct process *process, const void *pointer);
void *process_read_array(struct process *process, const void *pointer, size_t count, size_t size);

/* Puts a copy in the place of the items of a vector that was copied. Without one it is empty. */
#define process_fetch_vector(process, v) process_fetch_items(process, &(v)->any, sizeof *(v)->items)
void process_fetch_items(struct process *process, struct vector *vector, size_t item_size);

/* Call it whenever the memory may have changed. */
void process_forget_memory(struct process *process);

/* By address. They last until the memory is forgotten. */
const area_vector *process_areas(struct process *process);

/* Appends each address at which the process sees that byte: itself, then other shared mappings. */
void process_find_aliases(struct process *process, uint64_t address, bool must_be_writable,
                          range_vector *aliases);

/* The path of its executable, or NULL. It lasts as the areas do. */
const char *process_program(struct process *process);

/* The `read_vector` of each type that has `read_set`. */
bool process_read_vector_from_floats(struct process *process, const struct thread *thread,
                                     unsigned number, void *out, size_t size);

/* Sets its root from that of one of its threads, which must be alive on this machine. */
void process_find_root(struct process *process, pid_t thread_id);

bool is_same_file(const char *path, const char *other_path);

/* NULL if it has none of that id. */
struct thread *process_thread(const struct process *process, pid_t id);

/* Frees what all types have in common, except the threads themselves. */
void process_free(struct process *process);

/* Exits with a message if the file is no core of this host. */
struct process *process_open_core(const char *path);

static inline uint64_t thread_pc(const struct thread *thread)
{
    return thread->registers.words[host_cpu->pc];
}

static inline uint64_t thread_sp(const struct thread *thread)
{
    return thread->registers.words[host_cpu->sp];
}

#endif
