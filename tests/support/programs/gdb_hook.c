#include "gdb_hook.h"

#include <pthread.h>

struct descriptor __jit_debug_descriptor = {.version = 1};

__attribute__((noinline)) void __jit_debug_register_code(void)
{
    __asm__ volatile("" ::: "memory");
}

void tell_gdb(uint32_t action, struct entry *entry)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct descriptor *list = &__jit_debug_descriptor;
    pthread_mutex_lock(&lock);
    if (action == REGISTER) {
        entry->previous = NULL;
        entry->next = list->first;
    }
    if (entry->next)
        entry->next->previous = action == REGISTER ? entry : entry->previous;
    *(entry->previous ? &entry->previous->next : &list->first) =
        action == REGISTER ? entry : entry->next;
    list->action = action;
    list->relevant = entry;
    __jit_debug_register_code();
    pthread_mutex_unlock(&lock);
}
