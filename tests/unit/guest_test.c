/* Blocks of guest PCs. */
#include "expect.h"
#include "self_guest.h"

static const char source[] = "self_guest.c";

static void open_with_self(void)
{
    open_with(USUAL_OUTPUTS);
    assert_int_equal(jitsym_load_elf(js, SELF, self_bias()), 0);
}

static void each_stretch_goes_to_its_own_function(void)
{
    const struct jitsym_insn insns[] = {{BETA + 2, 0, 0},  {BETA + 1, 2, 0},  {ALPHA, 4, 0},
                                        {ALPHA + 1, 5, 0}, {ALPHA + 2, 6, 0}, {ALPHA, 8, 0},
                                        {0x20, 10, 0},     {0x24, 12, 0},     {BETA + 3, 14, 0}};
    open_with_self();
    add(guest_block(0, 16, insns, COUNT_OF(insns)));
    expect_at(3, "guest_beta+0x2", source, BETA_LINE);
    expect_at(7, "guest_alpha", source, ALPHA_LINE);
    expect_at(9, "guest_alpha", source, ALPHA_LINE);
    expect_at(13, "guest-0x20", NULL, 0);
    expect_at(15, "guest_beta+0x3", source, BETA_LINE);
    assert_int_equal(own_load_count(), 5);
}

static void an_entry_without_host_code_is_still_the_entry(void)
{
    const struct jitsym_insn insns[] = {
        {BETA, 0, 0}, {ALPHA, 0, 0}, {ALPHA + 1, 0, 0}, {BETA, 4, 0}};
    open_with_self();
    add(guest_block(0, 4, insns, COUNT_OF(insns)));
    expect_at(0, "guest_alpha", source, ALPHA_LINE);
    assert_int_equal(own_load_count(), 1);
}

static void code_without_a_guest_pc_has_a_function_but_no_line(void)
{
    const struct jitsym_insn insns[] = {{BETA, 0, JITSYM_INSN_NO_PC},
                                        {ALPHA, 2, 0},
                                        {BETA, 4, JITSYM_INSN_NO_PC},
                                        {ALPHA + 1, 6, 0}};
    open_with_self();
    add(guest_block(0, 8, insns, COUNT_OF(insns)));
    expect_at(1, "guest_alpha", NULL, 0);
    expect_at(2, "guest_alpha", source, ALPHA_LINE);
    expect_at(5, "guest_alpha", NULL, 0);
    expect_at(7, "guest_alpha", source, ALPHA_LINE);
}

static void the_callers_name_stands_over_the_guests_lines(void)
{
    const struct jitsym_insn insns[] = {{ALPHA + 1, 0, 0}, {BETA, 4, 0}};
    struct jitsym_block block = guest_block(0, 8, insns, COUNT_OF(insns));
    block.name = "trace_7";
    open_with_self();
    add(block);
    expect_at(0, "trace_7", source, ALPHA_LINE);
    expect_at(4, "trace_7", source, BETA_LINE);
}

static void the_bias_moves_the_guest(void)
{
    const uint64_t shift = UINT64_C(0xffff000000000000);
    open_with(USUAL_OUTPUTS);
    assert_int_equal(jitsym_load_elf(js, SELF, self_bias() + shift), 0);
    add_pc(0, ALPHA + shift);
    add_pc(1, ALPHA);
    expect_at(0, "guest_alpha", source, ALPHA_LINE);
    assert_memory_equal(gdb_view_of(arena + 1).symbol, "guest-0x", strlen("guest-0x"));
}

static void data_has_no_neighbours_name(void)
{
    open_with_self();
    add_pc(0, (uintptr_t)source);
    assert_memory_equal(gdb_view_of(arena).symbol, "guest-0x", strlen("guest-0x"));
}

static void expect_refused(const char *path, int error, const char *cause)
{
    *logged = '\0';
    assert_int_equal(jitsym_load_elf(js, path, 0), error);
    assert_logged(path);
    assert_logged(cause);
}

static void a_bad_guest_is_named_with_the_cause(void)
{
    size_t size;
    char *self = read_file(SELF, &size);
    write_file("half", self, size / 2);
    write_file("text", "#!/bin/sh\n", strlen("#!/bin/sh\n"));
    write_file("empty", "", 0);
    free(self);

    open_with(USUAL_OUTPUTS);
    expect_refused("missing", -ENOENT, "No such file");
    expect_refused("half", -ENOEXEC, "cut short");
    expect_refused("text", -ENOEXEC, "not an ELF file");
    expect_refused("empty", -ENOEXEC, "not an ELF file");
    expect_refused("/tmp", -ENOEXEC, "not a regular file");
    add_pc(0, 0xABC0);
    expect_at(0, "guest-0xabc0", NULL, 0);
}

static void a_guest_that_is_cut_after_loading_keeps_its_names(void)
{
    size_t size;
    char *self = read_file(SELF, &size);
    write_file("guest", self, size);
    free(self);
    open_with(USUAL_OUTPUTS);
    assert_int_equal(jitsym_load_elf(js, "guest", self_bias()), 0);
    write_file("guest", "", 0);
    add_pc(0, BETA);
    expect_at(0, "guest_beta", source, BETA_LINE);
}

static void the_catalog_can_be_forced(void)
{
    open_with_self();
    assert_int_equal(gdb_symbol_count(), 0);
    jitsym_close(js);
    setenv("JITSYM", "catalog", 1);
    open_with_self();
    assert_true(gdb_symbol_count() > 100);
    assert_int_equal(own_load_count(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(each_stretch_goes_to_its_own_function),
        ISOLATED(an_entry_without_host_code_is_still_the_entry),
        ISOLATED(code_without_a_guest_pc_has_a_function_but_no_line),
        ISOLATED(the_callers_name_stands_over_the_guests_lines),
        ISOLATED(the_bias_moves_the_guest),
        ISOLATED(data_has_no_neighbours_name),
        ISOLATED(a_bad_guest_is_named_with_the_cause),
        ISOLATED(a_guest_that_is_cut_after_loading_keeps_its_names),
        ISOLATED(the_catalog_can_be_forced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
