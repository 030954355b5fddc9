/* /tmp/perf-PID.map. perf looks nowhere else, and other runtimes in the process append to it. */
#include "perf/perfmap.h"

#include "core/text.h"
#include "perf/held_file.h"
#include "perf/spans.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
    SHORTEST_NAME = 3 /* perf drops a line with a shorter one */
};

static struct held_file file;
static struct spans used_before;
static bool reported_reuse;

/* From prepare to commit or cancel. */
static unsigned char pending_storage[1024];
static struct buffer pending;

static int report(const struct settings *settings, int error)
{
    const char *cause = error == -EPERM || error == -ELOOP
                            ? "it is a link, or not a regular file of this user's"
                            : jitsym__file_error(error);
    return LOG_FAILURE(&settings->log, -EIO, "the perf map is off: %s: %s", file.path, cause);
}

static int open_perfmap(const struct settings *settings)
{
    if (file.is_open)
        return 0;
    snprintf(file.path, sizeof file.path, "/tmp/perf-%d.map", getpid());
    file.cap = settings->max_file_size;
    int error = jitsym__held_open(&file, O_WRONLY | O_APPEND | O_CREAT);
    return error ? report(settings, error) : 0;
}

static void put_map_line(struct buffer *out, const struct block *block, const struct scope *scope)
{
    jitsym__put_hex(out, block->start + scope->start);
    put_u8(out, ' ');
    jitsym__put_hex(out, scope->end - scope->start);
    put_u8(out, ' ');
    size_t name = out->size;
    jitsym__put_printable(out, block_string(block, scope->name));
    if (scope->flags & SCOPE_CONTINUES)
        jitsym__put_scope_offset(out, scope);
    for (size_t length = out->size - name; length < SHORTEST_NAME; length++)
        put_u8(out, ' ');
    put_u8(out, '\n');
}

static void cancel(void)
{
    buffer_free(&pending);
}

static int prepare(const struct settings *settings, const struct change *change)
{
    (void)settings;
    pending = BUFFER_IN(pending_storage);
    for (struct stretch stretch = {0}; change->added && next_stretch(change->added, &stretch);)
        put_map_line(&pending, change->added, stretch.scope);
    if (!pending.failed)
        return 0;
    cancel();
    return -ENOMEM;
}

static int commit(const struct settings *settings, const struct change *change)
{
    if (!reported_reuse && jitsym__spans_reused(&used_before, change)) {
        reported_reuse = true;
        jitsym__log(&settings->log, JITSYM_LOG_WARNING,
                    "the perf map cannot express that the address %#" PRIx64 " is reused, so perf "
                    "will show old names there; the jitdump can",
                    change->added->start);
    }
    int error = pending.size ? jitsym__held_append(&file, pending.data, pending.size) : 0;
    cancel();
    return error ? report(settings, error) : 0;
}

static void forget_parent(void)
{
    jitsym__held_close(&file);
    used_before.count = 0;
    reported_reuse = false;
}

const struct observer jitsym__perfmap_observer = {
    .output = JITSYM_PERFMAP,
    .name = "the perf map",
    .has_files = true,
    .open = open_perfmap,
    .prepare = prepare,
    .cancel = cancel,
    .commit = commit,
    .forget_parent = forget_parent,
};
