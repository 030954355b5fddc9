/* The files of a forked child. */
#include "children.h"
#include "expect.h"
#include "writers.h"

#include <pthread.h>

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

static pid_t clone_between_the_hooks_then_fork(void)
{
    jitsym_before_fork();
    pid_t child = raw_clone();
    if (child) {
        jitsym_after_fork_parent();
        return child;
    }
    pid_t grandchild = fork();
    if (grandchild == 0)
        _exit(0);
    wait_for(grandchild);
    return 0;
}

static void so_does_a_copy_between_the_hooks(void)
{
    expect_own_files_after(clone_between_the_hooks_then_fork);
}

static void sync_context(void)
{
    assert_int_equal(jitsym_sync(js), 0);
}

/* Handlers that were installed first run between the library's. */
static void so_does_fork_when_the_programs_handlers_call_the_library(void)
{
    assert_int_equal(pthread_atfork(sync_context, sync_context, sync_context), 0);
    expect_own_files_after(fork);
}

static void with_no_inherit_a_child_writes_only_what_it_adds(void)
{
    setenv("JITSYM", "no-inherit", 1);
    open_with(JITSYM_JITDUMP);
    for (size_t i = 0; i < 1000; i++)
        add(named_block("inherited", i * 8, 8));
    pid_t idle = fork();
    if (idle == 0)
        exit(0);
    pid_t busy = fork();
    if (busy == 0) {
        add(named_block("own", 8000, 8));
        _exit(0);
    }
    wait_for(idle);
    wait_for(busy);
    assert_int_equal(access(dump_path(idle), F_OK), -1);
    struct dump dump = read_dump(dump_path(busy));
    assert_int_equal(dump.count, 1);
    assert_string_equal(dump.loads->name, "own");
    assert_in_range(dump.size, 1, 4096);
    free_dump(&dump);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_BOTH_WRITERS(fork_gives_the_child_its_own_files),
        WITH_BOTH_WRITERS(so_does_fork_with_the_hooks),
        WITH_BOTH_WRITERS(so_does_a_raw_clone_with_the_hooks),
        WITH_BOTH_WRITERS(so_does_a_raw_clone_without_them),
        WITH_BOTH_WRITERS(a_child_that_exits_has_files_and_one_that_execs_has_none),
        WITH_BOTH_WRITERS(so_does_a_copy_between_the_hooks),
        WITH_BOTH_WRITERS(so_does_fork_when_the_programs_handlers_call_the_library),
        WITH_BOTH_WRITERS(with_no_inherit_a_child_writes_only_what_it_adds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
