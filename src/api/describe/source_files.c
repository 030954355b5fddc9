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

struct redirection {
    const struct settings *settings;
    struct block *block;
    uint32_t first_new_string;
    struct buffer new_strings;
    struct map done; /* from a string to the one that takes its place */
};

static uint32_t redirected(struct redirection *job, uint32_t file)
{
    uint32_t string = jitsym__map_get(&job->done, file);
    if (string)
        return string;
    struct source *source =
        jitsym__sources_find(job->settings->sources, block_string(job->block, file));
    int error = source ? write_source(job->settings, source) : -ENOENT;
    string = error ? file : job->first_new_string + job->new_strings.size;
    if (!error)
        put_string(&job->new_strings, source->path);
    if (error == -ENOMEM || !jitsym__map_set(&job->done, file, string))
        job->new_strings.failed = true;
    return string;
}

int jitsym__source_files_redirect(const struct settings *settings, struct block **block)
{
    size_t size = jitsym__block_record_size(*block);
    struct redirection job = {settings, *block,
                              .first_new_string = (char *)*block + size - block_string(*block, 0)};
    for (size_t i = 0; i < block_file_count(job.block); i++) {
        uint32_t file = jitsym__block_file(job.block, i);
        if (file)
            jitsym__block_set_file(job.block, i, redirected(&job, file));
    }
    *block = job.new_strings.failed ? NULL : realloc(job.block, size + job.new_strings.size);
    if (!*block)
        free(job.block);
    else if (job.new_strings.size)
        memcpy((char *)*block + size, job.new_strings.data, job.new_strings.size);
    buffer_free(&job.new_strings);
    jitsym__map_free(&job.done);
    return *block ? 0 : -ENOMEM;
}
