#include "core/memory.h"

#include <sys/uio.h>
#include <unistd.h>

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
