/* The calls that only profiles need: the chain of guest calls, the listing, and sources. */
#include "expect.h"
#include "self_guest.h"

#include <glob.h>

static void open_profiled(uint32_t flags)
{
    extra_flags = flags;
    open_with(USUAL_OUTPUTS);
    assert_int_equal(jitsym_load_elf(js, SELF, self_bias()), 0);
}

static void there_is_no_chain_unless_it_is_asked_for(void)
{
    assert_null(jitsym_call_table(NULL));
    assert_null(jitsym_call_token(NULL, 0, ALPHA));
    open_profiled(0);
    assert_null(jitsym_call_table(js));
    assert_null(jitsym_call_token(js, 0, ALPHA));
    void *bottom = &bottom;
    void *stack = &stack;
    assert_int_equal(jitsym_call_room(js, 0, &bottom, &stack), -ENOENT);
    assert_true(!bottom && !stack);
    assert_int_equal(own_load_count(), 0);
}

struct room {
    char *bottom, *stack;
};

static struct room room_of(uint32_t cpu)
{
    void *bottom;
    void *stack;
    assert_int_equal(jitsym_call_room(js, cpu, &bottom, &stack), 0);
    return (struct room){bottom, stack};
}

static void each_cpu_keeps_a_room_of_its_own(void)
{
    open_profiled(JITSYM_STACKS);
    struct room first = room_of(0);
    struct room last = room_of(1023);
    memset(first.bottom, 1, 64);
    memset(room_of(1).bottom, 2, 64);
    memset(last.bottom, 3, 64);
    assert_int_equal(room_of(0).bottom[63], 1);
    assert_ptr_equal(room_of(1023).stack, last.stack);
#ifdef __aarch64__
    char *table = jitsym_call_table(js);
    assert_true(last.stack < first.stack && first.stack <= table);
    assert_true(table + JITSYM_CALL_MASK < first.bottom && last.bottom < (char *)&table);
    last.stack[-1] = last.stack[-(7 << 20)] = 1;
#else
    assert_null(first.stack);
#endif
}

static void a_room_is_refused_with_the_cause(void)
{
    open_profiled(JITSYM_STACKS);
    void *place;
    assert_int_equal(jitsym_call_room(js, 0, &place, NULL), -EINVAL);
    assert_logged("stack is NULL");
    assert_int_equal(jitsym_call_room(js, 1024, &place, &place), -E2BIG);
    assert_logged("only 1024 CPUs");
}

static void the_table_holds_a_call_at_any_stack_pointer_and_outlives_its_context(void)
{
    open_profiled(JITSYM_STACKS);
    char *table = jitsym_call_table(js);
    assert_ptr_equal(jitsym_call_table(js), table);
    struct jitsym_call *highest = (struct jitsym_call *)(table + (UINT64_MAX & JITSYM_CALL_MASK));
    *highest = (struct jitsym_call){table, table};
    jitsym_close(js);
    assert_null(highest->token);
    open_profiled(JITSYM_STACKS);
    assert_ptr_equal(jitsym_call_table(js), table);
}

static void a_token_is_made_once_and_survives_a_flush(void)
{
    open_profiled(JITSYM_STACKS);
    const char *token = jitsym_call_token(js, 0, ALPHA + 1);
    assert_int_equal(jitsym_flush(js), 0);
    assert_ptr_equal(jitsym_call_token(js, 0, ALPHA + 1), token);
    assert_ptr_not_equal(jitsym_call_token(js, 0, BETA + 1), token);
    assert_int_equal(own_load_count(), 2);
    assert_string_equal(gdb_view_of(token).symbol, "guest_alpha+0x1");
    assert_string_equal(gdb_view_of(token - 1).symbol, "guest_alpha+0x1");
}

static void other_code_at_a_pc_gets_another_token(void)
{
    open_profiled(JITSYM_STACKS);
    const void *before = jitsym_call_token(js, 0, ALPHA + 1);
    assert_int_equal(jitsym_add_symbols(js, 0, &(struct jitsym_symbol){ALPHA, 8, "overlay", 0}, 1),
                     0);
    assert_string_equal(gdb_view_of(jitsym_call_token(js, 0, ALPHA + 1)).symbol, "overlay+0x1");
    assert_string_equal(gdb_view_of(before).symbol, "guest_alpha+0x1");
}

