/*
 * A file that stays open in a process whose guest may close any descriptor and reuse its number.
 * Calls return 0 or a negative errno, and raise no signal.
 */
#ifndef JITSYM_PERF_HELD_FILE_H
#define JITSYM_PERF_HELD_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

struct held_file {
    bool is_open;
    bool is_exclusive; /* we made it, and nobody else writes to it */
    int fd, flags;
    dev_t device;
    ino_t inode;
    uint64_t size; /* at the last check, and after our appends since */
    uint64_t cap;  /* 0: none */
    char path[PATH_MAX];
};

/*
 * Opens file->path, and creates it private to the user. Follows no symlink, and takes only a
 * regular file of the user's own with no other name: -EPERM otherwise.
 */
int jitsym__held_file_open(struct held_file *file, int flags);

/* Makes sure that file->fd is this file, opening it again if need be. */
int jitsym__held_file_check(struct held_file *file);

/* For a file opened with O_APPEND. Writes all or nothing. */
int jitsym__held_file_append(struct held_file *file, const void *bytes, size_t size);

/* Shortens a file that was just checked. */
int jitsym__held_file_cut(struct held_file *file, uint64_t size);

const char *jitsym__held_file_error(int error);

/* Whether the path lies on a file system whose files cannot be mapped executable. */
bool jitsym__held_file_is_noexec(const char *path);

void jitsym__held_file_close(struct held_file *file);

/* RLIMIT_FSIZE, past which a write raises SIGXFSZ. */
uint64_t jitsym__held_file_size_limit(void);

/* The most that the file may hold: that, or its cap. */
uint64_t jitsym__held_file_limit(const struct held_file *file);

/* For a file that was just opened or checked, without O_APPEND. */
int jitsym__held_file_write_at(struct held_file *file, const void *bytes, size_t size,
                               uint64_t offset);

/* The same with one system call less, for a caller that has just compared with the limit. */
int jitsym__held_file_write_within_limit(struct held_file *file, const void *bytes, size_t size,
                                         uint64_t offset);

#endif
