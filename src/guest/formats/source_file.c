#include "guest/formats/source_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int jitsym__source_file_open(const struct jitsym_guest *source, uint64_t *size, const char **cause)
{
    /* Without O_NONBLOCK, a FIFO would hang the emulator. */
    int fd = source->flags & JITSYM_GUEST_FD
                 ? fcntl(source->fd, F_DUPFD_CLOEXEC, 0)
                 : open(source->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        int error = errno;
        *cause = strerror(error);
        return -error;
    }
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(fd);
        *cause = "not a regular file";
        return -ENOEXEC;
    }
    *size = status.st_size;
    return fd;
}

bool jitsym__source_file_begins_with(const struct jitsym_guest *source, const char *magic)
{
    size_t length = strlen(magic);
    if (source->bytes)
        return source->size >= length && memcmp(source->bytes, magic, length) == 0;
    uint64_t size;
    const char *cause;
    char start[4];
    int fd = jitsym__source_file_open(source, &size, &cause);
    if (fd < 0)
        return false;
    bool does =
        pread(fd, start, sizeof start, 0) >= (ssize_t)length && memcmp(start, magic, length) == 0;
    close(fd);
    return does;
}

char *jitsym__source_file_path(const struct jitsym_guest *source, int fd)
{
    char link[48];
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", fd);
    return realpath(source->flags & JITSYM_GUEST_FD ? link : source->path, NULL);
}
