#include "gdb/descriptor.h"

#include "elf/debugger_file.h"
#include "gdb/link.h"

enum {
    JIT_NOACTION,
    JIT_REGISTER_FN,
    JIT_UNREGISTER_FN
};

struct jit_descriptor {
    uint32_t version, action_flag;
    struct jit_code_entry *relevant_entry, *first_entry;
};

/* Visible, to survive `strip`; weak, so that another JIT's definitions serve both. */
#define SHARED_WITH_OTHER_JITS __attribute__((weak, used, visibility("default")))

SHARED_WITH_OTHER_JITS struct jit_descriptor __jit_debug_descriptor = {.version = 1};

SHARED_WITH_OTHER_JITS __attribute__((noinline)) void __jit_debug_register_code(void)
{
    __asm__ volatile("" ::: "memory");
}

struct entry jitsym__first_entry, jitsym__last_entry;

static struct jit_code_entry empty_file;
static bool unsettled;

/* Restores the descriptor, since the helper's call may have interrupted another notification. */
static void notify(uint32_t action, struct entry *entry, bool nested)
{
    struct jit_descriptor interrupted = __jit_debug_descriptor;
    __jit_debug_descriptor.relevant_entry = &entry->link;
    __jit_debug_descriptor.action_flag = action;
    __jit_debug_register_code();
    __jit_debug_descriptor.action_flag = nested ? interrupted.action_flag : JIT_NOACTION;
    __jit_debug_descriptor.relevant_entry = nested ? interrupted.relevant_entry : NULL;
}

static void set_next(struct jit_code_entry **link, struct jit_code_entry *next)
{
    __atomic_store_n(link, next, __ATOMIC_RELEASE);
}

void jitsym__descriptor_open(void)
{
    static _Alignas(uint64_t) unsigned char storage[1024];
    struct buffer file = BUFFER_IN(storage);
    jitsym__write_debugger_file(&file, (struct block_list){0}, NAMING_GDB);
    empty_file = (struct jit_code_entry){.symfile_addr = file.data, .symfile_size = file.size};

    struct jit_code_entry *first = &jitsym__first_entry.link;
    struct jit_code_entry *last = &jitsym__last_entry.link;
    *first = *last = empty_file;
    first->next_entry = last;
    last->prev_entry = first;
    last->next_entry = __jit_debug_descriptor.first_entry;
    if (last->next_entry)
        last->next_entry->prev_entry = last;
    set_next(&__jit_debug_descriptor.first_entry, first);
    jitsym__announce(&jitsym__first_entry);
    jitsym__announce(&jitsym__last_entry);
}

void jitsym__descriptor_close(void)
{
    jitsym__request.any_quiet = false;
    struct jit_code_entry *before = jitsym__first_entry.link.prev_entry;
    struct jit_code_entry *after = jitsym__last_entry.link.next_entry;
    if (after)
        after->prev_entry = before;
    if (before)
        set_next(&before->next_entry, after);
    else if (__jit_debug_descriptor.first_entry == &jitsym__first_entry.link)
        set_next(&__jit_debug_descriptor.first_entry, after);
    set_next(&jitsym__first_entry.link.next_entry, NULL); /* tells the helper that we are closed */
    jitsym__retire(&jitsym__first_entry);
    jitsym__retire(&jitsym__last_entry);
    unsettled = false;
}

void jitsym__splice(struct jit_code_entry *before, struct entry *chain,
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

void jitsym__announce(struct entry *entry)
{
    atomic_store_explicit(&entry->state, ENTRY_ANNOUNCED, memory_order_release);
    notify(JIT_REGISTER_FN, entry, false);
    unsettled = false;
}

void jitsym__keep_quiet(struct entry *entry)
{
    entry->state = ENTRY_QUIET;
    jitsym__request.any_quiet = true;
}

void jitsym__retire(struct entry *entry)
{
    /* Off the list, the helper's call no longer changes its state. */
    if (entry->state == ENTRY_ANNOUNCED) {
        notify(JIT_UNREGISTER_FN, entry, false);
        unsettled = true;
    }
}

void jitsym__list_extra(struct entry *entry)
{
    jitsym__splice(&jitsym__first_entry.link, entry, jitsym__first_entry.link.next_entry);
    jitsym__announce(entry);
}

void jitsym__unlist_extra(struct entry *entry)
{
    jitsym__splice(entry->link.prev_entry, NULL, entry->link.next_entry);
    jitsym__retire(entry);
}

/* gdb looks at its breakpoints again only when an entry arrives. */
void jitsym__settle(void)
{
    if (!unsettled)
        return;
    struct entry passing = {.link = empty_file};
    jitsym__list_extra(&passing);
    jitsym__unlist_extra(&passing);
    unsettled = false;
}

void jitsym__announce_quiet_entries(void)
{
    if (!jitsym__request.any_quiet)
        return;
    for (struct jit_code_entry *link = &jitsym__first_entry.link; link != &jitsym__last_entry.link;
         link = link->next_entry) {
        uint32_t quiet = ENTRY_QUIET;
        struct entry *entry = (struct entry *)link;
        if (atomic_compare_exchange_strong(&entry->state, &quiet, ENTRY_ANNOUNCED))
            notify(JIT_REGISTER_FN, entry, true);
    }
    jitsym__request.any_quiet = false;
}
