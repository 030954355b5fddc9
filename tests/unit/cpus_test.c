/* What jitsym_set_cpu() leaves for a debugger: never a CPU of a thread or context that has gone. */
#include "expect.h"
#include "gdb/link/thread_cpus.h"

#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>

static int first_cpu, second_cpu;
static pthread_barrier_t barrier;

static size_t slots_with(const void *cpu)
{
    size_t count = 0;
    for (const struct thread_cpu *slot = jitsym__thread_cpus; slot; slot = slot->next)
        count += slot->owner && slot->cpu == cpu;
    return count;
}

/* A NULL cpu counts all. */
static size_t waits_of(const void *cpu)
{
    size_t count = 0;
    for (const struct thread_cpu *slot = jitsym__thread_cpus; slot; slot = slot->next) {
        for (size_t i = 0; i < WAITING_PLACES; i++)
            count += slot->waiting[i].owner && (!cpu || slot->waiting[i].cpu == cpu);
    }
    return count;
}

/* The first CPU has a turn too, and then waits. */
static void *run_second_cpu(void *unused)
{
    jitsym_set_cpu(js, &first_cpu, 0);
    jitsym_set_cpu(js, &second_cpu, 0);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

static pthread_t start_thread(void)
{
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    assert_int_equal(pthread_create(&thread, NULL, run_second_cpu, NULL), 0);
    pthread_barrier_wait(&barrier);
    return thread;
}

static void end_thread(pthread_t thread)
{
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    pthread_barrier_destroy(&barrier);
}

static void the_last_call_counts_until_the_context_closes(void)
{
    open_with(JITSYM_GDB);
    assert_int_equal(jitsym_set_cpu(js, &first_cpu, 0), 0);
    assert_int_equal(jitsym_set_cpu(js, &second_cpu, 0), 0);
    assert_int_equal(slots_with(&first_cpu), 0);
    assert_int_equal(slots_with(&second_cpu), 1);
    jitsym_close(js);
    js = NULL;
    assert_int_equal(slots_with(&second_cpu), 0);
    assert_int_equal(waits_of(NULL), 0);
}

static void cpus_that_take_turns_each_wait_once_in_their_own_space(void)
{
    open_with(0);
    for (int turn = 0; turn < 100; turn++) {
        jitsym_set_cpu(js, &first_cpu, 1);
        jitsym_set_cpu(js, &second_cpu, 7);
        jitsym_set_cpu(js, &second_cpu, 2);
    }
    assert_int_equal(waits_of(NULL), 1);
    assert_ptr_equal(jitsym__thread_cpus->waiting[0].cpu, &first_cpu);
    assert_int_equal(jitsym__thread_cpus->waiting[0].space, 1);
    assert_int_equal(jitsym__thread_cpus->space, 2);
}

static volatile sig_atomic_t looks, looks_that_missed_one;

static void look_for_both_cpus(int number)
{
    (void)number;
    looks++;
    looks_that_missed_one += !(slots_with(&first_cpu) + waits_of(&first_cpu)) ||
                             !(slots_with(&second_cpu) + waits_of(&second_cpu));
}

/* A debugger stops a thread at any instruction, as the timer does here. */
static void no_cpu_is_ever_out_of_sight(void)
{
    const struct timeval period = {.tv_usec = 1000};
    open_with(0);
    jitsym_set_cpu(js, &first_cpu, 0);
    jitsym_set_cpu(js, &second_cpu, 0);
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = look_for_both_cpus}, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){period, period}, NULL);
    for (unsigned turn = 0; looks < 200; turn++)
        jitsym_set_cpu(js, turn / 2 % 2 ? &first_cpu : &second_cpu, 0);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    assert_int_equal(looks_that_missed_one, 0);
}

static void past_the_limit_a_cpu_is_known_only_while_it_runs(void)
{
    static char cpus[MOST_WAITING_CPUS + 2];
    open_with(0);
    for (size_t i = 0; i < sizeof cpus; i++)
        assert_int_equal(jitsym_set_cpu(js, &cpus[i], 0), 0);
    assert_int_equal(waits_of(NULL), MOST_WAITING_CPUS);
    assert_int_equal(waits_of(&cpus[MOST_WAITING_CPUS]), 0);
    assert_int_equal(slots_with(&cpus[MOST_WAITING_CPUS + 1]), 1);
}

static void null_forgets_the_present_cpu_wherever_it_waits(void)
{
    static int third_cpu;
    open_with(0);
    pthread_t thread = start_thread();
    jitsym_set_cpu(js, &third_cpu, 0);
    jitsym_set_cpu(js, &first_cpu, 0);
    assert_int_equal(waits_of(&first_cpu), 1);
    jitsym_set_cpu(js, NULL, 0);
    assert_int_equal(waits_of(&first_cpu) + slots_with(&first_cpu), 0);
    assert_int_equal(waits_of(&third_cpu), 1);
    assert_int_equal(slots_with(&second_cpu), 1);
    end_thread(thread);
}

static void a_cpu_that_runs_after_null_no_longer_waits(void)
{
    open_with(0);
    jitsym_set_cpu(js, &first_cpu, 0);
    jitsym_set_cpu(js, &second_cpu, 0);
    jitsym_set_cpu(js, NULL, 0);
    jitsym_set_cpu(js, &first_cpu, 0);
    assert_int_equal(waits_of(NULL), 0);
    assert_int_equal(slots_with(&first_cpu), 1);
}

static void threads_that_end_leave_no_cpu_and_no_memory(void)
{
    open_with(JITSYM_GDB);
    for (int i = 0; i < 3; i++) {
        pthread_t thread = start_thread();
        assert_int_equal(slots_with(&second_cpu), 1);
        end_thread(thread);
        assert_int_equal(slots_with(&second_cpu) + waits_of(NULL), 0);
    }
    assert_null(jitsym__thread_cpus->next);
}

static void a_child_keeps_only_its_own_threads_cpu(void)
{
    open_with(JITSYM_GDB);
    jitsym_set_cpu(js, &first_cpu, 0);
    pthread_t thread = start_thread();
    pid_t child = fork();
    if (child == 0)
        _exit(slots_with(&first_cpu) != 1 || slots_with(&second_cpu) != 0 || waits_of(NULL) != 0);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    end_thread(thread);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(the_last_call_counts_until_the_context_closes),
        ISOLATED(cpus_that_take_turns_each_wait_once_in_their_own_space),
        ISOLATED(no_cpu_is_ever_out_of_sight),
        ISOLATED(past_the_limit_a_cpu_is_known_only_while_it_runs),
        ISOLATED(null_forgets_the_present_cpu_wherever_it_waits),
        ISOLATED(a_cpu_that_runs_after_null_no_longer_waits),
        ISOLATED(threads_that_end_leave_no_cpu_and_no_memory),
        ISOLATED(a_child_keeps_only_its_own_threads_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
