/*
 * `twinjit GUEST [LIBRARY]` runs two of rvjit's machines, each on a thread with its number as the
 * guest's argument. They wait for each other at system call 4000. LIBRARY is a shared object that
 * needs no relocation, and that the guest calls into.
 */
#include "../../examples/rvjit/cache.h"
#include "../../examples/rvjit/loader.h"
#include "../../examples/rvjit/memory.h"
#include "../../examples/rvjit/symbols.h"
#include "../../examples/rvjit/syscalls.h"

#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MACHINE_COUNT = 2,
    MEETING_CALL = 4000,
    LIBRARY_BIAS = 0x400000,
    CACHE_SIZE = 1 << 20
};

struct twin {
    char *arguments[3];
    const char *library;
    struct machine machine;
    struct cache cache;
};

static pthread_barrier_t barrier;

void all_have_met(void);

/* A place for a debugger to stop, while the other thread waits in its system call. */
__attribute__((noinline)) void all_have_met(void)
{
    __asm__ volatile("");
}

static void meet(void)
{
    if (pthread_barrier_wait(&barrier) != 0)
        all_have_met();
    pthread_barrier_wait(&barrier);
}

static void load_library(struct machine *machine, const char *path)
{
    int fd = open(path, O_RDONLY);
    Elf64_Ehdr header;
    if (pread(fd, &header, sizeof header, 0) != sizeof header)
        err(1, "%s", path);
    for (unsigned i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        if (pread(fd, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) < 0)
            err(1, "%s", path);
        segment.p_vaddr += LIBRARY_BIAS;
        uint64_t slack = segment.p_vaddr % PAGE;
        if (segment.p_type == PT_LOAD &&
            memory_mmap(machine, segment.p_vaddr - slack, segment.p_memsz + slack,
                        PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, fd,
                        (int64_t)(segment.p_offset - slack)) < 0)
            errx(1, "%s cannot be mapped", path);
    }
    close(fd);
    symbols_add_guest(path, LIBRARY_BIAS);
}

static void *run_twin(void *data)
{
    struct twin *twin = data;
    struct machine *machine = &twin->machine;
    loader_start(machine, twin->arguments, environ, false);
    symbols_open(machine);
    symbols_add_guest(twin->arguments[0], 0);
    if (twin->library)
        load_library(machine, twin->library);
    cache_open(&twin->cache, machine, CACHE_SIZE);
    for (int status = -1; status < 0;) {
        enum stop stop = cache_run(&twin->cache, machine);
        if (stop == STOP_UNKNOWN_INSTRUCTION)
            errx(1, "an unknown instruction at 0x%llx", (unsigned long long)machine->pc);
        if (stop != STOP_ECALL)
            continue;
        if (machine->x[REG_A7] == MEETING_CALL)
            meet();
        status = syscalls_run(machine);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    static struct twin twins[MACHINE_COUNT];
    static char *const numbers[MACHINE_COUNT] = {"1", "2"};
    pthread_t threads[MACHINE_COUNT];
    if (argc < 2)
        errx(2, "usage: twinjit GUEST [LIBRARY]");
    pthread_barrier_init(&barrier, NULL, MACHINE_COUNT);
    for (size_t i = 0; i < MACHINE_COUNT; i++) {
        twins[i] = (struct twin){{argv[1], numbers[i]}, .library = argv[2]};
        pthread_create(&threads[i], NULL, run_twin, &twins[i]);
    }
    for (size_t i = 0; i < MACHINE_COUNT; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
