/* The arguments of what a language JIT can say, and the life of regions and declarations. */
#include "expect.h"

#include "util/host.h"

#include <sys/mman.h>

static void expect_refusal(struct jitsym_block block, int error, const char *message)
{
    *logged = '\0';
    assert_int_equal(jitsym_add_block(js, &block), error);
    assert_logged(message);
    assert_int_equal(gdb_symbol_count(), 0);
}

static void bad_inlined_calls_are_refused(void)
{
    static const struct {
        struct jitsym_inline second;
        const char *message;
    } cases[] = {
        {{NULL, "f", 8, 12, 1, 1, 0, 0}, "inlines[1].name"},
        {{"b", "f", 8, 12, 0, 1, 0, 0}, "inlines[1].depth"},
        {{"b", "f", 12, 8, 1, 1, 0, 0}, "inlines[1].end"},
        {{"b", "f", 8, 17, 1, 1, 0, 0}, "inlines[1].end"},
        {{"b", "f", 7, 12, 1, 1, 0, 0}, "inlines[1].start"},
        {{"b", "f", 4, 9, 2, 1, 0, 0}, "inlines[1].depth"},
        {{"b", "f", 4, 6, 3, 1, 0, 0}, "inlines[1].depth"},
        {{"b", "f", 8, 12, 1, 1, 2, 0}, "inlines[1].flags"},
    };
    open_with(USUAL_OUTPUTS);
    struct jitsym_block block = named_block("block", 0, 16);
    block.inline_count = 2;
    expect_refusal(block, -EINVAL, "block.inlines is NULL");
    struct jitsym_inline calls[2] = {{"a", "f", 0, 8, 1, 1, 0, 0}};
    block.inlines = calls;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        calls[1] = cases[i].second;
        expect_refusal(block, -EINVAL, cases[i].message);
    }
    block.inline_stride = 8;
    expect_refusal(block, -EINVAL, "block.inline_stride");
    block.inline_count = (size_t)1 << 21;
    expect_refusal(block, -E2BIG, "block.inline_count");
}

static void inlined_calls_nest_up_to_the_limit_with_a_later_headers_stride(void)
{
    static struct {
        struct jitsym_inline call;
        size_t later;
    } calls[256];
    for (uint32_t i = 0; i < COUNT_OF(calls); i++)
        calls[i].call = (struct jitsym_inline){"call", "f", 0, 16, i + 1, 1, 0, 0};
    open_with(USUAL_OUTPUTS);
    struct jitsym_block block = named_block("block", 0, 16);
    block.inlines = &calls->call;
    block.inline_count = COUNT_OF(calls);
    block.inline_stride = sizeof *calls;
    expect_refusal(block, -E2BIG, "depth");
    block.inline_count--;
    calls[7].later = 1;
    expect_refusal(block, -EINVAL, "inlines[7] sets fields that this version lacks");
    calls[7].later = 0;
    add(block);
    struct jitsym_location location = {.struct_size = sizeof location};
    assert_int_equal(jitsym_where(js, arena, &location), 0);
    assert_int_equal(location.inline_depth, 255);
}

static void bad_variables_are_refused(void)
{
    static const struct {
        struct jitsym_variable second;
        const char *message;
    } cases[] = {
        {{"", 0, 8, JITSYM_TYPE_SIGNED, 4, 0, 0, 0, 0}, "variables[1].name"},
        {{"b", 0, 17, JITSYM_TYPE_SIGNED, 4, 0, 0, 0, 0}, "variables[1].end"},
        {{"b", 0, 8, 0, 4, 0, 0, 0, 0}, "variables[1].type"},
        {{"b", 0, 8, JITSYM_TYPE_SIGNED, 3, 0, 0, 0, 0}, "variables[1].size"},
        {{"b", 0, 8, JITSYM_TYPE_FLOAT, 2, 0, 0, 0, 0}, "variables[1].size"},
        {{"b", 0, 8, JITSYM_TYPE_SIGNED, 4, 1, 0, 0, 0}, "variables[1].depth"},
        {{"b", 0, 8, JITSYM_TYPE_SIGNED, 4, 0, 0, 8, 0}, "variables[1].offset"},
        {{"b", 0, 8, JITSYM_TYPE_SIGNED, 4, 0, 0, 0, 8}, "variables[1].flags"},
        {{"a", 7, 9, JITSYM_TYPE_SIGNED, 4, 0, 0, 0, 0}, "variables[1].start"},
    };
    open_with(USUAL_OUTPUTS);
    struct jitsym_block block = named_block("block", 0, 16);
    struct jitsym_variable variables[2] = {{"a", 0, 8, JITSYM_TYPE_SIGNED, 4, 0, 0, 0, 0}};
    block.variables = variables;
    block.variable_count = 2;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        variables[1] = cases[i].second;
        expect_refusal(block, -EINVAL, cases[i].message);
    }
}

static void a_block_has_one_sound_frame(void)
{
    open_with(USUAL_OUTPUTS);
    struct jitsym_block block = named_block("block", 0, 16);
    block.cfi_size = 8;
    expect_refusal(block, -EINVAL, "block.cfi is NULL");
    block.cfi = (uint32_t[]){400, 0};
    expect_refusal(block, -EINVAL, "block.cfi ends in the middle");
    block.cfi = (uint32_t[]){4, 0};
    expect_refusal(block, -EINVAL, "block.cfi has no FDE");
    block.cfi = (uint32_t[]){4, 100};
    expect_refusal(block, -EINVAL, "block.cfi has an FDE without its CIE");
    block.flags = JITSYM_BLOCK_FRAME_POINTER;
    expect_refusal(block, -EINVAL, "more than one frame");
}

