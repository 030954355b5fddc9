#include "gdb/cpus.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

struct thread_cpu *_Atomic jitsym__cpus;

static pthread_key_t cpu_key;
static int cpu_key_error;

static void release_cpu(void *data)
{
    struct thread_cpu *slot = data;
    slot->owner = NULL;
    slot->thread = 0;
}

/* The child's new threads may get the ids of those that the fork left behind. */
static void release_other_threads(void)
{
    for (struct thread_cpu *slot = jitsym__cpus; slot; slot = slot->next) {
        if (slot->thread != (uintptr_t)pthread_self())
            release_cpu(slot);
    }
}

static void make_key(void)
{
    cpu_key_error = pthread_key_create(&cpu_key, release_cpu);
    if (!cpu_key_error)
        cpu_key_error = pthread_atfork(NULL, NULL, release_other_threads);
}

/* NULL without memory. */
static struct thread_cpu *claim_slot(void)
{
    struct thread_cpu *slot;
    for (slot = jitsym__cpus; slot; slot = slot->next) {
        if (atomic_compare_exchange_strong(&slot->thread, &(uintptr_t){0},
                                           (uintptr_t)pthread_self()))
            return slot;
    }
    slot = calloc(1, sizeof *slot);
    if (!slot)
        return NULL;
    slot->thread = (uintptr_t)pthread_self();
    while (!atomic_compare_exchange_weak(&jitsym__cpus, &slot->next, slot))
        continue;
    return slot;
}

int jitsym__cpus_set(const struct block_owner *owner, const void *cpu, uint32_t space)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    if (cpu_key_error)
        return -cpu_key_error;
    struct thread_cpu *slot = pthread_getspecific(cpu_key);
    if (!slot) {
        slot = claim_slot();
        if (!slot)
            return -ENOMEM;
        if (pthread_setspecific(cpu_key, slot) != 0) {
            release_cpu(slot);
            return -ENOMEM;
        }
    }
    slot->owner = NULL;
    slot->cpu = cpu;
    slot->space = space;
    slot->owner = cpu ? owner : NULL;
    return 0;
}

void jitsym__cpus_forget_owner(const struct block_owner *owner)
{
    for (struct thread_cpu *slot = jitsym__cpus; slot; slot = slot->next) {
        const struct block_owner *expected = owner;
        atomic_compare_exchange_strong(&slot->owner, &expected, NULL);
    }
}
