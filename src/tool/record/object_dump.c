#include "tool/record/object_dump.h"

#include "perf/perf_clock.h"
#include "tool/common/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static void copy_tree(struct range_tree *copy, const struct range_tree *tree)
{
    require_memory(!tree->count || vector_splice(copy, 0, 0, tree->items, tree->count));
    copy->root = tree->root;
}

void begin_object_dump(struct object_dump *dump, const struct dump_place *place, pid_t pid,
                       const struct object_dump *parent)
{
    *dump = (struct object_dump){.place = place,
                                 .file.cap = place->max_file_size,
                                 .stamp = {.pid = pid, .tid = pid},
                                 .clock_offset = jitsym__perf_clock_offset()};
    if (parent) {
        copy_tree(&dump->by_address, &parent->by_address);
        copy_tree(&dump->by_entry, &parent->by_entry);
    }
}

void end_object_dump(struct object_dump *dump)
{
    jitsym__held_file_close(&dump->file);
    buffer_free(&dump->records);
    range_tree_free(&dump->by_address);
    range_tree_free(&dump->by_entry);
}

/* No two records have the same time, so that a function's end comes before its successor. */
static void begin_record(struct object_dump *dump)
{
    uint64_t now = perf_clock_now(dump->clock_offset);
    bool is_first = !dump->stamp.timestamp;
    dump->stamp.timestamp = now > dump->stamp.timestamp ? now : dump->stamp.timestamp + 1;
    if (is_first) {
        const struct jitdump_header header = dump_header(dump->stamp.pid, now);
        append_bytes(&dump->records, &header, sizeof header);
    }
}

static void end_function(struct object_dump *dump, struct range_node function)
{
    begin_record(dump);
    const struct jitdump_move move = {dump->stamp.pid, dump->stamp.tid,
                                      .old_code_addr = function.start,
                                      .code_size = function.end - function.start};
    const struct jitdump_prefix prefix = {JIT_CODE_MOVE, sizeof prefix + sizeof move,
                                          dump->stamp.timestamp};
    append_bytes(&dump->records, &prefix, sizeof prefix);
    append_bytes(&dump->records, &move, sizeof move);
    jitsym__range_tree_remove(&dump->by_address, function.start, 0);
    jitsym__range_tree_remove(&dump->by_entry, (uintptr_t)function.value, function.start);
}

static const struct range_node *first_in(const struct range_tree *tree, struct range range)
{
    return jitsym__range_tree_search(tree, (struct range_query){.range = range}, NULL, NULL);
}

static void add_node(struct range_tree *tree, struct range_node node)
{
    require_memory(jitsym__range_tree_reserve(tree, 1));
    jitsym__range_tree_add(tree, node);
}

void add_function_to_dump(struct object_dump *dump, uint64_t entry, const struct block *function,
                          const unsigned char *code)
{
    const struct range range = {function->start, block_end(function)};
    for (const struct range_node *older; (older = first_in(&dump->by_address, range));)
        end_function(dump, *older);
    add_node(&dump->by_address,
             (struct range_node){range.start, range.end, .value = (void *)(uintptr_t)entry});
    add_node(&dump->by_entry, (struct range_node){entry, entry + 1, .rank = range.start});

    begin_record(dump);
    dump->stamp.next_index = jitsym__dump_records_put(&dump->records, function, code,
                                                      (struct record_options){0}, &dump->stamp);
    require_memory(!dump->records.failed);
}

void remove_entry_from_dump(struct object_dump *dump, uint64_t entry)
{
    for (const struct range_node *node;
         (node = first_in(&dump->by_entry, (struct range){entry, entry + 1}));)
        end_function(dump, *range_tree_find(&dump->by_address, node->rank));
}

/* The plain name is left for a dump that the process writes itself. */
static int create_file(struct object_dump *dump)
{
    struct held_file *file = &dump->file;
    int error = -EEXIST;
    for (unsigned number = 1; error == -EEXIST; number++) {
        int length =
            snprintf(file->path, sizeof file->path, "%s/jit-%u" JITDUMP_OF_OBJECTS "%u.dump",
                     dump->place->folder, dump->stamp.pid, number);
        error = length < (int)sizeof file->path
                    ? jitsym__held_file_open(file, O_WRONLY | O_APPEND | O_CREAT | O_EXCL)
                    : -ENAMETOOLONG;
    }
    if (!error && write(dump->place->list, file->path, strlen(file->path) + 1) < 0)
        error = -errno;
    return error;
}

void write_object_dump(struct object_dump *dump)
{
    if (dump->records.size && !dump->has_failed) {
        int error = dump->file.is_open ? 0 : create_file(dump);
        if (!error)
            error = jitsym__held_file_append(&dump->file, dump->records.data, dump->records.size);
        if (error)
            say("cannot write %s: %s; from here on, names in process %u are missing or out of date",
                dump->file.path, jitsym__held_file_error(error), dump->stamp.pid);
        dump->has_failed = error;
    }
    dump->records.size = 0;
}
