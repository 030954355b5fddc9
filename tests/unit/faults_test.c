/* Things that happen to the library's files. */
#include "expect.h"
#include "writers.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

static void add_numbered(size_t number)
{
    char name[32];
    snprintf(name, sizeof name, "block_%06zu", number);
    add(named_block(name, number * 64 % (ARENA_SIZE - 64), 64));
}

static size_t map_line_count(pid_t pid)
{
    char *map = read_file(map_path(pid), NULL);
    size_t count = 0;
    for (const char *at = map; *at; at++)
        count += *at == '\n';
    free(map);
    return count;
}

static void a_kill_loses_no_block_whose_call_returned(void)
{
    volatile size_t *returned =
        mmap(NULL, sizeof *returned, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (size_t round = 0; round < 12; round++) {
        *returned = 0;
        pid_t child = fork();
        if (child == 0) {
            open_with(FILE_OUTPUTS);
            for (;; ++*returned)
                add_numbered(*returned);
        }
        while (*returned <= round * 700)
            usleep(100);
        kill(child, round % 2 ? SIGKILL : SIGTERM);
        waitpid(child, NULL, 0);

        struct dump dump = read_dump(dump_path(child));
        assert_in_range(dump.count, *returned, *returned + 1);
        assert_in_range(map_line_count(child), *returned, *returned + 1);
        free_dump(&dump);
        remove(map_path(child));
    }
}

static void the_guest_takes_over_every_descriptor(void)
{
    open_with(FILE_OUTPUTS);
    add_numbered(0);
    int guests = open("guests", O_RDWR | O_CREAT, 0600);
    assert_int_equal(fcntl(1000, F_GETFD), FD_CLOEXEC);
    assert_int_equal(fcntl(1001, F_GETFD), FD_CLOEXEC);
    for (int fd = guests + 1; fd < 1010; fd++)
        dup2(guests, fd);
    assert_int_equal(chdir("/"), 0);
    for (size_t i = 1; i < 30000; i++)
        add_numbered(i);
    assert_int_equal(jitsym_outputs(js), FILE_OUTPUTS);
    jitsym_close(js);
    js = NULL;

    struct stat status;
    assert_int_equal(fstat(1000, &status), 0);
    assert_int_equal(status.st_size, 0);
    assert_int_equal(map_line_count(getpid()), 30000);
    assert_int_equal(chdir(scratch_folder), 0);
    assert_int_equal(own_load_count(), 30000);
}

static void one_of_our_descriptors_lands_on_the_other(void)
{
    open_with(FILE_OUTPUTS);
    assert_int_equal(dup2(1001, 1000), 1000);
    for (size_t i = 0; i < 100; i++)
        add_numbered(i);
    assert_int_equal(map_line_count(getpid()), 100);
    assert_int_equal(own_load_count(), 100);
}

static void expect_a_full_dump(size_t limit)
{
    size_t added = 0;
    while (jitsym_outputs(js) & JITSYM_JITDUMP)
        add_numbered(added++);
    add_numbered(added++);
    assert_int_equal(count_of(logged, "the jitdump is off"), 1);
    assert_logged("File too large");
    assert_int_equal(jitsym_outputs(js), JITSYM_GDB | JITSYM_PERFMAP);
    assert_int_equal(map_line_count(getpid()), added);

    struct dump dump = read_dump(dump_path(getpid()));
    assert_int_equal(dump.count, added - 2);
    assert_int_equal(dump.unused, 0);
    assert_in_range(dump.size, limit - dump.size / dump.count, limit);
    free_dump(&dump);
}

static void a_file_size_limit_takes_every_record_that_fits(void)
{
    open_with(USUAL_OUTPUTS);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, 100000}), 0);
    expect_a_full_dump(100000);
}

static void the_cap_takes_every_record_that_fits(void)
{
    setenv("JITSYM", "max-size=5M", 1);
    open_with(USUAL_OUTPUTS);
    expect_a_full_dump(5 << 20);
}

static void a_limit_below_the_files_raises_no_signal(void)
{
    open_with(USUAL_OUTPUTS);
    for (size_t i = 0; i < 30000; i++) {
        if (i == 10)
            assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1, RLIM_INFINITY}), 0);
        add_numbered(i);
    }
    assert_int_equal(jitsym_outputs(js), JITSYM_GDB);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}), 0);
    assert_true(own_load_count() >= 10);
}

static void expect_victim_untouched(void)
{
    open_with(FILE_OUTPUTS);
    add_numbered(0);
    assert_int_equal(jitsym_outputs(js), JITSYM_JITDUMP);
    assert_logged("the perf map is off");
    char *victim = read_file("victim", NULL);
    assert_string_equal(victim, "mine");
    free(victim);
}

static void symlinks_are_not_followed(void)
{
    write_file("victim", "mine", strlen("mine"));
    char *victim = realpath("victim", NULL);
    assert_int_equal(symlink(victim, map_path(getpid())), 0);
    assert_int_equal(symlink(victim, dump_path(getpid())), 0);
    free(victim);
    expect_victim_untouched();
}

/* Only root can give a file away; a second name is refused for the same reason. */
static void anothers_file_is_not_written(void)
{
    write_file("victim", "mine", strlen("mine"));
    assert_int_equal(link("victim", map_path(getpid())), 0);
    if (chown("victim", geteuid() + 1, getegid()) == 0) {
        assert_int_equal(unlink("victim"), 0);
        assert_int_equal(symlink(map_path(getpid()), "victim"), 0);
    }
    expect_victim_untouched();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_BOTH_WRITERS(a_kill_loses_no_block_whose_call_returned),
        WITH_BOTH_WRITERS(the_guest_takes_over_every_descriptor),
        WITH_BOTH_WRITERS(one_of_our_descriptors_lands_on_the_other),
        WITH_BOTH_WRITERS(a_file_size_limit_takes_every_record_that_fits),
        WITH_BOTH_WRITERS(the_cap_takes_every_record_that_fits),
        WITH_BOTH_WRITERS(a_limit_below_the_files_raises_no_signal),
        WITH_BOTH_WRITERS(symlinks_are_not_followed),
        WITH_BOTH_WRITERS(anothers_file_is_not_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
