#include "gdb/descriptor.h"

#include "elf/debugger_file.h"

enum {
    JIT_NOACTION,
    JIT_REGISTER_FN,
    JIT_UNREGISTER_FN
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

static void notify(uint32_t action, struct entry *entry)
{
    __jit_debug_descriptor.relevant_entry = &entry->link;
    __jit_debug_descriptor.action_flag = action;
    __jit_debug_register_code();
    __jit_debug_descriptor.action_flag = JIT_NOACTION;
    __jit_debug_descriptor.relevant_entry = NULL;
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
    entry->state = ENTRY_ANNOUNCED;
    notify(JIT_REGISTER_FN, entry);
    unsettled = false;
}

void jitsym__retire(struct entry *entry)
{
    if (entry->state == ENTRY_ANNOUNCED) {
        notify(JIT_UNREGISTER_FN, entry);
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

void jitsym__wake_debugger(void)
{
    struct entry passing = {.link = empty_file};
    jitsym__list_extra(&passing);
    jitsym__unlist_extra(&passing);
    unsettled = false;
}

/* gdb looks at its breakpoints again only when an entry arrives. */
void jitsym__settle(void)
{
    if (unsettled)
        jitsym__wake_debugger();
}
