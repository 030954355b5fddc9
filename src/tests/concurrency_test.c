/* Threads, fork, raw clone and exec. */
#include "expect.h"
#include "self_guest.h"
#include "writers.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum {
    THREADS = 16,
    BLOCKS_A_THREAD = 1500,
    REGION_SIZE = ARENA_SIZE / THREADS
};

static atomic_bool stop;

static void *work(void *number)
{
    size_t region = (uintptr_t)number * REGION_SIZE;
    for (size_t i = 0; i < BLOCKS_A_THREAD && !stop; i++) {
        add_pc(region + i * 16, i % 2 ? ALPHA : BETA);
        if (i % 5 == 4)
            assert_int_equal(jitsym_remove(js, arena + region + (i - 2) * 16, 1), 0);
        if (i % 700 == 699)
            assert_int_equal(jitsym_flush(js), 0);
        if (i == 100 && (uintptr_t)number % 8 == 0)
            assert_int_equal(jitsym_load_elf(js, SELF, self_bias()), 0);
    }
    return NULL;
}

static void start_threads(pthread_t *threads, size_t count)
{
    open_with(USUAL_OUTPUTS);
    assert_int_equal(jitsym_load_elf(js, SELF, self_bias()), 0);
    for (uintptr_t i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, (void *)i), 0);
}

static void sixteen_threads_leave_whole_records_in_order(void)
{
    pthread_t threads[THREADS];
    start_threads(threads, THREADS);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    struct dump dump = read_dump(dump_path(getpid()));
    assert_int_equal(dump.count, THREADS * BLOCKS_A_THREAD);
    uint32_t tids[THREADS] = {0};
    for (const struct load *load = dump.loads; load < dump.loads + dump.count; load++) {
        size_t offset = load->address - (uintptr_t)arena;
        assert_string_equal(load->name, offset / 16 % 2 ? "guest_alpha" : "guest_beta");
        uint32_t *tid = &tids[offset / REGION_SIZE];
        assert_int_equal(load->tid, *tid ? *tid : load->tid);
        *tid = load->tid;
    }
    assert_int_not_equal(tids[0], tids[1]);
    free_dump(&dump);
    assert_true(gdb_entry_count() > 2);
}

static void expect_loads(pid_t pid, const char *names)
{
    char found[256] = "";
    struct dump dump = read_dump(dump_path(pid));
    char *map = read_file(map_path(pid), NULL);
    for (size_t i = 0; i < dump.count; i++) {
        assert_int_equal(dump.loads[i].pid, pid);
        assert_non_null(strstr(map, dump.loads[i].name));
        snprintf(found + strlen(found), sizeof found - strlen(found), "%s ", dump.loads[i].name);
    }
    assert_string_equal(found, names);
    assert_int_equal(count_of(map, "\n"), dump.count);
    free(map);
    free_dump(&dump);
    remove(map_path(pid));
}

static void wait_for(pid_t child)
{
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void expect_own_files_after(pid_t (*split)(void))
{
    open_with(FILE_OUTPUTS);
    add(named_block("gone", 0, 8));
    assert_int_equal(jitsym_flush(js), 0);
    add(named_block("inherited", 8, 8));
    pid_t child = split();
    if (child == 0) {
        add(named_block("child", 16, 8));
        _exit(0);
    }
    wait_for(child);
    add(named_block("parent", 16, 8));
    expect_loads(child, "inherited child ");
    expect_loads(getpid(), "gone inherited parent ");
}

static pid_t raw_clone(void)
{
    return (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
}

static pid_t with_hooks(pid_t (*split)(void))
{
    jitsym_before_fork();
    pid_t child = split();
    if (child)
        jitsym_after_fork_parent();
    else
        jitsym_after_fork_child();
    return child;
}

static pid_t hooked_clone(void)
{
    return with_hooks(raw_clone);
}

static pid_t hooked_fork(void)
{
    return with_hooks(fork);
}

static void fork_gives_the_child_its_own_files(void)
{
    expect_own_files_after(fork);
}

static void so_does_fork_with_the_hooks(void)
{
    expect_own_files_after(hooked_fork);
}

static void so_does_a_raw_clone_with_the_hooks(void)
{
    expect_own_files_after(hooked_clone);
}

static void so_does_a_raw_clone_without_them(void)
{
    expect_own_files_after(raw_clone);
}

static void a_child_that_exits_has_files_and_one_that_execs_has_none(void)
{
    open_with(FILE_OUTPUTS);
    add(named_block("inherited", 0, 8));
    pid_t exits = fork();
    if (exits == 0)
        exit(0);
    pid_t execs = fork();
    if (execs == 0)
        _exit(execlp("sh", "sh", "-c", "! ls -l /proc/$$/fd | grep -e dump -e map", NULL));
    wait_for(exits);
    wait_for(execs);
    expect_loads(exits, "inherited ");
    assert_int_equal(access(dump_path(execs), F_OK), -1);
}

/* Not under AddressSanitizer, whose own allocator can stay locked in the child. */
#ifndef __SANITIZE_ADDRESS__
static void forking_beside_a_busy_thread_never_deadlocks(void)
{
    pthread_t threads[4];
    start_threads(threads, COUNT_OF(threads));
    for (int round = 0; round < 10; round++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(60);
            add_pc(ARENA_SIZE - 1, ALPHA);
            expect_at(ARENA_SIZE - 1, "guest_alpha", "self_guest.c", ALPHA_LINE);
            _exit(remove(map_path(getpid())));
        }
        wait_for(child);
    }
    stop = true;
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}
#endif

static void sync_completes_the_file_and_more_may_follow(void)
{
    open_with(JITSYM_JITDUMP);
    for (size_t i = 1; i <= 3; i++) {
        add(named_block("block", i * 8, 8));
        assert_int_equal(jitsym_sync(js), 0);
        struct dump dump = read_dump(dump_path(getpid()));
        assert_int_equal(dump.count, i);
        assert_int_equal(dump.unused, 0);
        free_dump(&dump);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_BOTH_WRITERS(sixteen_threads_leave_whole_records_in_order),
        WITH_BOTH_WRITERS(fork_gives_the_child_its_own_files),
        WITH_BOTH_WRITERS(so_does_fork_with_the_hooks),
        WITH_BOTH_WRITERS(so_does_a_raw_clone_with_the_hooks),
        WITH_BOTH_WRITERS(so_does_a_raw_clone_without_them),
        WITH_BOTH_WRITERS(a_child_that_exits_has_files_and_one_that_execs_has_none),
#ifndef __SANITIZE_ADDRESS__
        WITH_BOTH_WRITERS(forking_beside_a_busy_thread_never_deadlocks),
#endif
        WITH_BOTH_WRITERS(sync_completes_the_file_and_more_may_follow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
