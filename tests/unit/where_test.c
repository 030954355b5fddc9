/* jitsym_where(), also from signals while blocks change. */
#include "expect.h"
#include "self_guest.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

static struct jitsym_location location_of(size_t offset)
{
    struct jitsym_location location = {.struct_size = sizeof location};
    assert_int_equal(jitsym_where(js, arena + offset, &location), 0);
    return location;
}

static void it_names_the_innermost_function_and_its_line(void)
{
    open_with(JITSYM_RECORDS);
    assert_int_equal(jitsym_outputs(js), JITSYM_RECORDS);
    struct jitsym_block block = named_block("outer", 64, 32);
    block.lines = (struct jitsym_line[]){{"a.js", 3, 4}, {"b.js", 9, 8}, {NULL, 0, 20}};
    block.line_count = 3;
    block.inlines = &(struct jitsym_inline){"inner", "a.js", 8, 16, 1, 3, 0, 0};
    block.inline_count = 1;
    add(block);

    struct jitsym_location location = location_of(64 + 15);
    assert_ptr_equal(location.code, arena + 64);
    assert_int_equal(location.code_size, 32);
    assert_string_equal(location.block, "outer");
    assert_string_equal(location.function, "inner");
    assert_string_equal(location.file, "b.js");
    assert_true(location.line == 9 && location.inline_depth == 1 && location.flags == 0);
    assert_string_equal(location_of(64 + 16).function, "outer");
    assert_true(location_of(64 + 3).line == 0 && location_of(64 + 20).line == 0);
    assert_int_equal(jitsym_where(js, arena + 63, &location), -ENOENT);
    assert_int_equal(jitsym_where(js, arena + 96, &location), -ENOENT);
}

static void it_agrees_with_gdb_on_a_guests_block(void)
{
    open_with(JITSYM_GDB);
    assert_int_equal(jitsym_load_elf(js, SELF, self_bias()), 0);
    struct jitsym_block block = named_block(NULL, 0, 12);
    block.insns =
        (struct jitsym_insn[]){{ALPHA + 1, 0, 0}, {0, 4, JITSYM_INSN_NO_PC}, {BETA, 8, 0}};
    block.insn_count = 3;
    add(block);
    for (size_t offset = 0; offset < 12; offset++) {
        const struct jitsym_location location = location_of(offset);
        assert_string_equal(location.block, gdb_view_of(arena + offset).symbol);
        assert_int_equal(location.line, gdb_view_of(arena + offset).line);
        assert_int_equal(location.flags, offset / 4 == 1 ? 0 : JITSYM_LOCATION_GUEST_PC);
        assert_int_equal(location.guest_pc, block.insns[offset / 4].guest_pc);
    }
    assert_string_equal(location_of(0).function, "guest_alpha");
}

static void long_names_are_cut_and_say_so(void)
{
    static char name[2000];
    memset(name, 'n', sizeof name - 1);
    name[sizeof name - 2] = 'z';
    open_with(JITSYM_RECORDS);
    struct jitsym_block block = named_block(name, 0, 8);
    block.lines = &(struct jitsym_line){name, 1, 0};
    block.line_count = 1;
    add(block);
    const struct jitsym_location location = location_of(0);
    assert_int_equal(location.flags, JITSYM_LOCATION_CUT);
    assert_int_equal(strlen(location.function), sizeof location.function - 1);
    assert_string_equal(location.file + sizeof location.file - 2, "z");
}

static void it_knows_nothing_that_may_be_stale(void)
{
    struct jitsym_location location = {.struct_size = sizeof location};
    assert_int_equal(jitsym_where(NULL, arena, &location), -ENOENT);
    open_with(JITSYM_RECORDS);
    add(named_block("block", 0, 8));
    assert_int_equal(jitsym_where(js, arena, NULL), -EINVAL);
    assert_int_equal(jitsym_where(js, arena, &(struct jitsym_location){0}), -EINVAL);
    assert_int_equal(jitsym_set_outputs(js, 0), 0);
    assert_int_equal(jitsym_where(js, arena, &location), -ENOENT);
    assert_int_equal(jitsym_unwind_region(js, arena, 8), 0);
    assert_int_equal(jitsym_where(js, arena, &location), -ENOENT);
}

enum {
    SLOTS = 4096,
    SLOT_SIZE = 16,
    ANSWERS_WANTED = 100000
};

static atomic_long answers, wrong_answers;
static atomic_bool churn_ends;

/* Even slots stay. A block's name and line both say its slot. */
static int add_slot(size_t slot)
{
    char name[16];
    snprintf(name, sizeof name, "%zu", slot);
    struct jitsym_block block = named_block(name, slot * SLOT_SIZE, SLOT_SIZE);
    block.lines = &(struct jitsym_line){name, slot + 1, 0};
    block.line_count = 1;
    block.flags = slot % 2 ? 0 : JITSYM_BLOCK_PERMANENT;
    return jitsym_add_block(js, &block);
}

static void look_up_a_slot(int number)
{
    (void)number;
    static atomic_size_t round;
    size_t slot = round++ * 37 % SLOTS;
    struct jitsym_location at = {.struct_size = sizeof at};
    int error = jitsym_where(js, arena + slot * SLOT_SIZE + 5, &at);
    size_t named = 0;
    for (const char *digit = at.function; *digit; digit++)
        named = named * 10 + *digit - '0';
    answers += !error;
    wrong_answers += error ? error != -EAGAIN && !(error == -ENOENT && slot % 2)
                           : named != slot || at.line != slot + 1 || strcmp(at.file, at.block) != 0;
}

static void *churn(void *unused)
{
    while (!churn_ends) {
        for (size_t slot = 1; slot < SLOTS; slot += 2)
            wrong_answers += add_slot(slot) != 0;
        wrong_answers += jitsym_flush(js) != 0;
    }
    return unused;
}

static void it_is_never_wrong_in_signals_during_churn(void)
{
    struct jitsym_options options = options_for(JITSYM_RECORDS);
    options.log = NULL;
    assert_int_equal(jitsym_open(&options, &js), 0);
    for (size_t slot = 0; slot < SLOTS; slot += 2)
        assert_int_equal(add_slot(slot), 0);
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = look_up_a_slot}, NULL);
    pthread_t threads[2];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_create(&threads[i], NULL, churn, NULL);
    for (size_t round = 0; answers < ANSWERS_WANTED; round++) {
        pthread_kill(threads[round % 2], SIGPROF);
        raise(SIGPROF);
    }
    churn_ends = true;
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(wrong_answers, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(it_names_the_innermost_function_and_its_line),
        ISOLATED(it_agrees_with_gdb_on_a_guests_block),
        ISOLATED(long_names_are_cut_and_say_so),
        ISOLATED(it_knows_nothing_that_may_be_stale),
        ISOLATED(it_is_never_wrong_in_signals_during_churn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
