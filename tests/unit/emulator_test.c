/* What emulators need beyond one guest and plain blocks. */
#include "expect.h"
#include "self_guest.h"

#include <fcntl.h>
#include <sys/mman.h>

static void add_symbol(uint32_t space, uint64_t address, uint64_t size, const char *name)
{
    assert_int_equal(
        jitsym_add_symbols(js, space, &(struct jitsym_symbol){address, size, name, 0}, 1), 0);
}

static void expect_name(uint32_t space, uint64_t pc, const char *name)
{
    struct jitsym_block block = guest_block(1000, 1, &(struct jitsym_insn){.guest_pc = pc}, 1);
    block.space = space;
    add(block);
    assert_memory_equal(gdb_view_of(arena + 1000).symbol, name, strlen(name));
}

static void address_spaces_keep_their_guests_apart(void)
{
    open_with(USUAL_OUTPUTS);
    add_symbol(1, 0x100, 8, "in_one");
    add_symbol(2, 0x100, 8, "in_two");
    add_symbol(JITSYM_ALL_SPACES, 0x900, 8, "kernel");
    expect_name(1, 0x104, "in_one+0x4");
    expect_name(2, 0x100, "in_two");
    expect_name(0, 0x100, "guest-0x100");
    expect_name(2, 0x900, "kernel");
    assert_int_equal(jitsym_unload(js, 2, 0, UINT64_MAX), 0);
    expect_name(2, 0x100, "guest-0x100");
    expect_name(1, 0x100, "in_one");
    expect_name(2, 0x900, "kernel");
}

static void listed_symbols_leave_their_gaps_to_others(void)
{
    const struct jitsym_symbol symbols[] = {
        {0x300, 0, "last", 0}, {0x100, 0, "first", 0}, {0x200, 4, "sized", 0}};
    open_with(USUAL_OUTPUTS);
    add_symbol(0, 0x280, 4, "older");
    assert_int_equal(jitsym_add_symbols(js, 0, symbols, COUNT_OF(symbols)), 0);
    expect_name(0, 0x1ff, "first+0xff");
    expect_name(0, 0x204, "guest-0x204");
    expect_name(0, 0x280, "older");
    expect_name(0, 0x400, "last+0x100");
    expect_name(0, 0x10300, "guest-0x10300");
    assert_int_equal(jitsym_add_symbols(js, 0, &(struct jitsym_symbol){0}, 1), -EINVAL);
    assert_logged("symbols[0].name");
}

static void unloading_in_a_gap_keeps_the_symbols_around_it(void)
{
    const struct jitsym_symbol ends[] = {{0x1000, 16, "low", 0}, {0x9000, 16, "high", 0}};
    open_with(USUAL_OUTPUTS);
    assert_int_equal(jitsym_add_symbols(js, 0, ends, COUNT_OF(ends)), 0);
    assert_int_equal(jitsym_unload(js, 0, 0x1010, 0x9000 - 0x1010), 0);
    expect_name(0, 0x1000, "low");
    assert_int_equal(jitsym_unload(js, 0, 0x1010, 0x9001 - 0x1010), 0);
    expect_name(0, 0x9000, "guest-0x9000");
}

static void guests_come_by_descriptor_or_memory_and_go_while_blocks_live(void)
{
    size_t size;
    char *bytes = read_file(SELF, &size);
    const struct jitsym_guest ways[] = {
        {sizeof *ways, .bytes = bytes, .size = size, .bias = self_bias()},
        {sizeof *ways, .flags = JITSYM_GUEST_FD, .fd = open(SELF, O_RDONLY), .bias = self_bias()}};
    setenv("JITSYM", "catalog", 1);
    open_with(USUAL_OUTPUTS);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        assert_int_equal(jitsym_load_guest(js, &ways[i]), 0);
        memset(bytes, 0, size);
        add_pc(i, ALPHA);
        assert_int_equal(jitsym_unload(js, 0, BETA, 1), 0);
        assert_int_equal(gdb_symbol_count(), i + 1);
    }
    for (size_t i = 0; i < 100; i++)
        add_pc(100 + i, ALPHA);
    expect_at(0, "guest_alpha", "self_guest.c", ALPHA_LINE);
    expect_at(1, "guest_alpha", "self_guest.c", ALPHA_LINE);
    expect_name(0, ALPHA, "guest-0x");
    assert_int_equal(lseek(ways[1].fd, 0, SEEK_CUR), 0);
    free(bytes);
}

/* Reuses its buffer, as a caller may. */
static void resolve(void *buffer, uint32_t space, uint64_t pc, struct jitsym_place *place)
{
    if (pc >= 0x300)
        return;
    snprintf(buffer, 32, "rom_%u_%x", space, (unsigned)pc >> 8);
    *place = (struct jitsym_place){sizeof *place, buffer, pc & ~0xffU, buffer, pc % 256 + 1};
}

static void a_resolver_and_a_prefix_name_the_rest(void)
{
    char buffer[32];
    const struct jitsym_insn insns[] = {{0x100, 0, 0}, {0x204, 1, 0}, {0x300, 2, 0}, {0x280, 3, 0}};
    struct jitsym_options options = options_for(USUAL_OUTPUTS);
    options.resolve = resolve;
    options.resolve_data = buffer;
    options.prefix = "arm9_";
    assert_int_equal(jitsym_open(&options, &js), 0);
    add_symbol(0, 0x280, 4, "listed");
    add(guest_block(0, 4, insns, COUNT_OF(insns)));
    add(named_block("stub", 4, 4));
    expect_at(0, "arm9_rom_0_1", "rom_0_1", 1);
    expect_at(1, "arm9_rom_0_2+0x4", "rom_0_2", 5);
    expect_at(2, "arm9_guest-0x300", NULL, 0);
    expect_at(3, "arm9_listed", NULL, 0);
    expect_at(4, "arm9_stub", NULL, 0);
}

