#include "gdb/gdb_output.h"

#include "gdb/breakpoints/announce.h"
#include "gdb/breakpoints/catalog_entries.h"
#include "gdb/breakpoints/entry_status.h"
#include "gdb/breakpoints/helper.h"
#include "gdb/breakpoints/mailbox.h"
#include "gdb/breakpoints/patches.h"
#include "gdb/breakpoints/repair.h"
#include "gdb/breakpoints/shared_code.h"
#include "gdb/breakpoints/sites.h"
#include "gdb/breakpoints/standin.h"
#include "gdb/breakpoints/trap_scan.h"
#include "gdb/list/debugger.h"
#include "gdb/list/descriptor.h"
#include "gdb/list/entry_table.h"
#include "gdb/static_cache.h"
#include "gdb/update/object_entries.h"
#include "gdb/update/plan.h"
#include "util/locks.h"

#include <errno.h>

struct gdb_output {
    struct output output;
    struct catalogs catalogs;
    /* From prepare to commit or cancel. */
    struct snapshot snapshot;
    struct plan plan;
    bool only_appends;
    struct entry *object_entries;
};

static struct gdb_output *gdb_of(struct output *output)
{
    return (struct gdb_output *)output;
}

static int gdb_start(struct output *output)
{
    if (output->settings->flags & JITSYM_LLDB)
        jitsym__debugger_expect_lldb();
    jitsym__catalogs_start(&gdb_of(output)->catalogs, &output->settings->owner);
    jitsym__gdb.context_count++;
    jitsym__entry_label_with(jitsym__sites_put_labels);
    jitsym__descriptor_acquire();
    return 0;
}

static void gdb_inspect(struct block *block, const unsigned char *code)
{
    block->own_traps = jitsym__trap_scan_count(block, code);
}

static bool gdb_has_patched(const struct block *block)
{
    return jitsym__debugger_attached() && jitsym__trap_scan_finds_breakpoint(block);
}

static int gdb_patched(struct output *output, const struct block *block, const void *bytes)
{
    return jitsym__patches_repair(block, bytes, &output->settings->log);
}

static int gdb_prepare(struct output *output, const struct change *change)
{
    struct gdb_output *self = gdb_of(output);
    const struct settings *settings = output->settings;
    jitsym__helper_catch_up();
    if (change->added && jitsym__static_cache_check(change->added, &settings->log) != 0)
        return -ENOMEM;
    self->snapshot.code = NULL;
    self->only_appends = !(settings->flags & JITSYM_NO_MERGE) && !jitsym__gdb.standins &&
                         jitsym__plan_make_append(&self->plan, change);
    if (self->only_appends)
        return 0;
    if (jitsym__repair_take_snapshot(&self->snapshot, change) != 0)
        return -ENOMEM;
    int error = jitsym__plan_make(&self->plan, change, settings->flags & JITSYM_NO_MERGE);
    if (error)
        free(self->snapshot.code);
    return error;
}

static void gdb_cancel(struct output *output)
{
    jitsym__plan_cancel(&gdb_of(output)->plan);
    free(gdb_of(output)->snapshot.code);
}

/*
 * Keeps alive the breakpoints in the blocks that are about to be removed, and tells the helper of
 * their sites. With NULL settings, no stand-ins are made.
 */
static void see_off(const struct entry *entry, const struct change *change,
                    const struct settings *settings)
{
    bool is_known_to_gdb = jitsym__entry_status_may_hold_breakpoints(entry);
    /* `jitsym break` also puts breakpoints into blocks that gdb has not been told of. */
    if (!is_known_to_gdb && !jitsym__mailbox.request.watched_count)
        return;
    struct file_cursor cursor = jitsym__debugger_file_seek(&entry->file, change->low);
    for (const struct block *block; (block = jitsym__entry_find_removed(entry, change, &cursor));
         file_advance(&entry->file, &cursor)) {
        if (settings && is_known_to_gdb)
            jitsym__standin_add(settings, block);
        jitsym__sites_report_removed(block, change);
    }
}

static int gdb_commit(struct output *output, const struct change *change)
{
    struct gdb_output *self = gdb_of(output);
    jitsym__shared_code_update(change, !self->plan.is_added_unseen, &output->settings->log);
    if (self->only_appends) {
        jitsym__plan_append(&self->plan);
        return 0;
    }
    for (const struct entry *entry = self->plan.touched; entry; entry = entry->next_touched)
        see_off(entry, change, output->settings);
    for (struct entry *entry = self->plan.touched; entry; entry = entry->next_touched)
        jitsym__object_entries_end(entry, output->settings);
    jitsym__plan_add_unseen(&self->plan);
    jitsym__plan_remove(&self->plan, change);
    if (change_removes_any(change))
        jitsym__descriptor_lift_breakpoints();
    if (self->snapshot.code) {
        jitsym__repair_from_snapshot(&self->snapshot, &output->settings->log);
        free(self->snapshot.code);
    }
    jitsym__plan_add_seen(&self->plan, change);
    if (jitsym__gdb.standins)
        jitsym__standin_prune(change->added);
    jitsym__descriptor_lift_breakpoints();
    return 0;
}

