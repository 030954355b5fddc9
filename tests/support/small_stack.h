/* Running on no more stack than libjitsym(7) says that a call needs. */
#ifndef TESTS_SUPPORT_SMALL_STACK_H
#define TESTS_SUPPORT_SMALL_STACK_H

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>

#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
#define STATED_STACK_SIZE (1 << 20) /* sanitizers make frames larger */
#else
#define STATED_STACK_SIZE (40 << 10)
#endif

/* The guard is large, so that no frame can reach past it into other memory. */
static inline bool run_on_small_stack(void *(*work)(void *), void *data)
{
    pthread_attr_t attributes;
    pthread_t thread;
    /* Some hosts allow no thread so small a stack. */
    size_t size = STATED_STACK_SIZE > PTHREAD_STACK_MIN ? STATED_STACK_SIZE : PTHREAD_STACK_MIN;
    return pthread_attr_init(&attributes) == 0 &&
           pthread_attr_setstacksize(&attributes, size) == 0 &&
           pthread_attr_setguardsize(&attributes, 1 << 20) == 0 &&
           pthread_create(&thread, &attributes, work, data) == 0 && pthread_join(thread, NULL) == 0;
}

#endif
