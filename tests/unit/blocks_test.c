/* Blocks that the caller names: lines, frames, and their lives. */
#include "expect.h"

static void add_with_lines(const char *name, size_t size, const struct jitsym_line *lines,
                           size_t count)
{
    struct jitsym_block block = named_block(name, 0, size);
    block.lines = lines;
    block.line_count = count;
    add(block);
}

static void lines_reach_every_output(void)
{
    char file[] = "a.src";
    const struct jitsym_line lines[] = {{file, 10, 0},     {file, 11, 4},    {"b.src", 4000000, 4},
                                        {NULL, 0, 9},      {"a.src", 2, 12}, {"a.src", 3, 900},
                                        {"a.src", 4, 1000}};
    open_with(USUAL_OUTPUTS);
    add_with_lines("lined", 1000, lines, COUNT_OF(lines));
    *file = 'X';

    expect_at(3, "lined", "a.src", 10);
    expect_at(4, "lined", "b.src", 4000000);
    expect_at(11, "lined", NULL, 0);
    expect_at(899, "lined", "a.src", 2);
    expect_at(999, "lined", "a.src", 3);
    assert_string_equal(gdb_view_of(arena + 1000).symbol, "");
}

static void bytes_before_the_entry_have_no_line_and_are_no_entry(void)
{
    open_with(USUAL_OUTPUTS);
    add_with_lines("late", 32, &(struct jitsym_line){"a.src", 7, 8}, 1);
    expect_at(8, "late", "a.src", 7);
    assert_string_equal(gdb_view_of(arena + 7).symbol, "late+0x0");
    assert_int_equal(gdb_view_of(arena + 7).line, 0);
}

static void a_block_may_name_many_files(void)
{
    static char files[300][16];
    struct jitsym_line lines[600];
    for (uint32_t i = 0; i < COUNT_OF(lines); i++) {
        snprintf(files[i % 300], sizeof *files, "/%u.src", i % 300);
        lines[i] = (struct jitsym_line){files[i % 300], i + 1, i};
    }
    open_with(USUAL_OUTPUTS);
    add_with_lines("many", 600, lines, COUNT_OF(lines));
    for (int i = 0; i < 600; i += 7)
        expect_at(i, "many", files[i % 300], i + 1);
}

/* Entries are built in memory of a usual size, which is used again and which long names outgrow. */
static void names_of_every_length_survive_merging(void)
{
    static char name[1500];
    open_with(JITSYM_GDB);
    for (size_t length = 1; length < sizeof name; length++) {
        size_t scattered = length * 7 % (sizeof name - 1) + 1;
        memset(name, 'n', scattered);
        name[scattered] = '\0';
        struct jitsym_block block = named_block(name, length * 16, 16);
        block.lines = &(struct jitsym_line){"a.src", length, 0};
        block.line_count = 1;
        add(block);
        assert_int_equal(gdb_view_of(arena + length * 16).line, length);
    }
    assert_int_equal(gdb_symbol_count(), sizeof name - 1);
}

static void entries_stay_few_in_any_order(void)
{
    enum {
        COUNT = 8191 /* a prime, so that each stride reaches every place */
    };
    const size_t strides[] = {1, COUNT - 1, COUNT / 2, 1237};
    open_with(JITSYM_GDB);
    for (size_t order = 0; order < COUNT_OF(strides); order++) {
        for (size_t i = 0; i < COUNT; i++)
            add(named_block("block", i * strides[order] % COUNT * 16, 16));
        assert_int_equal(gdb_symbol_count(), COUNT);
        assert_in_range(gdb_entry_count(), 1, COUNT / 20);
        assert_int_equal(jitsym_flush(js), 0);
    }
}

static void expect_cfa(size_t offset, int reg, int distance)
{
    struct gdb_view view = gdb_view_of(arena + offset);
    assert_int_equal(view.cfa_register, reg);
    assert_int_equal(view.cfa_offset, distance);
}

