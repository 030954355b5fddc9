#include "gdb/link/thread_cpus.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

struct thread_cpu *_Atomic jitsym__thread_cpus;

static pthread_key_t cpu_key;
static int cpu_key_error;

static void release_cpu(void *data)
{
    struct thread_cpu *slot = data;
    slot->owner = NULL;
    for (size_t i = 0; i < MOST_WAITING_CPUS; i++)
        slot->waiting[i].owner = NULL;
    slot->thread = 0;
}

/* The child's new threads may get the ids of those that the fork left behind. */
static void release_other_threads(void)
{
    for (struct thread_cpu *slot = jitsym__thread_cpus; slot; slot = slot->next) {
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
    for (slot = jitsym__thread_cpus; slot; slot = slot->next) {
        if (atomic_compare_exchange_strong(&slot->thread, &(uintptr_t){0},
                                           (uintptr_t)pthread_self()))
            return slot;
    }
    slot = calloc(1, sizeof *slot);
    if (!slot)
        return NULL;
    slot->thread = (uintptr_t)pthread_self();
    while (!atomic_compare_exchange_weak(&jitsym__thread_cpus, &slot->next, slot))
        continue;
    return slot;
}

/* A NULL cpu stands for all of the owner's. One may wait on several threads, if it moves about. */
static void end_waiting(const struct block_owner *owner, const void *cpu)
{
    for (struct thread_cpu *slot = jitsym__thread_cpus; slot; slot = slot->next) {
        for (struct waiting_cpu *each = slot->waiting; each < slot->waiting + MOST_WAITING_CPUS;
             each++) {
            const struct block_owner *expected = owner;
            if (each->owner == owner && (!cpu || each->cpu == cpu))
                atomic_compare_exchange_strong(&each->owner, &expected, NULL);
        }
    }
}

/* The thread's present CPU, if any, takes the place of its next one, or else a free one. */
static void let_wait(struct thread_cpu *slot, const struct block_owner *next_owner,
                     const void *next_cpu)
{
    struct waiting_cpu *place = NULL;
    for (struct waiting_cpu *each = slot->waiting; each < slot->waiting + MOST_WAITING_CPUS;
         each++) {
        if (each->owner == next_owner && each->cpu == next_cpu) {
            place = each;
            break;
        }
        if (!place && !each->owner)
            place = each;
    }
    if (place) {
        place->cpu = slot->cpu;
        place->space = slot->space;
        place->owner = slot->owner;
    }
}

int jitsym__thread_cpus_set(const struct block_owner *owner, const void *cpu, uint32_t space)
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
    const struct block_owner *last_owner = slot->owner;
    if (last_owner && !cpu)
        end_waiting(last_owner, slot->cpu);
    else if (cpu && (last_owner != owner || slot->cpu != cpu))
        let_wait(slot, owner, cpu);
    slot->owner = NULL;
    slot->cpu = cpu;
    slot->space = space;
    slot->owner = cpu ? owner : NULL;
    return 0;
}

const void *jitsym__thread_cpus_present(const struct block_owner *owner, uint32_t space)
{
    /* The key exists once any thread has a slot. */
    const struct thread_cpu *slot = jitsym__thread_cpus ? pthread_getspecific(cpu_key) : NULL;
    return slot && slot->owner == owner && slot->space == space ? slot->cpu : NULL;
}

void jitsym__thread_cpus_forget_owner(const struct block_owner *owner)
{
    end_waiting(owner, NULL);
    for (struct thread_cpu *slot = jitsym__thread_cpus; slot; slot = slot->next) {
        const struct block_owner *expected = owner;
        atomic_compare_exchange_strong(&slot->owner, &expected, NULL);
    }
}
