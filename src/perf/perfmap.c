#include "perf/perf_outputs.h"

#include "perf/held_file.h"
#include "perf/leftovers.h"
#include "perf/spans.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
    SHORTEST_NAME = 3 /* perf drops a line with a shorter one */
};

/* All contexts share it, and so do other runtimes in the process: perf looks nowhere else. */
static struct {
    struct held_file file;
    struct leftovers leftovers;
    struct spans used_before;
    bool has_reported_reuse;
    struct buffer lines; /* from prepare to commit */
} map;

static int perfmap_fail(const struct output *output, int error)
{
    const char *cause = error == -EPERM || error == -ELOOP
                            ? "it is a link, or not a regular file of this user's"
                            : jitsym__held_file_error(error);
    return LOG_FAILURE(&output->settings->log, -EIO, "the perf map is off: %s: %s", map.file.path,
                       cause);
}

static int perfmap_start(struct output *output)
{
    if (map.file.is_open)
        return 0;
    snprintf(map.file.path, sizeof map.file.path, "/tmp/perf-%d.map", getpid());
    map.file.cap = output->settings->max_file_size;
    int error = jitsym__held_file_open(&map.file, O_RDWR | O_APPEND | O_CREAT);
    if (!error)
        error = jitsym__leftovers_read(&map.leftovers, &map.file);
    if (error)
        jitsym__held_file_close(&map.file);
    return error && error != -ENOMEM ? perfmap_fail(output, error) : error;
}

static void put_map_line(struct buffer *out, const struct block *block, const struct scope *scope)
{
    jitsym__text_put_hex(out, block->start + scope->start);
    put_u8(out, ' ');
    jitsym__text_put_hex(out, scope->end - scope->start);
    put_u8(out, ' ');
    size_t name = out->size;
    jitsym__text_put_printable(out, block_string(block, scope->name));
    if (scope->flags & SCOPE_CONTINUES)
        jitsym__block_put_scope_offset(out, block, scope);
    for (size_t length = out->size - name; length < SHORTEST_NAME; length++)
        put_u8(out, ' ');
    put_u8(out, '\n');
}

static int perfmap_prepare(struct output *output, const struct change *change)
{
    (void)output;
    buffer_clear(&map.lines);
    for (struct stretch stretch = {0}; change->added && next_stretch(change->added, &stretch);)
        put_map_line(&map.lines, change->added, stretch.scope);
    return map.lines.failed ? -ENOMEM : 0;
}

static int perfmap_commit(struct output *output, const struct change *change)
{
    if (!map.has_reported_reuse && jitsym__spans_reused(&map.used_before, change)) {
        map.has_reported_reuse = true;
        jitsym__log(&output->settings->log, JITSYM_LOG_WARNING,
                    "the perf map cannot express that the address %#" PRIx64 " is reused, so perf "
                    "will show old names there; the jitdump can",
                    change->added->start);
    }
    if (!change->added)
        return 0;
    const struct range code = {change->added->start, block_end(change->added)};
    int error = jitsym__leftovers_erase(&map.leftovers, &map.file, code);
    if (!error)
        error = jitsym__held_file_append(&map.file, map.lines.data, map.lines.size);
    return error ? perfmap_fail(output, error) : 0;
}

static void perfmap_forget_parent(void)
{
    jitsym__held_file_close(&map.file);
    vector_free(&map.leftovers);
    map.used_before.count = 0;
    map.has_reported_reuse = false;
}

/* perf reads only the map of the process that a sample is in. */
static bool perfmap_resumes_in_child(struct output *output)
{
    (void)output;
    return true;
}

const struct output_type jitsym__perfmap_output = {
    .bit = JITSYM_PERFMAP,
    .name = "the perf map",
    .size = sizeof(struct output),
    .start = perfmap_start,
    .prepare = perfmap_prepare,
    .commit = perfmap_commit,
    .forget_parent = perfmap_forget_parent,
    .resumes_in_child = perfmap_resumes_in_child,
};