static void a_blocks_frame_overrides_the_contexts(void)
{
    struct jitsym_frame_step shared[] = {{0, JITSYM_FRAME_CFA, 6, 16}};
    const struct jitsym_frame_step own[] = {{0, JITSYM_FRAME_CFA, 7, 8},
                                            {1, JITSYM_FRAME_CFA, 7, 400},
                                            {1, JITSYM_FRAME_SAVED, 6, -16},
                                            {300, JITSYM_FRAME_RESTORED, 6, 0},
                                            {300, JITSYM_FRAME_CFA, 7, 8}};
    struct jitsym_options options = options_for(JITSYM_GDB);
    options.frame = &(struct jitsym_frame){sizeof(struct jitsym_frame), shared, 1};
    assert_int_equal(jitsym_open(&options, &js), 0);
    shared->offset = 999;

    struct jitsym_block prologue = named_block("prologue", 0, 400);
    prologue.frame = &(struct jitsym_frame){sizeof(struct jitsym_frame), own, COUNT_OF(own)};
    add(prologue);
    add(named_block("body", 400, 8));
    expect_cfa(0, 7, 8);
    expect_cfa(1, 7, 400);
    expect_cfa(299, 7, 400);
    expect_cfa(300, 7, 8);
    expect_cfa(407, 6, 16);
}

static void permanent_blocks_outlive_a_flush_but_not_a_removal(void)
{
    open_with(JITSYM_GDB);
    for (size_t i = 0; i < 200; i++) {
        struct jitsym_block block = named_block(i == 70 ? "stub" : "body", i * 16, 16);
        block.flags = i == 70 ? JITSYM_BLOCK_PERMANENT : 0;
        add(block);
    }
    assert_int_equal(jitsym_flush(js), 0);
    assert_int_equal(gdb_symbol_count(), 1);
    assert_string_equal(gdb_view_of(&arena[70 * 16 + 1]).symbol, "stub");
    assert_int_equal(jitsym_remove(js, NULL, SIZE_MAX), 0);
    assert_int_equal(gdb_symbol_count(), 0);
}

static void removal_takes_what_overlaps_and_no_more(void)
{
    open_with(JITSYM_GDB);
    for (size_t i = 0; i < 4; i++)
        add(named_block("block", i * 16, 16));
    assert_int_equal(jitsym_remove(js, arena + 20, 0), 0);
    assert_int_equal(jitsym_remove(js, arena + 64, 100), 0);
    assert_int_equal(gdb_symbol_count(), 4);
    assert_int_equal(jitsym_remove(js, arena + 31, 17), 0);
    assert_int_equal(gdb_symbol_count(), 2);
    assert_string_equal(gdb_view_of(arena + 15).symbol, "block");
    assert_string_equal(gdb_view_of(arena + 48).symbol, "block");
}

static void adding_over_live_blocks_evicts_them(void)
{
    open_with(USUAL_OUTPUTS);
    add(named_block("first", 0, 16));
    add(named_block("second", 16, 16));
    add(named_block("over", 8, 9));
    assert_logged("evicts 2 live blocks");
    assert_int_equal(gdb_symbol_count(), 1);
    expect_at(8, "over", NULL, 0);
}

static void closing_leaves_other_contexts_blocks(void)
{
    open_with(JITSYM_GDB);
    struct jitsym *first = js;
    open_with(JITSYM_GDB);
    for (size_t i = 0; i < 300; i++) {
        struct jitsym_block block = named_block(i % 2 ? "second" : "first", i * 16, 16);
        assert_int_equal(jitsym_add_block(i % 2 ? js : first, &block), 0);
    }
    assert_int_equal(jitsym_remove(js, arena, 16), 0);
    assert_int_equal(gdb_symbol_count(), 300);
    jitsym_close(first);
    assert_int_equal(gdb_symbol_count(), 150);
    assert_string_equal(gdb_view_of(arena + 16).symbol, "second");

    jitsym_close(js);
    js = NULL;
    assert_int_equal(gdb_entry_count(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(lines_reach_every_output),
        ISOLATED(bytes_before_the_entry_have_no_line_and_are_no_entry),
        ISOLATED(a_block_may_name_many_files),
        ISOLATED(names_of_every_length_survive_merging),
        ISOLATED(entries_stay_few_in_any_order),
        ISOLATED(a_blocks_frame_overrides_the_contexts),
        ISOLATED(permanent_blocks_outlive_a_flush_but_not_a_removal),
        ISOLATED(removal_takes_what_overlaps_and_no_more),
        ISOLATED(adding_over_live_blocks_evicts_them),
        ISOLATED(closing_leaves_other_contexts_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
