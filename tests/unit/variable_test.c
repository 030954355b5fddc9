/* The JITSYM variable, and where files and messages go. */
#include "expect.h"

#include <sys/stat.h>

static uint32_t outputs_with(const char *variable, uint32_t outputs, uint32_t flags)
{
    setenv("JITSYM", variable, 1);
    struct jitsym_options options = options_for(outputs);
    options.flags = flags;
    struct jitsym *context;
    assert_int_equal(jitsym_open(&options, &context), 0);
    outputs = jitsym_outputs(context);
    jitsym_close(context);
    return outputs;
}

static void words_adjust_the_options(void)
{
    assert_int_equal(outputs_with("", JITSYM_GDB, 0), JITSYM_GDB);
    assert_int_equal(outputs_with("jitdump,perfmap", JITSYM_GDB, 0), USUAL_OUTPUTS);
    assert_int_equal(outputs_with("no-gdb", USUAL_OUTPUTS, 0), FILE_OUTPUTS);
    assert_int_equal(outputs_with("off", USUAL_OUTPUTS, 0), 0);
    assert_int_equal(outputs_with("off,gdb", USUAL_OUTPUTS, 0), JITSYM_GDB);
    assert_int_equal(outputs_with(" JitDump ,,\tperfmap\r\n", 0, 0), FILE_OUTPUTS);
    assert_int_equal(outputs_with("off", JITSYM_GDB, JITSYM_IGNORE_ENV), JITSYM_GDB);
    assert_string_equal(logged, "");
}

static void an_unknown_word_is_logged_as_text_and_skipped(void)
{
    assert_int_equal(outputs_with("gbd\033[2J,gdb", 0, 0), JITSYM_GDB);
    assert_logged("unknown word \"gbd\\x1b[2J\"");
}

static void expect_dump_in(const char *folder)
{
    char path[128];
    snprintf(path, sizeof path, "%s/%s", folder, dump_path(getpid()));
    struct dump dump = read_dump(path);
    assert_int_equal(dump.count, 1);
    free_dump(&dump);
}

static void open_in(const char *option, const char *winner)
{
    assert_int_equal(mkdir(winner, 0700), 0);
    setenv("JITDUMPDIR", "from jitdumpdir", 1);
    struct jitsym_options options = options_for(JITSYM_JITDUMP);
    options.dir = option;
    assert_int_equal(jitsym_open(&options, &js), 0);
    add(named_block("block", 0, 1));
    expect_dump_in(winner);
}

static void jitdumpdir_is_the_default_folder(void)
{
    open_in(NULL, "from jitdumpdir");
}

static void the_option_beats_jitdumpdir(void)
{
    open_in("from option", "from option");
}

static void the_variable_beats_the_option(void)
{
    setenv("JITSYM", "dir=From Variable", 1);
    open_in("from option", "From Variable");
}

static void errors_reach_stderr_only_for_a_user_who_set_the_variable(void)
{
    const struct jitsym_options options = {
        .struct_size = sizeof options, .outputs = JITSYM_JITDUMP, .dir = "missing"};
    assert_non_null(freopen("stderr", "w", stderr));
    for (int round = 0; round < 2; round++) {
        jitsym_close(js);
        assert_int_equal(jitsym_open(&options, &js), 0);
        fflush(stderr);
        char *text = read_file("stderr", NULL);
        assert_int_equal(count_of(text, "jitsym: the jitdump is off"), round);
        free(text);
        setenv("JITSYM", "jitdump", 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(words_adjust_the_options),
        ISOLATED(an_unknown_word_is_logged_as_text_and_skipped),
        ISOLATED(jitdumpdir_is_the_default_folder),
        ISOLATED(the_option_beats_jitdumpdir),
        ISOLATED(the_variable_beats_the_option),
        ISOLATED(errors_reach_stderr_only_for_a_user_who_set_the_variable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