static int gdb_prepare_object(struct output *output, const struct object_change *change)
{
    const struct settings *settings = output->settings;
    jitsym__helper_catch_up();
    for (struct function_change each = {0}; next_function_change(change, &each);) {
        if (each.change.bytes)
            gdb_inspect((struct block *)each.change.added, each.change.bytes);
        if (jitsym__static_cache_check(each.change.added, &settings->log) != 0)
            return -ENOMEM;
    }
    return jitsym__object_entries_plan(change->object, settings, &gdb_of(output)->object_entries);
}

static void gdb_cancel_object(struct output *output, const struct object_change *change)
{
    (void)change;
    jitsym__object_entries_cancel(gdb_of(output)->object_entries);
}

static int gdb_commit_object(struct output *output, const struct object_change *change)
{
    jitsym__object_entries_announce(gdb_of(output)->object_entries, !change->bytes,
                                    &output->settings->log);
    FOR_EACH (function, &change->object->functions)
        jitsym__standin_prune(*function);
    return 0;
}

/* Removes a context's blocks in place, which needs no memory even where an entry is shared. */
static void drop_blocks(const struct block_owner *owner)
{
    const struct change all = {.owner = owner, .high = UINT64_MAX};
    for (size_t position = jitsym__gdb.table.count; position--;) {
        struct entry *entry = entry_table_at(position);
        size_t count = jitsym__entry_count_removed(entry, &all);
        see_off(entry, &all, NULL);
        jitsym__debugger_file_forget_owner(&entry->file, owner);
        if (count == entry->file.live_count)
            jitsym__announce_replaced(position, 1, NULL);
        else if (count)
            jitsym__announce_blanked(entry, &all);
    }
}

static void gdb_stop(struct output *output, const struct index *blocks)
{
    (void)blocks;
    struct gdb_output *self = gdb_of(output);
    jitsym__helper_catch_up();
    drop_blocks(&output->settings->owner);
    jitsym__standin_drop_all(&output->settings->owner);
    jitsym__catalogs_stop(&self->catalogs);
    jitsym__catalog_entries_drop_all(&self->catalogs);
    jitsym__debugger_batch_free(&self->plan.addition.batch);
    if (--jitsym__gdb.context_count == 0) {
        jitsym__static_cache_drop_all();
        jitsym__shared_code_restore();
        jitsym__entry_free_buffers();
        vector_free(&jitsym__gdb.table);
    }
    jitsym__descriptor_release();
}

void jitsym__gdb_output_init(void)
{
    jitsym__jit_interface_choose();
}

bool jitsym__gdb_output_has_debugger(const struct settings *settings)
{
    return settings->flags & JITSYM_FORCE_CATALOG || jitsym__debugger_attached();
}

static bool gdb_wants_modules(const struct output *output)
{
    return jitsym__gdb_output_has_debugger(output->settings);
}

static void gdb_module_loaded(struct output *output, struct module *module)
{
    const struct settings *settings = output->settings;
    struct catalog catalog = {0};
    int error = jitsym__catalog_build(&catalog, module, &settings->owner, &settings->guest);
    if (!error) {
        jitsym__locks_take(LOCK_OUTPUTS);
        jitsym__helper_catch_up();
        error = jitsym__catalog_entries_add(&gdb_of(output)->catalogs, module, &catalog);
        jitsym__locks_release(LOCK_OUTPUTS);
    }
    if (error)
        jitsym__log(&settings->log, JITSYM_LOG_WARNING,
                    "%s: no catalog, so line breakpoints are exact on translated code only: %s",
                    module->path, strerror(-error));
    jitsym__catalog_free(&catalog);
}

static void module_unloaded(struct output *output, const struct module *module)
{
    jitsym__locks_take(LOCK_OUTPUTS);
    jitsym__helper_catch_up();
    jitsym__catalog_entries_drop(&gdb_of(output)->catalogs, module);
    jitsym__locks_release(LOCK_OUTPUTS);
}

const struct output_type jitsym__gdb_output = {
    .bit = JITSYM_GDB,
    .name = "the gdb output",
    .size = sizeof(struct gdb_output),
    .shows_objects = true,
    .start = gdb_start,
    .stop = gdb_stop,
    .inspect = gdb_inspect,
    .prepare = gdb_prepare,
    .cancel = gdb_cancel,
    .commit = gdb_commit,
    .prepare_object = gdb_prepare_object,
    .cancel_object = gdb_cancel_object,
    .commit_object = gdb_commit_object,
    .patched = gdb_patched,
    .has_patched = gdb_has_patched,
    .wants_modules = gdb_wants_modules,
    .module_loaded = gdb_module_loaded,
    .module_unloaded = module_unloaded,
    .forget_parent = jitsym__helper_forget_parent,
};
