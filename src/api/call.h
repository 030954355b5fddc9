/*
 * Each public call runs between enter_call() and leave_call(), so that it preserves errno and its
 * thread cannot be cancelled in the middle.
 */
#ifndef JITSYM_API_CALL_H
#define JITSYM_API_CALL_H

#include <errno.h>
#include <pthread.h>

struct call {
    int saved_errno, cancel_state;
};

static inline struct call enter_call(void)
{
    struct call call = {.saved_errno = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &call.cancel_state);
    return call;
}

static inline int leave_call(struct call call, int result)
{
    pthread_setcancelstate(call.cancel_state, NULL);
    errno = call.saved_errno;
    return result;
}

#endif
