/* Calls from many threads. */
#include "children.h"
#include "expect.h"
#include "self_guest.h"
#include "writers.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    THREADS = 16,
    BLOCKS_A_THREAD = 1500,
    REGION_SIZE = ARENA_SIZE / THREADS
};

static void *work(void *number)
{
    size_t region = (uintptr_t)number * REGION_SIZE;
    for (size_t i = 0; i < BLOCKS_A_THREAD; i++) {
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

static void start_threads(pthread_t *threads, size_t count, void *(*body)(void *))
{
    open_with(USUAL_OUTPUTS);
    assert_int_equal(jitsym_load_elf(js, SELF, self_bias()), 0);
    for (uintptr_t i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, body, (void *)i), 0);
}

static void sixteen_threads_leave_whole_records_in_order(void)
{
    pthread_t threads[THREADS];
    start_threads(threads, THREADS, work);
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

/* Not under AddressSanitizer, whose own allocator can stay locked in the child. */
#ifndef __SANITIZE_ADDRESS__
static atomic_bool stop;
static atomic_size_t blocks_added;

static void *translate_until_stopped(void *number)
{
    for (size_t i = 0; !stop; i++, blocks_added++)
        add_pc((uintptr_t)number * REGION_SIZE + i % 100 * 16, ALPHA);
    return NULL;
}

static void a_fork_beside_busy_threads_gives_a_child_that_works(void)
{
    pthread_t threads[4];
    start_threads(threads, COUNT_OF(threads), translate_until_stopped);
    for (int round = 0; round < 20; round++) {
        for (size_t before = blocks_added; blocks_added < before + 100;)
            sched_yield();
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
#ifndef __SANITIZE_ADDRESS__
        WITH_BOTH_WRITERS(a_fork_beside_busy_threads_gives_a_child_that_works),
#endif
        WITH_BOTH_WRITERS(sync_completes_the_file_and_more_may_follow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
