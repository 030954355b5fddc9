#include "tool/common/safe_files.h"

#include "tool/common/tool.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *map_descriptor(int fd, struct cursor *contents)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return "not a regular file";
    const void *bytes = "";
    if (status.st_size)
        bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return strerror(errno);
    *contents = (struct cursor){.at = bytes, .end = (const unsigned char *)bytes + status.st_size};
    return NULL;
}

const char *map_input(const char *path, struct cursor *contents)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return strerror(errno);
    const char *failure = map_descriptor(fd, contents);
    close(fd);
    return failure;
}

/* One output is under way at a time. */
static const char *volatile unfinished;

static void remove_unfinished(void)
{
    if (unfinished)
        unlink(unfinished);
}

static void on_fatal_signal(int number)
{
    remove_unfinished();
    raise(number);
}

struct output_file begin_output(const char *folder)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGBUS};
    const struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction before;
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(fatal[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
    static bool cleans_up_at_exit;
    cleans_up_at_exit = cleans_up_at_exit || atexit(remove_unfinished) == 0;

    struct output_file output = {.temporary = format_text("%s/.jitsym-XXXXXX", folder)};
    int fd = mkostemp(output.temporary, O_CLOEXEC);
    if (fd < 0)
        die(EXIT_FAILURE, "cannot write in %s: %s", folder, strerror(errno));
    unfinished = output.temporary;
    output.stream = fdopen(fd, "w");
    require_memory(output.stream);
    return output;
}

void commit_output(struct output_file *output, const char *path)
{
    bool failed = ferror(output->stream);
    if (fclose(output->stream) != 0 || failed || rename(output->temporary, path) != 0)
        die(EXIT_FAILURE, "cannot write %s: %s", path, strerror(errno));
    unfinished = NULL;
    free(output->temporary);
}

/* A folder of the user's own is safe only if nobody else may put files there. */
static bool is_own(const char *path, mode_t type)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_uid == geteuid() &&
           (status.st_mode & S_IFMT) == type && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static char *hashed_path(const char *folder, const char *kind, uint64_t hash, const char *suffix)
{
    return format_text("%s/%s-%016" PRIx64 "%s", folder, kind, hash, suffix);
}

char *path_of_own_file(const char *folder, const char *kind, uint64_t hash, const char *suffix)
{
    for (;; hash++) {
        char *path = hashed_path(folder, kind, hash, suffix);
        struct stat status;
        if (lstat(path, &status) != 0 || is_own(path, S_IFREG))
            return path;
        free(path);
    }
}

static char *make_own_folder(const char *folder, const char *kind, uint64_t hash)
{
    for (;; hash++) {
        char *own = hashed_path(folder, kind, hash, "");
        bool is_new = mkdir(own, S_IRWXU) == 0;
        if (!is_new && errno != EEXIST)
            die(EXIT_FAILURE, "cannot make the folder %s: %s", own, strerror(errno));
        if (is_new || is_own(own, S_IFDIR))
            return own;
        free(own);
    }
}

char *path_in_own_folder(const char *folder, const char *kind, uint64_t hash, const char *name)
{
    char *own = make_own_folder(folder, kind, hash);
    struct buffer path = {0};
    put_text(&path, own);
    put_u8(&path, '/');
    jitsym__text_put_file_name(&path, name);
    require_memory(!path.failed);
    free(own);
    return (char *)path.data;
}

char *folder_of(const char *path)
{
    char *copy = format_text("%s", path);
    char *folder = realpath(dirname(copy), NULL);
    if (!folder)
        die(EXIT_FAILURE, "cannot use the folder of %s: %s", path, strerror(errno));
    free(copy);
    return folder;
}