static void a_mirror_from_before_any_output_reaches_the_resolver(void)
{
    char buffer[32];
    struct jitsym_options options = options_for(0);
    options.resolve = resolve;
    options.resolve_data = buffer;
    assert_int_equal(jitsym_open(&options, &js), 0);
    assert_int_equal(jitsym_add_mirror(js, 0, 0x8000, 0x1000, 0), 0);
    assert_int_equal(jitsym_set_outputs(js, USUAL_OUTPUTS), 0);
    add(guest_block(0, 1, &(struct jitsym_insn){.guest_pc = 0x8204}, 1));
    expect_at(0, "rom_0_2+0x4", "rom_0_2", 5);
}

static void far_code_is_never_an_entry(void)
{
    open_with(USUAL_OUTPUTS);
    add_symbol(0, 0x100, 8, "function");
    struct jitsym_block far = guest_block(0, 1, &(struct jitsym_insn){.guest_pc = 0x100}, 1);
    far.flags = JITSYM_BLOCK_CONTINUES;
    add(far);
    expect_at(0, "function+0x0", NULL, 0);
    far.name = "named";
    add(far);
    expect_at(0, "named+0x0", NULL, 0);
}

static void expect_last_load(const void *address, const void *bytes, size_t count)
{
    struct dump dump = read_dump(dump_path(getpid()));
    assert_int_equal(dump.count, count);
    assert_int_equal(dump.loads[count - 1].address, (uintptr_t)address);
    assert_memory_equal(dump.loads[count - 1].code, bytes, 8);
    free_dump(&dump);
}

static void bytes_can_be_elsewhere_be_read_again_and_move(void)
{
    char *hidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct jitsym_block block = named_block("hidden", 0, 8);
    block.code = hidden;
    block.bytes = "original";
    open_with(USUAL_OUTPUTS);
    add(block);
    expect_last_load(hidden, "original", 1);
    assert_int_equal(jitsym_reread(js, hidden + 3, "patched!"), 0);
    expect_last_load(hidden, "patched!", 2);
    assert_int_equal(jitsym_move(js, hidden, hidden + 4, "overlaps"), 0);
    expect_last_load(hidden + 4, "overlaps", 3);
    assert_string_equal(gdb_view_of(hidden + 3).symbol, "");
    assert_string_equal(gdb_view_of(hidden + 11).symbol, "hidden");
    assert_int_equal(count_of(logged, "evicts"), 0);

    add(named_block("in the way", 0, 8));
    assert_int_equal(jitsym_move(js, hidden + 4, arena + 7, NULL), -EEXIST);
    assert_int_equal(jitsym_move(js, hidden + 5, arena + 8, NULL), -ENOENT);
    assert_int_equal(jitsym_reread(js, hidden, NULL), -ENOENT);
}

static void outputs_switch_while_running(void)
{
    open_with(JITSYM_PERFMAP);
    add(named_block("earlier", 0, 8));
    assert_int_equal(jitsym_set_outputs(js, JITSYM_GDB | JITSYM_JITDUMP), 0);
    assert_int_equal(jitsym_outputs(js), JITSYM_GDB | JITSYM_JITDUMP);
    expect_at(0, "earlier", NULL, 0);
    expect_last_load(arena, arena, 1);

    assert_int_equal(jitsym_set_outputs(js, 0), 0);
    assert_int_equal(gdb_entry_count(), 0);
    assert_int_equal(jitsym_set_outputs(js, JITSYM_GDB), 0);
    assert_int_equal(gdb_symbol_count(), 0);
    assert_int_equal(jitsym_set_outputs(js, JITSYM_OBSERVER), -EINVAL);
}

static void a_record_past_its_limit_is_refused(void)
{
    static char file[60000];
    static struct jitsym_line lines[4000];
    memset(file, 'f', sizeof file - 1);
    for (uint32_t i = 0; i < COUNT_OF(lines); i++)
        lines[i] = (struct jitsym_line){file, i + 1, i};
    struct jitsym_block block = named_block("wordy", 0, COUNT_OF(lines));
    block.lines = lines;
    block.line_count = COUNT_OF(lines);
    open_with(USUAL_OUTPUTS);
    assert_int_equal(jitsym_add_block(js, &block), -E2BIG);
    assert_logged("record size limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(address_spaces_keep_their_guests_apart),
        ISOLATED(listed_symbols_leave_their_gaps_to_others),
        ISOLATED(unloading_in_a_gap_keeps_the_symbols_around_it),
        ISOLATED(guests_come_by_descriptor_or_memory_and_go_while_blocks_live),
        ISOLATED(a_resolver_and_a_prefix_name_the_rest),
        ISOLATED(a_mirror_from_before_any_output_reaches_the_resolver),
        ISOLATED(far_code_is_never_an_entry),
        ISOLATED(bytes_can_be_elsewhere_be_read_again_and_move),
        ISOLATED(outputs_switch_while_running),
        ISOLATED(a_record_past_its_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
