#include "api/describe/parts.h"

#include "perf/held_file.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* All contexts share it. */
static struct {
    uint32_t pid;
    char path[PATH_MAX];
    uint64_t size; /* of its files */
    bool has_failed;
} folder;

static int make_folder(const char *dir)
{
    if (snprintf(folder.path, sizeof folder.path, "%s/jit-sources-%u-XXXXXX", dir, folder.pid) >=
        (int)sizeof folder.path)
        return -ENAMETOOLONG;
    return mkdtemp(folder.path) ? 0 : -errno;
}

/* Each has a folder of its own, so that profiles can show its name without a number. */
static int choose_path(struct source *source)
{
    struct buffer path = {0};
    put_text(&path, folder.path);
    put_u8(&path, '/');
    jitsym__text_put_decimal(&path, source->number);
    put_u8(&path, 0);
    int error =
        path.failed || mkdir((char *)path.data, S_IRWXU) == 0 || errno == EEXIST ? 0 : -errno;
    if (!path.failed)
        path.data[path.size - 1] = '/';
    jitsym__text_put_file_name(&path, source->name);
    if (error || path.failed) {
        buffer_free(&path);
        return error ? error : -ENOMEM;
    }
    free(source->path);
    source->path = (char *)path.data;
    source->in_file = (struct written_part){folder.pid, 0};
    return 0;
}

static int append_new_text(struct source *source, uint64_t cap)
{
    size_t size = source->text.size - source->in_file.size;
    if (!size)
        return 0;
    if (cap && folder.size + size > cap)
        return -EFBIG;
    struct held_file file = {0};
    if (snprintf(file.path, sizeof file.path, "%s", source->path) >= (int)sizeof file.path)
        return -ENAMETOOLONG;
    int error = jitsym__held_file_open(&file, O_WRONLY | O_APPEND | O_CREAT);
    if (!error)
        error = jitsym__held_file_append(&file, source->text.data + source->in_file.size, size);
    /* lldb shows no file without a line feed. The listing, which alone grows, ends with one. */
    if (!error && source->text.data[source->text.size - 1] != '\n')
        error = jitsym__held_file_append(&file, "\n", 1);
    jitsym__held_file_close(&file);
    if (!error) {
        source->in_file.size += size;
        folder.size += size;
    }
    return error;
}

/* A forked child writes files of its own. */
static int write_source(const struct settings *settings, struct source *source)
{
    int error = 0;
    if (folder.pid != (uint32_t)getpid()) {
        folder.pid = getpid();
        folder.size = folder.has_failed = 0;
        error = make_folder(settings->dir);
    }
    if (folder.has_failed)
        return -EIO;
    if (!error && source->in_file.pid != folder.pid)
        error = choose_path(source);
    if (!error)
        error = append_new_text(source, settings->max_file_size);
    if (error && error != -ENOMEM) {
        folder.has_failed = true;
        jitsym__log(&settings->log, JITSYM_LOG_ERROR, "no more source files are written: %s: %s",
                    folder.path, jitsym__held_file_error(error));
    }
    return error;
}

static const char *redirected(void *settings, const struct block *block, uint32_t file)
{
    const char *name = block_file(block, file);
    struct source *source =
        jitsym__sources_find(((const struct settings *)settings)->sources, name);
    int error = source ? write_source(settings, source) : -ENOENT;
    if (error == -ENOMEM)
        return NULL;
    return error ? name : source->path;
}

struct block *jitsym__source_files_redirect(const struct settings *settings, struct block *block)
{
    struct block *copy =
        block ? jitsym__block_copy_renamed(block, redirected, (void *)settings) : NULL;
    free(block);
    return copy;
}
