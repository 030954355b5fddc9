/* Forks and loads that meet a call which is under way. A hang ends at the test's time limit. */
#include "children.h"
#include "expect.h"
#include "self_guest.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
    HELD_PC = 0x100, /* its look-up runs `in_call` */
    OTHER_PC = 0x200
};

static void (*in_call)(void);

static void resolve(void *data, uint32_t space, uint64_t pc, struct jitsym_place *place)
{
    (void)data;
    (void)space;
    (void)place;
    if (pc == HELD_PC)
        in_call();
}

static void observe(void *data, const struct jitsym_code *code)
{
    (void)data;
    if (strcmp(code->name, "held") == 0)
        in_call();
}

static void open_with_callbacks(void (*callback)(void))
{
    in_call = callback;
    struct jitsym_options options = options_for(JITSYM_GDB | JITSYM_JITDUMP);
    options.resolve = resolve;
    options.observer = &(struct jitsym_observer){sizeof(struct jitsym_observer), .added = observe};
    assert_int_equal(jitsym_open(&options, &js), 0);
}

static void add_during_look_up(void)
{
    add_pc(0, HELD_PC);
}

static void add_during_change(void)
{
    add(named_block("held", 0, 1));
}

static void fork_a_child_that_exits(void)
{
    pid_t child = fork();
    if (child == 0)
        exit(0);
    wait_for(child);
}

static void callbacks_may_fork(void)
{
    open_with_callbacks(fork_a_child_that_exits);
    add_during_look_up();
    add_during_change();
    assert_int_equal(own_load_count(), 2);
}

static void report_crash(int number)
{
    (void)number;
    pid_t child = fork();
    if (child)
        wait_for(child);
    _exit(0);
}

static void a_crash_handler_may_fork(void)
{
    open_with(JITSYM_JITDUMP);
    struct jitsym_block block = named_block("unreadable", 0, 64);
    block.code = mmap(NULL, 64, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = report_crash}, NULL);
    add(block);
    fail_msg("the call did not fault");
}

struct worker {
    void (*work)(void);
    pthread_t thread;
    _Atomic pid_t id;
    atomic_bool is_done;
};

static void *run_worker(void *data)
{
    struct worker *worker = data;
    worker->id = gettid();
    worker->work();
    worker->is_done = true;
    return NULL;
}

static bool is_asleep(pid_t thread)
{
    char path[64];
    char state = 0;
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread);
    FILE *file = fopen(path, "r");
    bool sleeps = file && fscanf(file, "%*d %*s %c", &state) == 1 && state == 'S';
    if (file)
        fclose(file);
    return sleeps;
}

/* Returns once the work has ended, or has come to wait for something. */
static void start(struct worker *worker, void (*work)(void))
{
    *worker = (struct worker){.work = work};
    assert_int_equal(pthread_create(&worker->thread, NULL, run_worker, worker), 0);
    for (int sleeps = 0; sleeps < 5 && !worker->is_done; usleep(1000))
        sleeps = worker->id && is_asleep(worker->id) ? sleeps + 1 : 0;
}

static sem_t release;

static void wait_for_release(void)
{
    sem_wait(&release);
}

static void finish(struct worker *workers, size_t count)
{
    sem_post(&release);
    for (size_t i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
}

static void expect_a_child_without_outputs(pid_t (*split)(void))
{
    struct worker stuck;
    sem_init(&release, 0, 0);
    open_with_callbacks(wait_for_release);
    start(&stuck, add_during_change);
    pid_t child = split();
    if (child == 0) {
        pid_t grandchild = fork();
        add_pc(1, OTHER_PC);
        assert_int_equal(jitsym_set_outputs(js, JITSYM_JITDUMP), 0);
        assert_int_equal(jitsym_outputs(js), 0);
        assert_logged("forked while a call of the library was under way");
        jitsym_close(js);
        if (grandchild)
            wait_for(grandchild);
        _exit(0);
    }
    wait_for(child);
    finish(&stuck, 1);
    assert_int_equal(own_load_count(), 1);
}

static void a_fork_gives_up_on_a_call_that_is_stuck(void)
{
    expect_a_child_without_outputs(fork);
}

/* ThreadSanitizer misses a raw clone, and so believes that the child still has both threads. */
#ifndef __SANITIZE_THREAD__
static void a_raw_clone_in_the_middle_of_a_call_can_fork_again(void)
{
    expect_a_child_without_outputs(raw_clone);
}
#endif

static void add_other_block(void)
{
    add_pc(1, OTHER_PC);
}

static void load_symbol(void)
{
    const struct jitsym_symbol symbol = {OTHER_PC, 4, "loaded", 0};
    assert_int_equal(jitsym_add_symbols(js, 0, &symbol, 1), 0);
}

/* While one look-up keeps `urgent` waiting, another thread adds a block. */
static void race_with_a_later_block(void (*urgent)(void))
{
    struct worker workers[3];
    sem_init(&release, 0, 0);
    open_with_callbacks(wait_for_release);
    start(&workers[0], add_during_look_up);
    start(&workers[1], urgent);
    start(&workers[2], add_other_block);
    assert_false(workers[2].is_done);
    finish(workers, COUNT_OF(workers));
    assert_int_equal(own_load_count(), 2);
}

static void a_later_block_waits_for_a_load(void)
{
    race_with_a_later_block(load_symbol);
    expect_at(1, "loaded", NULL, 0);
}

static void call_the_hooks(void)
{
    jitsym_before_fork();
    jitsym_after_fork_parent();
}

static void a_later_block_waits_for_a_fork(void)
{
    race_with_a_later_block(call_the_hooks);
}

static pthread_mutex_t programs_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t forked;

static void take_programs_lock(void)
{
    sem_post(&release);
    pthread_mutex_lock(&programs_lock);
}

static void drop_programs_lock(void)
{
    pthread_mutex_unlock(&programs_lock);
}

static void add_under_programs_lock(void)
{
    pthread_mutex_lock(&programs_lock);
    wait_for_release();
    for (size_t i = 0; i < 1000; i++)
        add(named_block("block", i, 1));
    drop_programs_lock();
    sem_wait(&forked); /* in the child, ThreadSanitizer takes a finished thread for a leak */
}

static void the_programs_fork_handler_may_wait_for_a_thread_that_calls_the_library(void)
{
    struct worker translator;
    sem_init(&release, 0, 0);
    sem_init(&forked, 0, 0);
    assert_int_equal(pthread_atfork(take_programs_lock, drop_programs_lock, drop_programs_lock), 0);
    open_with(JITSYM_JITDUMP);
    start(&translator, add_under_programs_lock);
    pid_t child = fork();
    if (child == 0)
        _exit(jitsym_sync(js) != 0 || own_load_count() != 1000);
    sem_post(&forked);
    wait_for(child);
    finish(&translator, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(callbacks_may_fork),
        ISOLATED(a_crash_handler_may_fork),
        ISOLATED(a_fork_gives_up_on_a_call_that_is_stuck),
#ifndef __SANITIZE_THREAD__
        ISOLATED(a_raw_clone_in_the_middle_of_a_call_can_fork_again),
#endif
        ISOLATED(a_later_block_waits_for_a_load),
        ISOLATED(a_later_block_waits_for_a_fork),
        ISOLATED(the_programs_fork_handler_may_wait_for_a_thread_that_calls_the_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
