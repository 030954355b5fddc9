/* The jitdump and the perf map as files. */
#include "expect.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>

static void after_each_call_the_dump_ends_with_that_block(void)
{
    open_with(JITSYM_JITDUMP);
    for (size_t i = 0; i < 5; i++) {
        add(named_block("block", i * 64, 13 + i));
        struct dump dump = read_dump(dump_path(getpid()));
        const struct load *load = &dump.loads[i];
        assert_int_equal(dump.count, i + 1);
        assert_ptr_equal(load->code + load->size, dump.bytes + dump.size);
        assert_memory_equal(load->code, arena + i * 64, 13 + i);
        assert_int_equal(load->pid, getpid());
        assert_int_equal(load->tid, gettid());
        assert_true(load->has_unwinding);
        free_dump(&dump);
    }
}

static void contexts_share_one_private_dump(void)
{
    open_with(JITSYM_JITDUMP);
    add(named_block("first", 0, 8));
    jitsym_close(js);

    struct jitsym_options options = options_for(JITSYM_JITDUMP);
    options.dir = "elsewhere";
    assert_int_equal(jitsym_open(&options, &js), 0);
    add(named_block("second", 0, 8));
    assert_int_equal(own_load_count(), 2);

    struct stat status;
    assert_int_equal(stat(dump_path(getpid()), &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

static void an_existing_dump_is_left_alone(void)
{
    write_file(dump_path(getpid()), "theirs", strlen("theirs"));
    open_with(JITSYM_JITDUMP);
    add(named_block("ours", 0, 8));

    char *theirs = read_file(dump_path(getpid()), NULL);
    assert_string_equal(theirs, "theirs");
    free(theirs);
    glob_t found;
    assert_int_equal(glob("*/jit-*.dump", 0, NULL, &found), 0);
    struct dump dump = read_dump(found.gl_pathv[0]);
    assert_string_equal(dump.loads->name, "ours");
    free_dump(&dump);
    globfree(&found);
}

static void a_failing_output_leaves_the_others(void)
{
    setenv("JITSYM", "dir=missing", 1);
    open_with(USUAL_OUTPUTS);
    assert_int_equal(jitsym_outputs(js), JITSYM_GDB | JITSYM_PERFMAP);
    assert_logged("/missing/jit-");
    add(named_block("block", 0, 8));
    assert_int_equal(gdb_symbol_count(), 1);
}

static void map_lines_are_appended_and_stay_text(void)
{
    write_file(map_path(getpid()), "1 2 theirs\n", strlen("1 2 theirs\n"));
    open_with(JITSYM_PERFMAP);
    add(named_block("a b\n1 2 \033[0m\xc2\x9b\xc3\xa9", 0, 26));
    add(named_block("f", 32, 1));

    char expected[256];
    snprintf(expected, sizeof expected,
             "1 2 theirs\n%" PRIxPTR " 1a a b\\x0a1 2 \\x1b[0m\\xc2\\x9b\xc3\xa9\n%" PRIxPTR
             " 1 f  \n",
             (uintptr_t)arena, (uintptr_t)arena + 32);
    char *map = read_file(map_path(getpid()), NULL);
    assert_string_equal(map, expected);
    free(map);
}

static void expect_map(const char *theirs, size_t offset)
{
    char expected[512];
    snprintf(expected, sizeof expected, "%s%" PRIxPTR " 10 ours\n", theirs,
             (uintptr_t)arena + offset);
    char *map = read_file(map_path(getpid()), NULL);
    assert_string_equal(map, expected);
    free(map);
}

static void a_map_from_before_the_process_is_emptied(void)
{
    write_file(map_path(getpid()), "1 2 dead\n", strlen("1 2 dead\n"));
    const struct timespec long_ago = {.tv_sec = time(NULL) - 3600};
    assert_int_equal(
        utimensat(AT_FDCWD, map_path(getpid()), (struct timespec[]){long_ago, long_ago}, 0), 0);
    open_with(JITSYM_PERFMAP);
    add(named_block("ours", 0, 16));
    expect_map("", 0);
}

static void a_recent_map_loses_the_lines_that_claim_our_code(void)
{
    static const struct {
        size_t offset, size;
        bool overlaps;
    } lines[] = {{80, 8, false}, {0, 4096, true}, {8, 8, false},
                 {79, 8, true},  {56, 8, false},  {60, 5, true}};
    char before[512] = "";
    char after[512] = "";
    for (size_t i = 0, at = 0; i < COUNT_OF(lines); i++) {
        size_t length = snprintf(before + at, sizeof before - at, "%" PRIxPTR " %zx theirs\n",
                                 (uintptr_t)arena + lines[i].offset, lines[i].size);
        memcpy(after + at, before + at, length);
        if (lines[i].overlaps)
            memset(after + at, '\n', length);
        at += length;
    }
    write_file(map_path(getpid()), before, strlen(before));
    open_with(JITSYM_PERFMAP);
    add(named_block("ours", 64, 16));
    expect_map(after, 64);
}

static void the_map_reports_a_reused_address_once(void)
{
    open_with(JITSYM_PERFMAP);
    add(named_block("first", 0, 16));
    assert_int_equal(jitsym_flush(js), 0);
    add(named_block("fresh", 16, 16));
    assert_string_equal(logged, "");
    for (int round = 0; round < 3; round++) {
        assert_int_equal(jitsym_flush(js), 0);
        add(named_block("again", 8, 4));
    }
    assert_int_equal(count_of(logged, "is reused"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(after_each_call_the_dump_ends_with_that_block),
        ISOLATED(contexts_share_one_private_dump),
        ISOLATED(an_existing_dump_is_left_alone),
        ISOLATED(a_failing_output_leaves_the_others),
        ISOLATED(map_lines_are_appended_and_stay_text),
        ISOLATED(a_map_from_before_the_process_is_emptied),
        ISOLATED(a_recent_map_loses_the_lines_that_claim_our_code),
        ISOLATED(the_map_reports_a_reused_address_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
