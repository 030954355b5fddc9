#include "tool/serve/file_store.h"

#include "tool/common/tool.h"
#include "util/hash.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static struct stored_file *add_file(struct file_store *store, uint64_t key)
{
    struct stored_file *file = allocate(1, sizeof *file);
    append(&store->files, file);
    require_memory(jitsym__map_set(&store->by_key, key, (uintptr_t)file));
    return file;
}

static struct stored_file *find_file(const struct file_store *store, uint64_t key)
{
    return (struct stored_file *)(uintptr_t)jitsym__map_get(&store->by_key, key);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_folder(const char *folder)
{
    nftw(folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
}

/* It keeps no other descriptor, since others wait for the end of our socket and our streams. */
static void remove_at_end_of(int channel, const char *folder)
{
    char unused;
    struct stat status;
    if (dup2(channel, STDIN_FILENO) < 0 || syscall(SYS_close_range, 1, ~0U, 0) != 0)
        return;
    int fd = open(folder, O_PATH | O_CLOEXEC);
    if (read(STDIN_FILENO, &unused, 1) == 0 && fstat(fd, &status) == 0 && status.st_nlink)
        remove_folder(folder);
}

/*
 * Leaves a process that removes the folder if we are killed. It is a grandchild, since the tracer
 * waits for any child. Our end of its pipe stays open for as long as we live.
 */
static void leave_remover(const char *folder)
{
    int channel[2];
    if (pipe2(channel, O_CLOEXEC) != 0)
        return;
    pid_t child = fork();
    if (child == 0) {
        if (fork() == 0)
            remove_at_end_of(channel[0], folder);
        _exit(EXIT_SUCCESS);
    }
    close(channel[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
}

/* Each has a folder of its own, so that gdb shows it under a name that the user knows. */
static char *new_path(struct file_store *store, const char *name)
{
    if (!store->folder) {
        char *folder = format_text("%s/jitsym-debug-XXXXXX", temporary_folder());
        store->folder = mkdtemp(folder) ? realpath(folder, NULL) : NULL;
        free(folder);
        if (store->folder)
            leave_remover(store->folder);
    }
    if (!store->folder)
        return NULL;
    struct buffer safe_name = {0};
    jitsym__text_put_file_name(&safe_name, name);
    require_memory(!safe_name.failed);
    char *folder = format_text("%s/%zu", store->folder, store->files.count);
    char *path = mkdir(folder, S_IRWXU) == 0 ? format_text("%s/%s", folder, safe_name.data) : NULL;
    buffer_free(&safe_name);
    free(folder);
    return path;
}

struct stored_file *file_store_made(struct file_store *store, uint64_t key, const char *name,
                                    file_writer *write, void *data)
{
    struct stored_file *file = find_file(store, key);
    if (file)
        return file->path ? file : NULL;
    file = add_file(store, key);
    char *path = new_path(store, name);
    const char *cause = path ? write(path, data) : strerror(errno);
    if (!cause && !elf_facts_read(path, &file->facts))
        cause = "it is not ELF";
    if (cause) {
        say("warning: cannot make the debugger's file for %s, under TMPDIR: %s", name, cause);
        free(path);
        return NULL;
    }
    file->path = path;
    return file;
}

struct image {
    struct process *process;
    struct range range;
};

static const char *write_image(const char *path, void *data)
{
    const struct image *image = data;
    size_t size = image->range.end - image->range.start;
    void *bytes =
        process_read_array(image->process, (const void *)(uintptr_t)image->range.start, 1, size);
    if (!bytes)
        return "its bytes cannot be read";
    FILE *file = fopen(path, "wxe");
    bool is_written = file && fwrite(bytes, size, 1, file) == 1;
    free(bytes);
    return file && fclose(file) == 0 && is_written ? NULL : strerror(errno);
}

static bool has_contents_of(const char *path, const struct remote_guest *guest)
{
    struct digest digest = {0};
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd < 0)
        return false;
    int error = jitsym__digest_add_file(&digest, fd);
    close(fd);
    return !error && memcmp(&digest, &guest->digest, sizeof digest) == 0;
}

/* NULL if no file has the contents that the emulator has loaded. */
static const char *find_original(const struct file_store *store, const struct remote_guest *guest)
{
    if (has_contents_of(guest->path, guest))
        return guest->path;
    for (char *const *path = store->other_paths; path && *path; path++) {
        if (has_contents_of(*path, guest))
            return *path;
    }
    return NULL;
}

struct stored_file *file_store_original(struct file_store *store, struct process *process,
                                        const struct remote_guest *guest)
{
    uint64_t key = hash_bytes(EMPTY_HASH, &guest->digest, sizeof guest->digest);
    if (guest->image.start)
        return file_store_made(store, key, guest->name, write_image,
                               &(struct image){process, guest->image});
    key = hash_text(key, guest->path ? guest->path : "");
    struct stored_file *file = find_file(store, key);
    if (file)
        return file->path ? file : NULL;
    file = add_file(store, key);
    const char *path = find_original(store, guest);
    if (path && elf_facts_read(path, &file->facts)) {
        file->path = format_text("%s", path);
        return file;
    }
    say("warning: %s has changed or gone since the emulator loaded it, so only its names are "
        "known%s",
        guest->path ? guest->path : guest->name,
        store->other_paths ? "; `jitsym guest-file PATH` says where it is now" : "");
    return NULL;
}

void file_store_free(struct file_store *store)
{
    FOR_EACH (file, &store->files) {
        free((*file)->path);
        elf_facts_free(&(*file)->facts);
        vector_free(&(*file)->arm_modes);
        free(*file);
    }
    vector_free(&store->files);
    jitsym__map_free(&store->by_key);
    if (store->folder)
        remove_folder(store->folder);
    free(store->folder);
    store->folder = NULL;
}
