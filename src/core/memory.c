#include "core/memory.h"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    POPULATE_WRITE = 23 /* MADV_, of Linux 5.14; older kernels refuse it, which is harmless */
};

bool jitsym__read_memory(void *out, uint64_t address, size_t size)
{
    struct iovec local = {out, size};
    struct iovec remote = {(void *)(uintptr_t)address, size};
    return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)size;
}

bool jitsym__write_memory(uint64_t address, const void *bytes, size_t size)
{
    struct iovec local = {(void *)bytes, size};
    struct iovec remote = {(void *)(uintptr_t)address, size};
    return process_vm_writev(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)size;
}

void jitsym__populate(void *start, size_t size)
{
    size_t skipped = -(uintptr_t)start % sysconf(_SC_PAGESIZE);
    if (skipped < size)
        madvise((char *)start + skipped, size - skipped, POPULATE_WRITE);
}
