#include "perf/jitdump/spool.h"

#include "perf/jitdump/jitdump_format.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The number changes with the slots' layout, since a program can be of another release. */
#define SPOOL_NAME "jitsym-spool-1"

enum {
    SLOT_SIZE = 256 << 10 /* whole pages on every host */
};

/* The same for 32-bit and 64-bit processes. */
struct spool_slot {
    uint64_t device, inode;
    volatile uint64_t offset; /* in the dump, of the first record here */
    _Atomic uint32_t used;
    _Atomic uint32_t round; /* rises before `offset` changes and records are overwritten */
    _Atomic uint32_t is_unattended;
    char path[PATH_MAX];
    unsigned char records[];
};

enum {
    SLOT_ROOM = SLOT_SIZE - offsetof(struct spool_slot, records)
};

int jitsym__spool_create(void)
{
    int fd = memfd_create(SPOOL_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0)
        return -errno;
    if (fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) == 0)
        return fd;
    int error = -errno;
    close(fd);
    return error;
}

static struct spool_slot *map_slot(int fd, off_t offset)
{
    void *slot = mmap(NULL, SLOT_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
    return slot == MAP_FAILED ? NULL : slot;
}

/* Whoever wrote the slot may have fewer rights than we, so only a jitdump is ever written to. */
static int open_dump_of(const struct spool_slot *slot, struct held_file *jitdump)
{
    memcpy(jitdump->path, slot->path, sizeof jitdump->path - 1);
    int error = jitsym__held_file_open(jitdump, O_RDWR);
    uint32_t magic = 0;
    if (!error && (jitdump->device != slot->device || jitdump->inode != slot->inode))
        return -ESTALE;
    if (!error && (pread(jitdump->fd, &magic, sizeof magic, 0) < 0 || magic != JITDUMP_MAGIC))
        return -ESPIPE;
    return error;
}

/* A process that still runs writes the same bytes to the same place later, which does no harm. */
static int write_for_other(const struct spool_slot *slot)
{
    uint32_t round = slot->round;
    size_t size = slot->used;
    uint64_t offset = slot->offset;
    if (!size || size > SLOT_ROOM)
        return 0;
    struct {
        struct held_file jitdump;
        unsigned char records[SLOT_ROOM];
    } *copy = calloc(1, sizeof *copy);
    if (!copy)
        return -ENOMEM;
    memcpy(copy->records, slot->records, size);
    bool is_written_meanwhile = slot->round != round;
    int error = is_written_meanwhile ? 0 : open_dump_of(slot, &copy->jitdump);
    if (!error && !is_written_meanwhile)
        error = copy->jitdump.size < offset
                    ? -ESPIPE
                    : jitsym__held_file_write_at(&copy->jitdump, copy->records, size, offset);
    jitsym__held_file_close(&copy->jitdump);
    free(copy);
    return error;
}

void jitsym__spool_drain(int fd, void (*report)(const char *path, int error))
{
    for (off_t offset = 0; offset + SLOT_SIZE <= lseek(fd, 0, SEEK_END); offset += SLOT_SIZE) {
        struct spool_slot *slot = map_slot(fd, offset);
        if (!slot) {
            report("a jitdump", -errno);
            continue;
        }
        slot->is_unattended = true;
        int error = write_for_other(slot);
        if (error) {
            slot->path[sizeof slot->path - 1] = '\0';
            report(slot->path, error);
        }
        munmap(slot, SLOT_SIZE);
    }
}

/* Once the command has ended, the path may lead to any file of another process. */
static int open_spool(void)
{
    static const char expected[] = "/memfd:" SPOOL_NAME " (deleted)";
    const char *path = secure_getenv(SPOOL_VARIABLE);
    char target[sizeof expected] = "";
    bool is_spool = path && readlink(path, target, sizeof target) == sizeof expected - 1 &&
                    strcmp(target, expected) == 0;
    return is_spool ? open(path, O_RDWR | O_CLOEXEC) : -1;
}

/*
 * The lock on a slot belongs to the open file, which the mapping keeps alive. So the kernel frees
 * the slot when its process ends or execs, and the guest has no descriptor to close.
 */
static struct spool_slot *take_slot(int fd)
{
    /* Past RLIMIT_FSIZE, even a file in memory raises SIGXFSZ. */
    uint64_t limit = jitsym__held_file_size_limit();
    for (off_t offset = 0; (uint64_t)offset + SLOT_SIZE <= limit; offset += SLOT_SIZE) {
        struct flock lock = {.l_type = F_WRLCK, .l_start = offset, .l_len = SLOT_SIZE};
        if (fcntl(fd, F_OFD_SETLK, &lock) != 0) {
            if (errno == EAGAIN)
                continue;
            return NULL;
        }
        struct spool_slot *slot =
            fallocate(fd, 0, offset, SLOT_SIZE) == 0 ? map_slot(fd, offset) : NULL;
        if (!slot || write_for_other(slot) == 0)
            return slot;
        munmap(slot, SLOT_SIZE); /* the command tries again, and reports it */
    }
    return NULL;
}

static void start_round(struct spool *spool, const struct held_file *jitdump, uint64_t offset)
{
    spool->slot->used = 0;
    spool->slot->round++;
    spool->slot->offset = offset;
    uint64_t limit = jitsym__held_file_limit(jitdump);
    uint64_t left = limit > offset ? limit - offset : 0;
    spool->room = left < SLOT_ROOM ? left : SLOT_ROOM;
}

void jitsym__spool_join(struct spool *spool, struct held_file *jitdump)
{
    int fd = open_spool();
    if (fd < 0)
        return;
    spool->slot = take_slot(fd);
    close(fd);
    /* Linux ignores a write's offset under O_APPEND. */
    if (!spool->slot || fcntl(jitdump->fd, F_SETFL, 0) != 0) {
        jitsym__spool_leave(spool);
        return;
    }
    jitdump->flags &= ~O_APPEND;
    start_round(spool, jitdump, jitdump->size);
    spool->slot->device = jitdump->device;
    spool->slot->inode = jitdump->inode;
    memcpy(spool->slot->path, jitdump->path, sizeof jitdump->path);
}

static int write_round(struct spool *spool, struct held_file *jitdump, const void *records,
                       size_t size)
{
    uint64_t offset = spool->slot->offset;
    int error = jitsym__held_file_check(jitdump);
    if (error || jitdump->size < offset)
        return error ? error : -ESPIPE;
    error = jitsym__held_file_write_at(jitdump, records, size, offset);
    if (error)
        jitsym__held_file_cut(jitdump, offset);
    else
        start_round(spool, jitdump, offset + size);
    return error;
}

int jitsym__spool_flush(struct spool *spool, struct held_file *jitdump)
{
    size_t used = spool->slot->used;
    return used ? write_round(spool, jitdump, spool->slot->records, used) : 0;
}

struct buffer jitsym__spool_room(const struct spool *spool)
{
    size_t used = spool->slot->used;
    return (struct buffer){.data = spool->slot->records + used, .capacity = spool->room - used};
}

int jitsym__spool_fill(struct spool *spool, struct held_file *jitdump, size_t size)
{
    struct spool_slot *slot = spool->slot;
    atomic_store_explicit(&slot->used, slot->used + size, memory_order_release);
    return slot->is_unattended ? jitsym__spool_flush(spool, jitdump) : 0;
}

int jitsym__spool_append(struct spool *spool, struct held_file *jitdump, const void *records,
                         size_t size)
{
    struct spool_slot *slot = spool->slot;
    int error = size > spool->room - slot->used ? jitsym__spool_flush(spool, jitdump) : 0;
    if (error || size > spool->room)
        return error ? error : write_round(spool, jitdump, records, size);
    memcpy(slot->records + slot->used, records, size);
    return jitsym__spool_fill(spool, jitdump, size);
}

void jitsym__spool_leave(struct spool *spool)
{
    if (spool->slot)
        munmap(spool->slot, SLOT_SIZE);
    spool->slot = NULL;
}
