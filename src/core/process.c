#include "core/process.h"

#include "core/outputs.h"

#include <errno.h>
#include <pthread.h>

static pthread_rwlock_t guest_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t process_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_handlers_once = PTHREAD_ONCE_INIT;
static int fork_handlers_error;

static struct jitsym *contexts;
static _Atomic bool has_parents_files;

struct call jitsym__enter(void)
{
    struct call call = {.saved_errno = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &call.cancel_state);
    return call;
}

int jitsym__leave(struct call call, int result)
{
    pthread_setcancelstate(call.cancel_state, NULL);
    errno = call.saved_errno;
    return result;
}

void jitsym__read_guests(void)
{
    pthread_rwlock_rdlock(&guest_lock);
}

void jitsym__write_guests(void)
{
    pthread_rwlock_wrlock(&guest_lock);
}

void jitsym__release_guests(void)
{
    pthread_rwlock_unlock(&guest_lock);
}

/* Not done in the fork handler: most children only exec, and should leave no files. */
static void make_own_files(void)
{
    has_parents_files = false;
    jitsym__outputs_forget_parent();
    for (struct jitsym *js = contexts; js; js = js->next)
        jitsym__outputs_restart(js);
}

void jitsym__lock(void)
{
    pthread_mutex_lock(&process_lock);
    if (has_parents_files)
        make_own_files();
}

void jitsym__unlock(void)
{
    pthread_mutex_unlock(&process_lock);
}

void jitsym__list_context(struct jitsym *js)
{
    js->next = contexts;
    contexts = js;
}

void jitsym__unlist_context(struct jitsym *js)
{
    struct jitsym **link = &contexts;
    while (*link != js)
        link = &(*link)->next;
    *link = js->next;
}

static void before_fork(void)
{
    pthread_rwlock_wrlock(&guest_lock);
    pthread_mutex_lock(&process_lock);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&process_lock);
    pthread_rwlock_unlock(&guest_lock);
}

static void after_fork_in_child(void)
{
    has_parents_files = true;
    pthread_mutex_unlock(&process_lock);
    /* The lock remembers its writer's thread id, and the child's thread has another. */
    pthread_rwlock_init(&guest_lock, NULL);
}

static void install_fork_handlers(void)
{
    fork_handlers_error = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

int jitsym__watch_forks(void)
{
    pthread_once(&fork_handlers_once, install_fork_handlers);
    return -fork_handlers_error;
}

/* Does not wait for the lock: exit() may come from a signal handler that interrupted a call. */
__attribute__((destructor)) static void complete_files_at_exit(void)
{
    if (pthread_mutex_trylock(&process_lock) != 0)
        return;
    if (has_parents_files)
        make_own_files();
    for (struct jitsym *js = contexts; js; js = js->next)
        jitsym__outputs_sync(js);
    pthread_mutex_unlock(&process_lock);
}
