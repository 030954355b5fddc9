#include "core/process.h"

#include "core/call.h"
#include "core/outputs.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <time.h>

enum {
    LOCK_ATTEMPTS = 1000
};

static pthread_rwlock_t guest_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t process_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_handlers_once = PTHREAD_ONCE_INIT;
static int fork_handlers_error;

static struct jitsym *contexts;

/* Cleared in a child: by our handler, or after a raw clone by the kernel, which wipes its page. */
static bool *owns_files;

/* The explicit hooks may be called around fork(), which calls ours too. */
static _Thread_local unsigned fork_depth;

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
    *owns_files = true;
    jitsym__outputs_forget_parent();
    for (struct jitsym *js = contexts; js; js = js->next)
        jitsym__outputs_restart(js);
}

/* A call holds the lock for less time than it takes to sleep and be woken, so try for a while. */
static void take_process_lock(void)
{
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        if (pthread_mutex_trylock(&process_lock) == 0)
            return;
    }
    pthread_mutex_lock(&process_lock);
}

void jitsym__lock(void)
{
    take_process_lock();
    if (owns_files && !*owns_files)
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

PUBLIC void jitsym_before_fork(void)
{
    if (fork_depth++ == 0) {
        pthread_rwlock_wrlock(&guest_lock);
        pthread_mutex_lock(&process_lock);
    }
}

PUBLIC void jitsym_after_fork_parent(void)
{
    if (fork_depth && --fork_depth == 0) {
        pthread_mutex_unlock(&process_lock);
        pthread_rwlock_unlock(&guest_lock);
    }
}

static void after_fork_in_child(void)
{
    if (!fork_depth || --fork_depth)
        return;
    if (owns_files)
        *owns_files = false;
    pthread_mutex_unlock(&process_lock);
    /* The lock remembers its writer's thread id, and the child's thread has another. */
    pthread_rwlock_init(&guest_lock, NULL);
}

PUBLIC void jitsym_after_fork_child(void)
{
    after_fork_in_child();
    if (fork_depth)
        return;
    struct call call = enter_call();
    jitsym__lock();
    jitsym__unlock();
    leave_call(call, 0);
}

static void install_fork_handlers(void)
{
    bool *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) {
        fork_handlers_error = ENOMEM;
        return;
    }
    madvise(page, 1, MADV_WIPEONFORK);
    *page = true;
    pthread_mutex_lock(&process_lock);
    owns_files = page;
    pthread_mutex_unlock(&process_lock);
    fork_handlers_error =
        pthread_atfork(jitsym_before_fork, jitsym_after_fork_parent, after_fork_in_child);
}

int jitsym__watch_forks(void)
{
    pthread_once(&fork_handlers_once, install_fork_handlers);
    return -fork_handlers_error;
}

/* With a deadline: exit() may come from a signal handler that interrupted a call. */
__attribute__((destructor)) static void complete_files_at_exit(void)
{
    const struct timespec deadline = {.tv_sec = time(NULL) + 2};
    if (pthread_mutex_timedlock(&process_lock, &deadline) != 0)
        return;
    if (owns_files && !*owns_files)
        make_own_files();
    for (struct jitsym *js = contexts; js; js = js->next)
        jitsym__outputs_sync(js);
    pthread_mutex_unlock(&process_lock);
}
