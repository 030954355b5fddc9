/* Keeps the debugger's list in step with the blocks. docs/architecture.md has the scheme. */
#include "gdb/output.h"

#include "gdb/catalogs.h"
#include "gdb/debugger.h"
#include "gdb/descriptor.h"
#include "gdb/helper.h"
#include "gdb/merge.h"
#include "gdb/rebuild.h"
#include "gdb/repair.h"
#include "gdb/sites.h"
#include "gdb/standin.h"
#include "gdb/static_cache.h"
#include "gdb/table.h"

#include "gdb/traps.h"
#include "util/locks.h"

#include <errno.h>

static size_t open_count;

/* From prepare to commit or cancel. */
static struct plan {
    size_t first, end;   /* the entries that may be doomed */
    struct entry *added; /* NULL if there is no new block, or a successor holds it */
    struct snapshot snapshot;
} plan;

static int open_gdb(struct output *output)
{
    const struct settings *settings = output->settings;
    if (settings->flags & JITSYM_LLDB)
        jitsym__debugger_expect_lldb();
    if (open_count++ == 0)
        jitsym__descriptor_open();
    return 0;
}

/* Every removed block starts in the change's range, which is the hull of those that go. */
static void find_touched_entries(const struct change *change)
{
    uint64_t low = change_removes_any(change) ? change->low : UINT64_MAX;
    uint64_t high = change->high;
    if (change->added && change->added->start < low)
        low = change->added->start;
    if (change->added && change->added->start > high)
        high = change->added->start;

    struct entry_table table = jitsym__table();
    size_t end = jitsym__table_seek(low);
    plan = (struct plan){.first = end};
    while (end < table.count && list_start(table.entries[end]->list) < high)
        end++;
    plan.end = end;
}

static void cancel(struct output *output)
{
    (void)output;
    for (size_t i = plan.first; i < plan.end; i++) {
        struct entry *entry = jitsym__table().entries[i];
        jitsym__drop_successors(entry);
        entry->doomed = false;
    }
    jitsym__entry_free(plan.added);
    free(plan.snapshot.code);
}

static int prepare(struct output *output, const struct change *change)
{
    const struct settings *settings = output->settings;
    if (change->added && jitsym__static_cache_check(change->added, &settings->log) != 0)
        return -ENOMEM;
    find_touched_entries(change);
    struct rebuild rebuild = {.change = change};
    int error = jitsym__snapshot_new_code(&plan.snapshot, change);
    for (size_t i = plan.first; !error && i < plan.end; i++)
        error = jitsym__rebuild(&rebuild, jitsym__table().entries[i]);

    if (!error && change->added && !rebuild.absorbed) {
        plan.added = jitsym__entry_new((struct block_list){&change->added, 1});
        if (plan.added)
            plan.added->solitary = settings->flags & JITSYM_NO_MERGE;
        else
            error = -ENOMEM;
    }
    if (!error && !jitsym__table_reserve(rebuild.entry_count + (plan.added != NULL)))
        error = -ENOMEM;
    if (error)
        cancel(output);
    return error;
}

/* From the top down, so that positions below stay right. */
static void replace_doomed_entries(const struct change *change)
{
    for (size_t i = plan.end; i-- > plan.first;) {
        struct entry *entry = jitsym__table().entries[i];
        if (entry->doomed) {
            jitsym__sites_report_removed(entry->list, change);
            jitsym__table_replace(i, 1, entry->successors);
        }
    }
}

static void keep_breakpoints_alive(const struct settings *settings, const struct change *change)
{
    for (size_t i = plan.first; i < plan.end; i++) {
        const struct entry *entry = jitsym__table().entries[i];
        if (!entry->doomed || !jitsym__may_hold_breakpoints(entry))
            continue;
        for (size_t slot = 0; slot < entry->list.count; slot++) {
            if (change_removes(change, entry->list.blocks[slot]))
                jitsym__standin_add(settings, entry->list.blocks[slot]);
        }
    }
}

