#include "util/host_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    POPULATE_WRITE = 23 /* MADV_, of Linux 5.14; older kernels refuse it, which is harmless */
};

/* Slower, but passes over protections, and over a sandbox that forbids the system calls. */
static int copy_through_proc(void *bytes, uint64_t address, size_t size, bool writing)
{
    int fd = open("/proc/thread-self/mem", (writing ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    ssize_t copied =
        writing ? pwrite(fd, bytes, size, (off_t)address) : pread(fd, bytes, size, (off_t)address);
    close(fd);
    return copied == (ssize_t)size ? 0 : -EFAULT;
}

/* By the thread's id, since the process's id names no memory once the main thread has ended. */
static int copy(void *bytes, uint64_t address, size_t size, bool writing)
{
    struct iovec local = {bytes, size};
    struct iovec remote = {(void *)(uintptr_t)address, size};
    ssize_t copied = (writing ? process_vm_writev : process_vm_readv)((pid_t)syscall(SYS_gettid),
                                                                      &local, 1, &remote, 1, 0);
    if (copied == (ssize_t)size)
        return 0;
    /* qemu-user lacks the calls, and its /proc shows the emulator's addresses in place of ours. */
    if (copied < 0 && errno == ENOSYS)
        return -ENOSYS;
    return copy_through_proc(bytes, address, size, writing);
}

int jitsym__host_memory_read(void *out, uint64_t address, size_t size)
{
    return copy(out, address, size, false);
}

int jitsym__host_memory_write(uint64_t address, const void *bytes, size_t size)
{
    return copy((void *)bytes, address, size, true);
}

void jitsym__host_memory_populate(void *start, size_t size)
{
    size_t skipped = -(uintptr_t)start % sysconf(_SC_PAGESIZE);
    if (skipped < size)
        madvise((char *)start + skipped, size - skipped, POPULATE_WRITE);
}

void jitsym__host_memory_discard(void *start, size_t size)
{
    uintptr_t page_size = sysconf(_SC_PAGESIZE);
    uintptr_t first = ((uintptr_t)start + page_size - 1) & -page_size;
    uintptr_t end = ((uintptr_t)start + size) & -page_size;
    if (first < end)
        madvise((void *)first, end - first, MADV_DONTNEED);
}

void jitsym__host_memory_refresh_code(const void *start, const void *end)
{
    __builtin___clear_cache((char *)start, (char *)end);
}
