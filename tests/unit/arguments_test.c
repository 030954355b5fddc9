/* Wrong arguments, structs of other sizes, and contexts with every output off. */
#include "expect.h"

#include <signal.h>

static void expect_refused(const struct jitsym_block *block, int error, const char *field)
{
    *logged = '\0';
    errno = EDOM;
    assert_int_equal(jitsym_add_block(js, block), error);
    assert_int_equal(errno, EDOM);
    assert_logged(field);
    assert_int_equal(own_load_count(), 1);
    assert_int_equal(gdb_symbol_count(), 1);
    assert_string_equal(gdb_view_of(arena).symbol, "kept");
}

#define REFUSED(error, field, ...)                                                                 \
    do {                                                                                           \
        struct jitsym_block block = named_block("new", 0, 16);                                     \
        __VA_ARGS__;                                                                               \
        expect_refused(&block, error, field);                                                      \
    } while (0)

static void open_with_a_block(void)
{
    open_with(USUAL_OUTPUTS);
    add(named_block("kept", 0, 16));
}

static void wrong_fields_are_named_and_change_nothing(void)
{
    open_with_a_block();
    expect_refused(NULL, -EINVAL, "block is NULL");
    REFUSED(-EINVAL, "block.code is", block.code = NULL);
    REFUSED(-EINVAL, "block.code_size", block.code_size = 0);
    REFUSED(-EINVAL, "block.code_size", block.code_size = SIZE_MAX);
    REFUSED(-EINVAL, "block.name", block.name = NULL);
    REFUSED(-EINVAL, "block.name", block.name = "");
    REFUSED(-EINVAL, "block.flags", block.flags = 1 << 20);
    REFUSED(-EINVAL, "block.struct_size", block.struct_size = 0);
    REFUSED(-EINVAL, "block.struct_size", block.struct_size = offsetof(struct jitsym_block, lines));
}

static void wrong_arrays_are_named_and_change_nothing(void)
{
    const struct jitsym_insn insns[] = {{1, 8, 0}, {2, 4, 0}, {3, 17, 0}, {4, 0, 1 << 9}};
    const struct jitsym_line lines[] = {{"f", 1, 8}, {"f", 2, 4}, {"f", 3, 16}};
    const struct jitsym_frame_step step = {.rule = 9};
    const struct jitsym_frame frame = {sizeof frame, &step, 1};
    open_with_a_block();
    REFUSED(-EINVAL, "block.insns is NULL", block.insn_count = 1);
    REFUSED(-EINVAL, "insns[1].host_offset decreases", block.insns = insns; block.insn_count = 2);
    REFUSED(-EINVAL, "insns[1].host_offset is 17", block.insns = insns + 1; block.insn_count = 2);
    REFUSED(-EINVAL, "insns[0].flags", block.insns = insns + 3; block.insn_count = 1);
    REFUSED(-EINVAL, "lines[1].host_offset decreases", block.lines = lines; block.line_count = 2);
    REFUSED(-EINVAL, "lines[0].host_offset is 16", block.lines = lines + 2; block.line_count = 1);
    REFUSED(-EINVAL, "both", block.lines = lines; block.insns = insns;
            block.line_count = block.insn_count = 1);
    REFUSED(-EINVAL, "frame.steps[0].rule", block.frame = &frame);
}

static void limits_are_named(void)
{
    static char long_name[65537];
    memset(long_name, 'x', sizeof long_name - 1);
    const struct jitsym_line line = {long_name, 1, 0};
    open_with_a_block();
    REFUSED(-E2BIG, "block.name is past the limit of 65535", block.name = long_name);
    REFUSED(-E2BIG, "block.lines is past the limit", block.lines = &line; block.line_count = 1);
    REFUSED(-E2BIG, "block.code_size is past the limit", block.code_size = (256 << 20) + 1);
    REFUSED(-E2BIG, "block.line_count is past the limit", block.lines = &line;
            block.line_count = (1 << 20) + 1);
    add(named_block(long_name + 1, 16, 16));
}

static void older_and_newer_structs_work(void)
{
    open_with(USUAL_OUTPUTS);
    struct jitsym_block older = named_block("older", 0, 16);
    older.struct_size = offsetof(struct jitsym_block, frame);
    older.flags = UINT32_MAX;
    assert_int_equal(jitsym_add_block(js, &older), 0);

    struct {
        struct jitsym_block known;
        size_t later;
    } newer = {named_block("newer", 16, 16), 0};
    newer.known.struct_size = sizeof newer;
    assert_int_equal(jitsym_add_block(js, &newer.known), 0);
    newer.later = 1;
    assert_int_equal(jitsym_add_block(js, &newer.known), -EINVAL);
    assert_int_equal(gdb_symbol_count(), 2);
}

static void expect_machine_refused(struct jitsym_machine machine, const char *cause)
{
    static const struct jitsym_register registers[] = {{.name = "r0", .size = 8},
                                                       {.name = "r1", .size = 8},
                                                       {.name = "far", .base = 5, .size = 8}};
    struct jitsym_options options = options_for(JITSYM_GDB);
    machine.struct_size = sizeof machine;
    options.registers = registers;
    options.register_count = 3;
    options.machine = &machine;
    assert_int_equal(jitsym_open(&options, &js), -EINVAL);
    assert_logged(cause);
}

