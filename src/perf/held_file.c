#include "perf/held_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    /* Above what guests use, so that theirs are numbered as without us; below select()'s limit. */
    HIGH_DESCRIPTOR = 1000,
    ROOM_BELOW_LIMIT = 16
};

static int move_high(int fd)
{
    struct rlimit limit;
    int lowest = HIGH_DESCRIPTOR;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
        limit.rlim_cur < HIGH_DESCRIPTOR + ROOM_BELOW_LIMIT)
        lowest = (int)limit.rlim_cur - ROOM_BELOW_LIMIT;
    int high = lowest > fd ? fcntl(fd, F_DUPFD_CLOEXEC, lowest) : -1;
    if (high < 0)
        return fd;
    close(fd);
    return high;
}

static int open_own(const char *path, int flags, struct stat *status)
{
    int fd = open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return -errno;
    /* A file that we have just made is ours, whatever owner a network file system reports. */
    if (fstat(fd, status) != 0 || !S_ISREG(status->st_mode) || status->st_nlink > 1 ||
        (flags & O_CREAT && !(flags & O_EXCL) && status->st_uid != geteuid())) {
        close(fd);
        return -EPERM;
    }
    return move_high(fd);
}

/*
 * We write with pwrite(), so the descriptor's offset is free to hold a mark, far past any file's
 * end. Where a file system refuses that offset, the mark is never found.
 */
static off_t mark_of(const struct held_file *file)
{
    return ((off_t)1 << 40) + (uint32_t)file->inode;
}

static void set_mark(const struct held_file *file)
{
    lseek(file->fd, mark_of(file), SEEK_SET);
}

int jitsym__held_file_open(struct held_file *file, int flags)
{
    struct stat status = {0};
    int fd = open_own(file->path, flags, &status);
    if (fd < 0)
        return fd;
    file->is_open = true;
    file->fd = fd;
    file->flags = flags & ~(O_CREAT | O_EXCL);
    file->device = status.st_dev;
    file->inode = status.st_ino;
    file->size = status.st_size;
    file->is_exclusive = flags & O_EXCL;
    set_mark(file);
    return 0;
}

/* statx() can ask for no times. Otherwise the kernel stamps the next write finely, at twice the
 * cost. */
static int identify(int fd, struct stat *status)
{
#ifdef STATX_INO
    struct statx found;
    if (statx(fd, "", AT_EMPTY_PATH, STATX_INO | STATX_SIZE, &found) != 0)
        return -1;
    status->st_dev = makedev(found.stx_dev_major, found.stx_dev_minor);
    status->st_ino = found.stx_ino;
    status->st_size = (off_t)found.stx_size;
    return 0;
#else
    return fstat(fd, status);
#endif
}

static bool is_still_ours(struct held_file *file, int fd)
{
    struct stat status;
    if (identify(fd, &status) != 0 || status.st_dev != file->device || status.st_ino != file->inode)
        return false;
    file->size = status.st_size;
    return true;
}

int jitsym__held_file_check(struct held_file *file)
{
    if (is_still_ours(file, file->fd))
        return 0;
    struct stat status;
    int fd = open_own(file->path, file->flags, &status);
    if (fd < 0)
        return fd;
    if (!is_still_ours(file, fd)) {
        close(fd);
        return -ESTALE;
    }
    file->fd = fd;
    set_mark(file);
    return 0;
}

uint64_t jitsym__held_file_size_limit(void)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &limit);
    return limit.rlim_cur;
}

uint64_t jitsym__held_file_limit(const struct held_file *file)
{
    uint64_t limit = jitsym__held_file_size_limit();
    return file->cap && file->cap < limit ? file->cap : limit;
}

/* Linux ignores the offset under O_APPEND. */
int jitsym__held_file_write_within_limit(struct held_file *file, const void *bytes, size_t size,
                                         uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(file->fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (written > 0)
            done += written;
        else if (written == 0 || errno != EINTR)
            return written ? -errno : -EIO;
    }
    return 0;
}

int jitsym__held_file_write_at(struct held_file *file, const void *bytes, size_t size,
                               uint64_t offset)
{
    if (offset + size > jitsym__held_file_limit(file))
        return -EFBIG;
    return jitsym__held_file_write_within_limit(file, bytes, size, offset);
}

int jitsym__held_file_cut(struct held_file *file, uint64_t size)
{
    if (ftruncate(file->fd, (off_t)size) != 0)
        return -errno;
    file->size = size;
    return 0;
}

int jitsym__held_file_append(struct held_file *file, const void *bytes, size_t size)
{
    /* The mark costs less to ask for than the size, which only other writers make us need. */
    bool is_unchanged = file->is_exclusive && lseek(file->fd, 0, SEEK_CUR) == mark_of(file);
    int error = is_unchanged ? 0 : jitsym__held_file_check(file);
    if (error)
        return error;
    error = jitsym__held_file_write_at(file, bytes, size, file->size);
    if (!error)
        file->size += size;
    else if (error != -EFBIG)
        jitsym__held_file_cut(file, file->size);
    return error;
}

const char *jitsym__held_file_error(int error)
{
    if (error == -EFBIG)
        return "File too large for max_file_size (JITSYM=max-size=) or RLIMIT_FSIZE";
    if (error == -ESPIPE)
        return "another program has cut it short";
    return error == -ESTALE ? "another file has taken its name" : strerror(-error);
}

bool jitsym__held_file_is_noexec(const char *path)
{
    struct statvfs system;
    return statvfs(path, &system) == 0 && system.f_flag & ST_NOEXEC;
}

void jitsym__held_file_close(struct held_file *file)
{
    if (file->is_open && is_still_ours(file, file->fd))
        close(file->fd);
    file->is_open = false;
}