static void insert_added_entry(void)
{
    size_t position = jitsym__table_seek(list_start(plan.added->list));
    jitsym__table_replace(position, 0, plan.added);
    jitsym__sites_report_added(plan.added->list.blocks[0]);
    if (!jitsym__entry_holds_breakpoint(plan.added)) {
        jitsym__merge_around(position);
        return;
    }
    jitsym__merge_below(position);
    /* A stop is likely, and gdb warns of a lost location if symbols arrive during one. */
    jitsym__helper_announce_all();
}

static int commit(struct output *output, const struct change *change, struct encoded encoded)
{
    (void)encoded;
    const struct settings *settings = output->settings;
    jitsym__helper_catch_up();
    keep_breakpoints_alive(settings, change);

    replace_doomed_entries(change);
    if (change_removes_any(change))
        jitsym__settle();
    jitsym__repair_from(&plan.snapshot, &settings->log);
    free(plan.snapshot.code);

    if (plan.added)
        insert_added_entry();
    else if (change->added)
        jitsym__sites_report_added(change->added);
    jitsym__standins_prune(change->added);
    jitsym__settle();
    return 0;
}

/* Cannot fail: without memory, other contexts lose the blocks that shared an entry with ours. */
static void drop_blocks(const struct settings *settings)
{
    const struct change all = {.owner = &settings->owner, .high = UINT64_MAX};
    for (size_t i = jitsym__table().count; i--;) {
        struct rebuild rebuild = {.change = &all};
        struct entry *entry = jitsym__table().entries[i];
        if (jitsym__rebuild(&rebuild, entry) != 0 || !jitsym__table_reserve(rebuild.entry_count)) {
            jitsym__drop_successors(entry);
            jitsym__log(&settings->log, JITSYM_LOG_ERROR,
                        "without memory, debuggers lose some blocks of other contexts");
        }
        if (entry->doomed) {
            jitsym__sites_report_removed(entry->list, &all);
            jitsym__table_replace(i, 1, entry->successors);
        }
    }
}

static void close_gdb(struct output *output, const struct index *blocks)
{
    (void)blocks;
    const struct settings *settings = output->settings;
    jitsym__helper_catch_up();
    drop_blocks(settings);
    jitsym__standins_drop(&settings->owner);
    jitsym__catalogs_drop(&settings->owner, NULL);
    jitsym__settle();
    if (--open_count == 0) {
        jitsym__static_caches_drop();
        jitsym__descriptor_close();
        jitsym__table_free();
        jitsym__entries_free_spares();
    }
}

static void inspect(struct block *block, const unsigned char *code)
{
    block->own_traps = jitsym__count_traps(block, code);
}

static bool has_patched(const struct block *block)
{
    return jitsym__debugger_attached() && jitsym__holds_breakpoint(block);
}

static bool wants_modules(const struct output *output)
{
    return jitsym__catalog_is_wanted(output->settings);
}

static void module_loaded(struct output *output, struct module *module)
{
    const struct settings *settings = output->settings;
    struct catalog catalog = {0};
    int error = jitsym__catalog_build(&catalog, module, &settings->owner, &settings->guest);
    if (!error) {
        jitsym__lock(LOCK_OUTPUTS);
        error = jitsym__catalog_add(&settings->owner, module, &catalog);
        jitsym__unlock(LOCK_OUTPUTS);
    }
    if (error)
        jitsym__log(&settings->log, JITSYM_LOG_WARNING,
                    "%s: no catalog, so line breakpoints are exact on translated code only: %s",
                    module->path, strerror(-error));
    jitsym__catalog_free(&catalog);
}

static void module_unloaded(struct output *output, const struct module *module)
{
    jitsym__lock(LOCK_OUTPUTS);
    jitsym__catalogs_drop(&output->settings->owner, module);
    jitsym__unlock(LOCK_OUTPUTS);
}

const struct output_type jitsym__gdb_output = {
    .bit = JITSYM_GDB,
    .name = "the gdb output",
    .size = sizeof(struct output),
    .start = open_gdb,
    .stop = close_gdb,
    .inspect = inspect,
    .prepare = prepare,
    .cancel = cancel,
    .commit = commit,
    .has_patched = has_patched,
    .wants_modules = wants_modules,
    .module_loaded = module_loaded,
    .module_unloaded = module_unloaded,
    .forget_parent = jitsym__helper_forget_parent,
};