static void tokens_fill_more_than_one_cache(void)
{
    open_profiled(JITSYM_STACKS);
    const void *token = NULL;
    for (uint64_t pc = 1; pc <= 0x20001; pc++)
        token = jitsym_call_token(js, 0, pc);
    assert_string_equal(gdb_view_of(token).symbol, "guest-0x20001+0x0");
}

static void expect_file(const char *pattern, const char *text)
{
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    char *contents = read_file(found.gl_pathv[found.gl_pathc - 1], &(size_t){0});
    assert_string_equal(contents, text);
    free(contents);
    globfree(&found);
}

static void disassemble(void *data, uint32_t space, uint64_t pc, char *text, size_t size)
{
    snprintf(text, size, "%s\t%u,%d\n", (const char *)data, space, (int)pc);
}

static void the_listing_has_each_instruction_once_as_plain_text(void)
{
    struct jitsym_options options = options_for(USUAL_OUTPUTS);
    options.flags = JITSYM_LISTING | JITSYM_SOURCE_FILES;
    options.disassemble = disassemble;
    options.disassemble_data = "op\x1b";
    assert_int_equal(jitsym_open(&options, &js), 0);
    assert_int_equal(jitsym_add_symbols(js, 0, &(struct jitsym_symbol){16, 8, "fn", 0}, 1), 0);
    const struct jitsym_insn insns[] = {{20, 0, 0}, {24, 1, 0}, {20, 2, 0}};
    add(guest_block(0, 3, insns, 3));
    add(guest_block(8, 2, insns, 2));
    expect_at(9, "guest-0x18", "guest-listing.s", 2);
    expect_at(2, "fn+0x4", "guest-listing.s", 1);
    expect_file("jit-sources-*/*/guest-listing.s",
                "0x14 <fn+4>:  op\\x1b 0,20\n0x18:  op\\x1b 0,24\n");
}

static void add_block_in(const char *file)
{
    struct jitsym_block block = named_block("block", 0, 4);
    block.lines = &(struct jitsym_line){file, 1, 0};
    block.line_count = 1;
    add(block);
}

static void a_sources_name_never_chooses_where_its_file_goes(void)
{
    open_profiled(JITSYM_SOURCE_FILES);
    assert_int_equal(jitsym_add_source(js, "../../escape", "one", 3), 0);
    assert_int_equal(jitsym_add_source(js, "unused", "two", 3), 0);
    add_block_in("../../escape");
    expect_file("jit-sources-*/*/*", "one\n");
    assert_int_equal(jitsym_add_source(js, "../../escape", "three", 5), 0);
    add_block_in("../../escape");
    expect_file("jit-sources-*/*/*", "three\n");
    assert_int_equal(jitsym_add_source(js, "unused", NULL, 0), 0);
    add_block_in("unused");
    expect_file("jit-sources-*/*/*", "three\n");
}

static void a_bad_source_is_refused_with_the_cause(void)
{
    open_profiled(0);
    assert_int_equal(jitsym_add_source(js, "", "text", 4), -EINVAL);
    assert_logged("name is missing");
    assert_int_equal(jitsym_add_source(js, "guest-listing.s", "text", 4), -EINVAL);
    assert_logged("which the library writes");
    assert_int_equal(jitsym_add_source(js, "large", "text", (256 << 20) + 1), -E2BIG);
    assert_logged("268435456");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(there_is_no_chain_unless_it_is_asked_for),
        ISOLATED(each_cpu_keeps_a_room_of_its_own),
        ISOLATED(a_room_is_refused_with_the_cause),
        ISOLATED(the_table_holds_a_call_at_any_stack_pointer_and_outlives_its_context),
        ISOLATED(a_token_is_made_once_and_survives_a_flush),
        ISOLATED(other_code_at_a_pc_gets_another_token),
        ISOLATED(tokens_fill_more_than_one_cache),
        ISOLATED(the_listing_has_each_instruction_once_as_plain_text),
        ISOLATED(a_sources_name_never_chooses_where_its_file_goes),
        ISOLATED(a_bad_source_is_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
