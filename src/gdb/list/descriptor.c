#include "gdb/list/descriptor.h"

#include "gdb/list/state.h"

static void notify(uint32_t action, struct entry *entry)
{
    struct jit_descriptor *descriptor = jitsym__jit_interface_descriptor();
    descriptor->relevant_entry = &entry->link;
    descriptor->action_flag = action;
    jitsym__jit_interface_hook()();
    descriptor->action_flag = JIT_NOACTION;
    descriptor->relevant_entry = NULL;
}

static void set_next(struct jit_code_entry **link, struct jit_code_entry *next)
{
    __atomic_store_n(link, next, __ATOMIC_RELEASE);
}

struct jit_code_entry jitsym__descriptor_empty_file(void)
{
    if (!jitsym__gdb.empty_file_size)
        jitsym__gdb.empty_file_size = jitsym__bare_file_write(jitsym__gdb.empty_file, 0, 0);
    return (struct jit_code_entry){.symfile_addr = jitsym__gdb.empty_file,
                                   .symfile_size = jitsym__gdb.empty_file_size};
}

void jitsym__descriptor_acquire(void)
{
    if (jitsym__gdb.list_user_count++)
        return;
    struct jit_descriptor *descriptor = jitsym__jit_interface_descriptor();
    struct jit_code_entry *first = &jitsym__gdb.first.link;
    struct jit_code_entry *last = &jitsym__gdb.last.link;
    *first = *last = jitsym__gdb.passing.link = jitsym__descriptor_empty_file();
    first->next_entry = last;
    last->prev_entry = first;
    last->next_entry = descriptor->first_entry;
    if (last->next_entry)
        last->next_entry->prev_entry = last;
    set_next(&descriptor->first_entry, first);
    jitsym__descriptor_announce(&jitsym__gdb.first);
    jitsym__descriptor_announce(&jitsym__gdb.last);
}

void jitsym__descriptor_release(void)
{
    if (--jitsym__gdb.list_user_count)
        return;
    struct jit_descriptor *descriptor = jitsym__jit_interface_descriptor();
    struct jit_code_entry *before = jitsym__gdb.first.link.prev_entry;
    struct jit_code_entry *after = jitsym__gdb.last.link.next_entry;
    if (after)
        after->prev_entry = before;
    if (before)
        set_next(&before->next_entry, after);
    else if (descriptor->first_entry == &jitsym__gdb.first.link)
        set_next(&descriptor->first_entry, after);
    set_next(&jitsym__gdb.first.link.next_entry, NULL); /* tells the helper that we are closed */
    jitsym__descriptor_retire(&jitsym__gdb.first);
    jitsym__descriptor_retire(&jitsym__gdb.last);
    jitsym__gdb.has_retired_entries = false;
}

void jitsym__descriptor_splice(struct jit_code_entry *before, struct entry *chain,
                               struct jit_code_entry *after)
{
    struct jit_code_entry *previous = before;
    for (struct entry *entry = chain; entry; entry = entry->sibling) {
        entry->link.prev_entry = previous;
        entry->link.next_entry = entry->sibling ? &entry->sibling->link : after;
        previous = &entry->link;
    }
    after->prev_entry = previous;
    set_next(&before->next_entry, chain ? &chain->link : after);
}

void jitsym__descriptor_announce(struct entry *entry)
{
    entry->state = ENTRY_ANNOUNCED;
    notify(JIT_REGISTER_FN, entry);
    jitsym__gdb.has_retired_entries = false;
}

void jitsym__descriptor_retire(struct entry *entry)
{
    if (entry->state == ENTRY_ANNOUNCED) {
        notify(JIT_UNREGISTER_FN, entry);
        jitsym__gdb.has_retired_entries = true;
    }
}

void jitsym__descriptor_insert(struct entry *entry)
{
    jitsym__descriptor_splice(&jitsym__gdb.first.link, entry, jitsym__gdb.first.link.next_entry);
}

void jitsym__descriptor_remove(struct entry *entry)
{
    jitsym__descriptor_splice(entry->link.prev_entry, NULL, entry->link.next_entry);
}

void jitsym__descriptor_wake_debugger(void)
{
    jitsym__descriptor_insert(&jitsym__gdb.passing);
    jitsym__descriptor_announce(&jitsym__gdb.passing);
    jitsym__descriptor_remove(&jitsym__gdb.passing);
    notify(JIT_UNREGISTER_FN, &jitsym__gdb.passing);
}

/* gdb looks at its breakpoints again only when an entry arrives. */
void jitsym__descriptor_lift_breakpoints(void)
{
    if (jitsym__gdb.has_retired_entries)
        jitsym__descriptor_wake_debugger();
}
