#include "bios.h"

#include "cache.h"
#include "guest/bios_calls.h"
#include "memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* The host's other errors here have the same numbers on MIPS. */
enum {
    GUEST_ENAMETOOLONG = 78,
    GUEST_ENOSYS = 89
};

static int disc = -1;         /* the one file that the guest has open */
static uint32_t tick_counter; /* a guest address; 0: none */

static long or_error(long result)
{
    return result < 0 ? -errno : result;
}

static long open_disc(const struct cpu *cpu, uint32_t path_address)
{
    char path[PATH_MAX];
    for (size_t i = 0; i < sizeof path; i++) {
        path[i] = (char)*memory_at(cpu, path_address + i);
        if (path[i])
            continue;
        if (disc >= 0)
            close(disc);
        disc = open(path, O_RDONLY | O_CLOEXEC);
        return or_error(disc);
    }
    return -GUEST_ENAMETOOLONG;
}

/* Goes page by page, since behind the MMU the guest's next page is not the host's. */
static long transfer(const struct cpu *cpu, bool writes, int file, uint32_t address, uint32_t size)
{
    if (writes ? file != STDOUT_FILENO && file != STDERR_FILENO : file != disc)
        return -EBADF;
    uint32_t done = 0;
    while (done < size) {
        uint8_t *bytes = memory_at(cpu, address + done);
        size_t part = MIN(size - done, PAGE_BYTES - (address + done) % PAGE_BYTES);
        ssize_t count = writes ? write(file, bytes, part) : read(file, bytes, part);
        if (count <= 0)
            return done ? done : or_error(count);
        done += count;
    }
    return done;
}

static long serve(const struct cpu *cpu, uint32_t call, const uint32_t arguments[3])
{
    switch (call) {
    case BIOS_EXIT:
        exit((int)arguments[0]);
    case BIOS_READ:
    case BIOS_WRITE:
        return transfer(cpu, call == BIOS_WRITE, (int)arguments[0], arguments[1], arguments[2]);
    case BIOS_OPEN:
        return open_disc(cpu, arguments[0]);
    case BIOS_SEEK:
        if ((int)arguments[0] != disc)
            return -EBADF;
        return or_error(lseek(disc, (int32_t)arguments[1], (int)arguments[2]));
    case BIOS_FLUSH_CODE:
        if (!memory_is_ram(arguments[0], arguments[1]))
            return -EFAULT;
        cache_invalidate(arguments[0], arguments[1]);
        return 0;
    case BIOS_HAS_MIRRORS:
        return 0;
    case BIOS_COUNT_TICKS:
        tick_counter = arguments[0];
        return 0;
    default:
        return -GUEST_ENOSYS;
    }
}

void bios_call(struct cpu *cpu)
{
    long result = serve(cpu, cpu->r[REG_V0], &cpu->r[REG_A0]);
    cpu->r[REG_V0] = labs(result);
    cpu->r[REG_A3] = result < 0;
    cpu->pc += 4;
}

void bios_tick(const struct cpu *cpu)
{
    if (tick_counter)
        memory_write_word(cpu, tick_counter, memory_read_word(cpu, tick_counter) + 1);
}
