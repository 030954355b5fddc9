/* What comes and goes for ever leaves nothing behind. */
#include "support.h"

#include <malloc.h>

enum {
    ROUNDS = 40000, /* more than a region has frame layouts */
    SLACK = 128 << 10,
    X86_64_STACK_POINTER = 7
};

/* By the pages that the process has, since only some C libraries count their heap. */
static size_t memory_in_use(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    size_t pages = 0;
    FILE *status = fopen("/proc/self/statm", "r");
    assert_int_equal(fscanf(status, "%*u %zu", &pages), 1); /* NOLINT(cert-err34-c) */
    fclose(status);
    return pages * getpagesize();
}

/* A sanitizer keeps freed memory for a while, so there the rounds only have to work. */
static void expect_no_growth(void (*round)(int number))
{
    for (int number = 0; number < ROUNDS; number++)
        round(number);
    size_t before = memory_in_use();
    for (int number = ROUNDS; number < 2 * ROUNDS; number++)
        round(number);
    size_t after = memory_in_use();
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    assert_in_range(after, 0, before + SLACK);
#endif
    assert_true(before && after);
    assert_string_equal(logged, "");
}

static void set_source(int number, const char *text)
{
    char name[32];
    snprintf(name, sizeof name, "<eval %d>", number);
    assert_int_equal(jitsym_add_source(js, name, text, text ? strlen(text) : 0), 0);
}

static void replace_oldest_source(int number)
{
    set_source(number, "1 + 1\n");
    set_source(number - 100, NULL);
}

static void sources(void)
{
    open_with(JITSYM_GDB);
    expect_no_growth(replace_oldest_source);
}

static void add_block_with_new_frame(int number)
{
    const struct jitsym_frame_step step = {1, JITSYM_FRAME_CFA, X86_64_STACK_POINTER, number * 8};
    const struct jitsym_frame frame = {sizeof frame, &step, 1};
    struct jitsym_block block = named_block("block", (size_t)number % 100 * 16, 16);
    block.frame = &frame;
    assert_int_equal(jitsym_remove(js, block.code, 1), 0);
    add(block);
}

static void open_with_two_regions(void)
{
    open_with(0);
    /* One block lies on both sides of their border. */
    assert_int_equal(jitsym_unwind_region(js, arena, 100), 0);
    assert_int_equal(jitsym_unwind_region(js, arena + 100, 4096), 0);
}

static void frame_layouts(void)
{
    open_with_two_regions();
    expect_no_growth(add_block_with_new_frame);
}

static void add_block_and_renew_region(int number)
{
    add_block_with_new_frame(100 * number + 50);
    assert_int_equal(jitsym_forget_region(js, arena + 100), 0);
    assert_int_equal(jitsym_unwind_region(js, arena + 100, 4096), 0);
}

static void regions(void)
{
    open_with_two_regions();
    expect_no_growth(add_block_and_renew_region);
}

static void load_and_unload_in_new_space(int number)
{
    assert_int_equal(jitsym_add_symbols(js, number, &(struct jitsym_symbol){16, 4, "fn", 0}, 1), 0);
    assert_int_equal(jitsym_unload(js, number, 16, 1), 0);
}

static void address_spaces(void)
{
    open_with(JITSYM_GDB);
    expect_no_growth(load_and_unload_in_new_space);
}

static void declare_and_forget(int number)
{
    const struct jitsym_function function = {sizeof function, "fn", "fn.src",
                                             .first_line = number + 1, .last_line = number + 3};
    const void *handle;
    assert_int_equal(jitsym_declare(js, &function, &handle), 0);
    assert_int_equal(jitsym_remove(js, handle, 1), 0);
}

static void declarations(void)
{
    open_with(JITSYM_GDB);
    expect_no_growth(declare_and_forget);
}

static void replace_block_with_new_file(int number)
{
    char file[32];
    snprintf(file, sizeof file, "<eval %d>", number);
    struct jitsym_block block = named_block(file, (size_t)number % 100 * 16, 16);
    block.lines = &(struct jitsym_line){file, 1, 0};
    block.line_count = 1;
    assert_int_equal(jitsym_remove(js, block.code, 1), 0);
    add(block);
}

static void names_and_files_of_blocks(void)
{
    open_with(JITSYM_GDB);
    expect_no_growth(replace_block_with_new_file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(sources),        ISOLATED(frame_layouts), ISOLATED(regions),
        ISOLATED(address_spaces), ISOLATED(declarations),  ISOLATED(names_and_files_of_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
