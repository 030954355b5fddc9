/* Loads of the same contents share one module, and a space shows its newest mapping. */
#include "expect.h"
#include "self_guest.h"

enum {
    SPACES = 5
};

static void load_into(uint32_t space, const char *path)
{
    const struct jitsym_guest guest = {
        .struct_size = sizeof guest, .path = path, .bias = self_bias(), .space = space};
    assert_int_equal(jitsym_load_guest(js, &guest), 0);
}

static void expect_name(uint32_t space, uint64_t pc, const char *name)
{
    struct jitsym_block block = guest_block(0, 1, &(struct jitsym_insn){.guest_pc = pc}, 1);
    block.space = space;
    add(block);
    assert_string_equal(gdb_view_of(arena).symbol, name);
    assert_int_equal(jitsym_flush(js), 0);
}

/* Each module has one catalog, so the catalogs' symbols count the modules. */
static void a_module_lasts_until_its_last_mapping_goes(void)
{
    setenv("JITSYM", "catalog", 1);
    open_with(JITSYM_GDB);
    load_into(0, SELF);
    size_t of_one = gdb_symbol_count();
    for (uint32_t space = 1; space < SPACES; space++)
        load_into(space, SELF);
    for (uint32_t space = 0; space < SPACES; space++) {
        assert_int_equal(gdb_symbol_count(), of_one);
        expect_name(space, ALPHA, "guest_alpha");
        assert_int_equal(jitsym_unload(js, space, ALPHA, 1), 0);
    }
    assert_int_equal(gdb_symbol_count(), 0);
}

static void a_file_that_is_rebuilt_to_the_same_size_is_another_module(void)
{
    size_t size;
    char *self = read_file(SELF, &size);
    open_with(JITSYM_GDB);
    write_file("guest", self, size);
    load_into(1, "guest");
    for (char *name = self; (name = memmem(name, self + size - name, "guest_alpha", 11));)
        *name = 'q';
    write_file("guest", self, size);
    free(self);
    load_into(2, "guest");
    expect_name(1, ALPHA, "guest_alpha");
    expect_name(2, ALPHA, "quest_alpha");
}

static void add_symbol(uint64_t address, uint64_t size, const char *name)
{
    const struct jitsym_symbol symbol = {address, size, name, 0};
    assert_int_equal(jitsym_add_symbols(js, 0, &symbol, 1), 0);
}

static void unloading_uncovers_what_was_hidden(void)
{
    open_with(JITSYM_GDB);
    add_symbol(0x100, 0x100, "oldest");
    add_symbol(0x180, 0x100, "middle");
    add_symbol(0x1c0, 0x100, "newest");
    expect_name(0, 0x1d0, "newest+0x10");
    expect_name(0, 0x190, "middle+0x10");
    assert_int_equal(jitsym_unload(js, 0, 0x2a0, 1), 0);
    expect_name(0, 0x1d0, "middle+0x50");
    assert_int_equal(jitsym_unload(js, 0, 0x240, 1), 0);
    expect_name(0, 0x1d0, "oldest+0xd0");
    expect_name(0, 0x240, "guest-0x240");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(a_module_lasts_until_its_last_mapping_goes),
        ISOLATED(a_file_that_is_rebuilt_to_the_same_size_is_another_module),
        ISOLATED(unloading_uncovers_what_was_hidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
