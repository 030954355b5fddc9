#include "gdb/descriptor.h"

#include "gdb/state.h"

#include <dlfcn.h>

enum {
    JIT_NOACTION,
    JIT_REGISTER_FN,
    JIT_UNREGISTER_FN
};

/* Weak, so that another JIT's definitions serve both. */
#define SHARED_WITH_OTHER_JITS __attribute__((weak, used))

SHARED_WITH_OTHER_JITS struct jit_descriptor __jit_debug_descriptor = {.version = 1};

SHARED_WITH_OTHER_JITS __attribute__((noinline)) void __jit_debug_register_code(void)
{
    __asm__ volatile("" ::: "memory");
}

/* Set once, before any use. */
static struct jit_descriptor *_Atomic descriptor;
static jit_hook *_Atomic hook;

static bool are_in_one_file(const void *a, const void *b)
{
    Dl_info first;
    Dl_info second;
    return dladdr(a, &first) && dladdr(b, &second) && first.dli_fbase == second.dli_fbase;
}

/*
 * lldb watches only the first copy of the interface in the process. The dynamic linker would not
 * bind us to libLLVM's, whose symbols have another version. If it does not know our own symbols,
 * we are part of the executable, and ours is the first.
 */
void jitsym__descriptor_choose(void)
{
    if (descriptor)
        return;
    void *first_descriptor = dlsym(RTLD_DEFAULT, "__jit_debug_descriptor");
    void *first_hook = dlsym(RTLD_DEFAULT, "__jit_debug_register_code");
    bool is_usable = dlsym(RTLD_DEFAULT, "jitsym_gdb_link") && first_descriptor && first_hook &&
                     are_in_one_file(first_descriptor, first_hook);
    dlerror(); /* our misses are not the caller's */
    hook = is_usable ? (jit_hook *)first_hook : __jit_debug_register_code;
    descriptor = is_usable ? first_descriptor : &__jit_debug_descriptor;
}

jit_hook *jitsym__descriptor_hook(void)
{
    return hook;
}

static void notify(uint32_t action, struct entry *entry)
{
    descriptor->relevant_entry = &entry->link;
    descriptor->action_flag = action;
    hook();
    descriptor->action_flag = JIT_NOACTION;
    descriptor->relevant_entry = NULL;
}

static void set_next(struct jit_code_entry **link, struct jit_code_entry *next)
{
    __atomic_store_n(link, next, __ATOMIC_RELEASE);
}

void jitsym__descriptor_acquire(void)
{
    if (jitsym__gdb.list_user_count++)
        return;
    struct jit_code_entry *first = &jitsym__gdb.first.link;
    struct jit_code_entry *last = &jitsym__gdb.last.link;
    *first = *last = jitsym__gdb.passing.link = (struct jit_code_entry){
        .symfile_addr = jitsym__gdb.empty_file,
        .symfile_size = jitsym__bare_file_write(jitsym__gdb.empty_file, 0, 0)};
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

void jitsym__descriptor_link(struct entry *entry)
{
    jitsym__descriptor_splice(&jitsym__gdb.first.link, entry, jitsym__gdb.first.link.next_entry);
}

void jitsym__descriptor_unlink(struct entry *entry)
{
    jitsym__descriptor_splice(entry->link.prev_entry, NULL, entry->link.next_entry);
}

void jitsym__descriptor_wake_debugger(void)
{
    jitsym__descriptor_link(&jitsym__gdb.passing);
    jitsym__descriptor_announce(&jitsym__gdb.passing);
    jitsym__descriptor_unlink(&jitsym__gdb.passing);
    notify(JIT_UNREGISTER_FN, &jitsym__gdb.passing);
}

/* gdb looks at its breakpoints again only when an entry arrives. */
void jitsym__descriptor_lift_breakpoints(void)
{
    if (jitsym__gdb.has_retired_entries)
        jitsym__descriptor_wake_debugger();
}