static void count_code(void *count, const void *code, size_t size)
{
    (void)code;
    (void)size;
    ++*(int *)count;
}

static void a_declaration_is_for_gdb_alone_and_lasts_until_it_is_removed(void)
{
    int removals = 0;
    struct jitsym_options options = options_for(FILE_OUTPUTS);
    options.observer =
        &(struct jitsym_observer){sizeof *options.observer, &removals, .removed = count_code};
    assert_int_equal(jitsym_open(&options, &js), 0);
    struct jitsym_function function = {sizeof function, "lazy", "a.js", .first_line = 7};
    const void *handle;
    assert_int_equal(jitsym_declare(js, &function, &handle), -EINVAL);
    assert_logged("function.first_line");
    function = (struct jitsym_function){sizeof function, "lazy", "a.js", (uint32_t[]){3, 9},
                                        .line_count = 2};
    assert_int_equal(jitsym_declare(js, &function, &handle), 0);
    assert_int_equal(jitsym_flush(js), 0);
    assert_int_equal(jitsym_set_outputs(js, jitsym_outputs(js) | JITSYM_GDB), 0);
    assert_string_equal(gdb_view_of(handle).symbol, "lazy");
    assert_int_equal(gdb_view_of(handle).line, 3);
    assert_int_equal(jitsym_remove(js, handle, 1), 0);
    assert_true(gdb_symbol_count() == 0 && own_load_count() == 0 && removals == 0);
}

static void regions_do_not_overlap_and_no_switch_ends_them(void)
{
    open_with(0);
    assert_int_equal(jitsym_unwind_region(NULL, arena, 64), -EINVAL);
    assert_int_equal(jitsym_unwind_region(js, NULL, 64), -EINVAL);
    assert_int_equal(jitsym_unwind_region(js, arena, 0), -EINVAL);
    assert_int_equal(jitsym_unwind_region(js, arena, (size_t)1 << 33), -E2BIG);
    assert_int_equal(jitsym_set_outputs(js, JITSYM_UNWIND), 0);
    assert_int_equal(jitsym_outputs(js), 0);

    assert_int_equal(jitsym_unwind_region(js, arena, 64), 0);
    assert_int_equal(jitsym_unwind_region(js, arena, 64), 0);
    assert_int_equal(jitsym_unwind_region(js, arena + 63, 64), -EEXIST);
    assert_int_equal((jitsym_unwind_region)(js, arena + 64, 64), 0);
    assert_int_equal(jitsym_set_outputs(js, 0), 0);
    assert_int_equal(jitsym_forget_region(js, arena + 1), -ENOENT);
    assert_int_equal(jitsym_forget_region(js, arena), 0);
    assert_int_equal(jitsym_outputs(js), JITSYM_UNWIND);
    assert_int_equal(jitsym_forget_region(js, arena + 64), 0);
    assert_int_equal(jitsym_outputs(js), 0);
}

const void *unwinders_fde(void *pc, void *bases) __asm__("_Unwind_Find_FDE");

static void a_region_ends_with_its_cache_or_its_context(void)
{
    void *bases[3];
    void *cache;
    open_with(0);
    assert_int_equal(jitsym_cache_map(js, NULL, 4096, PROT_READ, &cache), 0);
    assert_int_equal(jitsym_unwind_region(js, cache, 4096), 0);
    assert_int_equal(jitsym_unwind_region(js, arena, 64), 0);
    assert_non_null(unwinders_fde(cache, bases));
    assert_int_equal(jitsym_cache_unmap(js, cache), 0);
    assert_null(unwinders_fde(cache, bases));
    assert_non_null(unwinders_fde(arena, bases));
    jitsym_close(js);
    js = NULL;
    assert_null(unwinders_fde(arena, bases));
}

static void add_with_frames_of_new_sizes(size_t place, int32_t *size)
{
    enum {
        STEPS = 4000
    };
    static struct jitsym_frame_step steps[STEPS];
    for (uint32_t i = 0; i < STEPS; i++)
        steps[i] = (struct jitsym_frame_step){i, JITSYM_FRAME_CFA, jitsym__host()->stack_register,
                                              *size += 8};
    struct jitsym_block block = named_block("block", place * STEPS, STEPS);
    block.frame = &(struct jitsym_frame){sizeof *block.frame, steps, STEPS};
    add(block);
}

static void too_many_live_frame_layouts_are_reported_once(void)
{
    open_with(0);
    assert_int_equal(jitsym_unwind_region(js, arena, 64 << 10), 0);
    int32_t size = 0;
    for (size_t place = 0; place < 10; place++) {
        add_with_frames_of_new_sizes(place, &size);
        assert_int_equal(jitsym_flush(js), 0);
    }
    assert_int_equal(count_of(logged, "32768 distinct frame layouts"), 0);
    for (size_t place = 0; place < 10; place++)
        add_with_frames_of_new_sizes(place, &size);
    assert_int_equal(count_of(logged, "32768 distinct frame layouts"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(bad_inlined_calls_are_refused),
        ISOLATED(inlined_calls_nest_up_to_the_limit_with_a_later_headers_stride),
        ISOLATED(bad_variables_are_refused),
        ISOLATED(a_block_has_one_sound_frame),
        ISOLATED(a_declaration_is_for_gdb_alone_and_lasts_until_it_is_removed),
        ISOLATED(regions_do_not_overlap_and_no_switch_ends_them),
        ISOLATED(a_region_ends_with_its_cache_or_its_context),
        ISOLATED(too_many_live_frame_layouts_are_reported_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