static void *map_nothing(void *cpu, uint64_t page)
{
    (void)cpu;
    (void)page;
    return NULL;
}

static void a_machine_can_have_all_that_a_debugger_uses(void)
{
    const struct jitsym_machine machine = {.struct_size = sizeof machine,
                                           .pc = &(struct jitsym_register){.size = 8},
                                           .flags =
                                               JITSYM_MACHINE_MMU | JITSYM_MACHINE_REPORTS_FAULTS,
                                           .memory_size = 4096,
                                           .leave = arena,
                                           .translate = map_nothing};
    open_with(JITSYM_RECORDS);
    assert_int_equal(jitsym_set_machine(js, &machine), 0);
    assert_string_equal(logged, "");
}

static void without_a_debugger_a_reported_signal_stays_as_it_is(void)
{
    assert_int_equal(jitsym_report_signal(NULL, SIGILL), SIGILL);
    open_with(0);
    assert_int_equal(jitsym_report_signal(js, SIGTRAP), SIGTRAP);
    assert_int_equal(jitsym_set_outputs(js, JITSYM_RECORDS | JITSYM_GDB), 0);
    errno = EXDEV;
    assert_int_equal(jitsym_report_signal(js, SIGSEGV), SIGSEGV);
    assert_int_equal(jitsym_report_signal(js, 0), 0);
    assert_int_equal(errno, EXDEV);
    assert_false(jitsym_debugger_attached(js));
}

static void wrong_machines_are_named(void)
{
    const uint16_t good[] = {0, 1, JITSYM_NO_NUMBER};
    const uint16_t spread[] = {7, 0, 7, 1, JITSYM_NO_NUMBER};
    expect_machine_refused((struct jitsym_machine){.elf_class = 3}, "machine.elf_class");
    expect_machine_refused((struct jitsym_machine){.elf_data = 3}, "machine.elf_data");
    expect_machine_refused((struct jitsym_machine){.unused = 1}, "unknown bits");
    expect_machine_refused((struct jitsym_machine){.numbers = good, .flags = 4}, "unknown bits");
    expect_machine_refused((struct jitsym_machine){.leave = arena}, "leave needs machine.pc");
    expect_machine_refused((struct jitsym_machine){.translate = map_nothing},
                           "translate needs JITSYM_MACHINE_MMU");
    expect_machine_refused((struct jitsym_machine){.numbers = good, .number_stride = 3}, "is odd");
    expect_machine_refused((struct jitsym_machine){.numbers = spread, .number_stride = 4},
                           "has 7 twice");
    expect_machine_refused((struct jitsym_machine){.numbers = (const uint16_t[]){0, 1, 2}},
                           "registers[2].base differs");
    expect_machine_refused(
        (struct jitsym_machine){.numbers = good, .pc = &(struct jitsym_register){0}},
        "machine.pc->size");
    open_with(0);
    const struct jitsym_machine numbered = {.struct_size = sizeof numbered, .numbers = good};
    assert_int_equal(jitsym_set_machine(js, &numbered), -EINVAL);
    assert_logged("machine.numbers needs options.registers");
    assert_int_equal(jitsym_set_machine(js, NULL), 0);
}

static void wrong_options_are_named(void)
{
    struct jitsym_options options = options_for(1 << 20);
    assert_int_equal(jitsym_open(&options, &js), -EINVAL);
    assert_logged("options.outputs");

    const struct jitsym_register odd = {.name = "r0", .size = 3};
    options = options_for(JITSYM_GDB);
    options.registers = &odd;
    options.register_count = 1;
    assert_int_equal(jitsym_open(&options, &js), -EINVAL);
    assert_logged("options.registers[0].size");

    options.struct_size = sizeof(size_t);
    assert_int_equal(jitsym_open(&options, &js), -EINVAL);
    assert_int_equal(jitsym_open(NULL, NULL), -EINVAL);
    assert_null(js);
}

static void expect_every_call_to_pass(struct jitsym *context)
{
    assert_int_equal(jitsym_outputs(context), 0);
    assert_int_equal(jitsym_add_block(context, NULL), 0);
    assert_int_equal(jitsym_load_elf(context, "missing", 0), 0);
    assert_int_equal(jitsym_remove(context, NULL, 1), 0);
    assert_int_equal(jitsym_flush(context), 0);
    assert_int_equal(jitsym_sync(context), 0);
    jitsym_close(context);
}

static void with_every_output_off_nothing_is_checked_or_made(void)
{
    struct jitsym *off;
    assert_int_equal(jitsym_open(NULL, &off), 0);
    assert_int_equal(gdb_entry_count(), 0);
    expect_every_call_to_pass(off);
    expect_every_call_to_pass(NULL);
    assert_int_equal(access(dump_path(getpid()), F_OK), -1);
    assert_int_equal(access(map_path(getpid()), F_OK), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(wrong_fields_are_named_and_change_nothing),
        ISOLATED(wrong_arrays_are_named_and_change_nothing),
        ISOLATED(limits_are_named),
        ISOLATED(older_and_newer_structs_work),
        ISOLATED(wrong_options_are_named),
        ISOLATED(wrong_machines_are_named),
        ISOLATED(a_machine_can_have_all_that_a_debugger_uses),
        ISOLATED(without_a_debugger_a_reported_signal_stays_as_it_is),
        ISOLATED(with_every_output_off_nothing_is_checked_or_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
