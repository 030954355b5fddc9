/* What /proc knows of a live process. */
#include "tool/process/tracee.h"

#include "tool/common/tool.h"
#include "util/host.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* The first thread may have ended, and then the process's own id shows no memory. */
static pid_t live_id(const struct process *process)
{
    return process->threads.count ? process->threads.items[0]->id : process->id;
}

static int open_in_proc(pid_t id, const char *name, int flags)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", id, name);
    return open(path, flags | O_CLOEXEC);
}

static FILE *read_in_proc(const struct process *process, const char *name)
{
    int fd = open_in_proc(live_id(process), name, O_RDONLY);
    return fd < 0 ? NULL : fdopen(fd, "r");
}

static bool read_live(struct process *process, uint64_t address, void *out, size_t size,
                      bool is_forced)
{
    const struct iovec ours = {out, size};
    const struct iovec theirs = {(void *)(uintptr_t)address, size};
    if (process_vm_readv(live_id(process), &ours, 1, &theirs, 1, 0) == (ssize_t)size)
        return true;
    int memory = ((struct tracee *)process)->memory;
    return is_forced && pread(memory, out, size, (off_t)address) == (ssize_t)size;
}

/* The process may have a root of its own, and its program may have been rebuilt since it started.
 */
static char *path_from_here(const struct process *process, const char *path)
{
    if (*path != '/')
        return NULL;
    const char *mark = strstr(path, " (deleted)");
    char *program = format_text("/proc/%d/exe", live_id(process));
    char *target = mark ? allocate(strlen(path) + 2, 1) : NULL;
    bool is_program =
        target && readlink(program, target, strlen(path) + 1) > 0 && strcmp(target, path) == 0;
    free(target);
    if (is_program)
        return program;
    free(program);
    return format_text("%s%s", process->root, path);
}

static void list_live_areas(struct process *process, area_vector *areas)
{
    FILE *maps = read_in_proc(process, "maps");
    char *line = NULL;
    for (size_t room = 0; maps && getline(&line, &room, maps) > 0;) {
        struct memory_area area = {0};
        char rights[5];
        unsigned major;
        unsigned minor;
        int path_at;
        line[strcspn(line, "\n")] = '\0';
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
                   &area.start, &area.end, rights, &area.offset, &major, &minor, &area.inode,
                   &path_at) != 7)
            continue;
        area.device = (uint64_t)major << 32 | minor;
        area.is_writable = rights[1] == 'w';
        area.is_executable = rights[2] == 'x';
        area.is_shared = rights[3] == 's';
        area.path = path_from_here(process, line + path_at);
        append(areas, area);
    }
    free(line);
    if (maps)
        fclose(maps);
}

static struct cursor read_live_set(struct process *process, const struct thread *thread,
                                   uint32_t set)
{
    (void)process;
    static unsigned char rooms[2][LARGEST_REGISTER_SET];
    unsigned char *room = rooms[set == NT_FPREGSET];
    struct iovec part = {room, LARGEST_REGISTER_SET};
    bool is_read = ptrace(PTRACE_GETREGSET, thread->id, set, &part) == 0;
    return (struct cursor){.at = room, .end = room + (is_read ? part.iov_len : 0)};
}

struct tracee *tracee_new(pid_t id)
{
    static const struct process_type type = {read_live, list_live_areas, read_live_set,
                                             process_read_vector_from_floats};
    struct tracee *tracee = allocate(1, sizeof *tracee);
    *tracee = (struct tracee){.process = {.type = &type, .id = id}, .memory = -1};
    return tracee;
}

void tracee_open_memory(struct tracee *tracee)
{
    struct process *process = &tracee->process;
    if (tracee->memory >= 0)
        close(tracee->memory);
    tracee->memory = open_in_proc(live_id(process), "mem", O_RDWR);
    process->signature_bits = ~host_address_mask();
    vector_free(&tracee->stale_code);
    process_forget_memory(process);
    process_find_root(process, live_id(process));

    unsigned char vector[HOST_PAGE];
    int fd = open_in_proc(live_id(process), "auxv", O_RDONLY);
    ssize_t size = fd < 0 ? 0 : read(fd, vector, sizeof vector);
    process->auxiliary_vector.size = 0;
    append_bytes(&process->auxiliary_vector, vector, size > 0 ? size : 0);
    if (fd >= 0)
        close(fd);
}

bool tracee_write(struct tracee *tracee, uint64_t address, const void *bytes, size_t size)
{
    tracee->process.generation++;
    if (pwrite(tracee->memory, bytes, size, (off_t)address) == (ssize_t)size)
        return true;
    /* The kernel forces no write into shared memory, but a JIT has a second mapping to write by. */
    range_vector aliases = {0};
    process_find_aliases(&tracee->process, address, true, &aliases);
    bool is_written =
        aliases.count && aliases.items->end - aliases.items->start >= size &&
        pwrite(tracee->memory, bytes, size, (off_t)aliases.items->start) == (ssize_t)size;
    vector_free(&aliases);
    /* It takes care of that cache only after a write to an executable mapping. */
    if (is_written && host_cpu->has_instruction_cache)
        append(&tracee->stale_code, (struct range){address, address + size});
    return is_written;
}

int tracee_open_child(pid_t child)
{
    return open_in_proc(child, "mem", O_RDWR);
}

static bool is_harmless_by_default(int number)
{
    return number == SIGCHLD || number == SIGCONT || number == SIGURG || number == SIGWINCH ||
           number == SIGSTOP || number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

bool tracee_would_die_of(const struct tracee *tracee, int number)
{
    if (is_harmless_by_default(number))
        return false;
    FILE *status = read_in_proc(&tracee->process, "status");
    uint64_t harmless = 0;
    char *line = NULL;
    for (size_t room = 0; status && getline(&line, &room, status) > 0;) {
        uint64_t mask;
        if (sscanf(line, "SigIgn: %" SCNx64, &mask) == 1 ||
            sscanf(line, "SigCgt: %" SCNx64, &mask) == 1)
            harmless |= mask;
    }
    free(line);
    if (status)
        fclose(status);
    return !(harmless >> (number - 1) & 1);
}
