#include "gdb/link/thread_cpus.h"

#include "output/server_notices.h"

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
    for (size_t i = 0; i < WAITING_PLACES; i++)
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
        for (struct waiting_cpu *each = slot->waiting; each < slot->waiting + WAITING_PLACES;
             each++) {
            const struct block_owner *expected = owner;
            if (each->owner == owner && (!cpu || each->cpu == cpu))
                atomic_compare_exchange_strong(&each->owner, &expected, NULL);
        }
    }
}

/*
 * Lets the thread's present CPU, if any, wait. Returns the place in which its next one is waiting,
 * or NULL.
 */
static struct waiting_cpu *let_wait(struct thread_cpu *slot, const struct block_owner *next_owner,
                                    const void *next_cpu)
{
    struct waiting_cpu *of_next = NULL;
    struct waiting_cpu *vacant = NULL;
    size_t taken = 0;
    for (size_t i = 0; i < WAITING_PLACES && !(of_next && vacant); i++) {
        struct waiting_cpu *each = &slot->waiting[i];
        const struct block_owner *owner = each->owner;
        if (owner == next_owner && each->cpu == next_cpu)
            of_next = each;
        else if (owner)
            taken++;
        else if (!vacant)
            vacant = each;
    }
    if (vacant && taken < MOST_WAITING_CPUS) {
        vacant->cpu = slot->cpu;
        vacant->space = slot->space;
        vacant->owner = slot->owner;
    }
    return of_next;
}

/* A debugger may look at any instruction, and takes a CPU that it does not find for gone. */
static void switch_cpus(struct thread_cpu *slot, const struct block_owner *owner, const void *cpu,
                        uint32_t space)
{
    bool was_idle = !slot->owner;
    struct waiting_cpu *earlier_place = let_wait(slot, owner, cpu);
    slot->owner = NULL;
    slot->cpu = cpu;
    slot->space = space;
    slot->owner = owner;
    if (earlier_place)
        earlier_place->owner = NULL;
    if ((was_idle || !earlier_place) && jitsym__server_wishes.wants_new_cpus)
        jitsym__server_notices_give((struct notice){.kind = NOTICE_CPU});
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
    if (!cpu) {
        if (last_owner)
            end_waiting(last_owner, slot->cpu);
        slot->owner = NULL;
    } else if (last_owner == owner && slot->cpu == cpu) {
        slot->space = space;
    } else {
        switch_cpus(slot, owner, cpu, space);
    }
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
