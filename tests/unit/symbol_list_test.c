/* What a list tells the rest of the library besides names: its variables and its architecture. */
#include "api/registry.h"
#include "guest/formats/format.h"
#include "guest/formats/list.h"

#include <elf.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#define LD_MAP                                                                                     \
    "*default* 0x0 0xffffffff\n"                                                                   \
    ".text 0x1000 0x20\n .text 0x1000 0x20 a.o\n 0x1001 main\n"                                    \
    ".plt 0x1020 0x10\n .plt 0x1020 0x10 a.o\n 0x1020 puts\n"                                      \
    ".data 0x2000 0x10\n .data 0x2000 0x10 a.o\n 0x2000 score\n 0x2005 flag\n"

static struct module *read_text_for(uint16_t elf_machine, const char *text)
{
    const struct jitsym_guest request = {.bytes = text, .size = strlen(text)};
    const struct guest_options options = {.elf_machine = elf_machine, .log = &(struct logger){0}};
    const struct guest_set set = {0};
    struct guest_load load = begin_guest_load(&request, &options, &set);
    assert_int_equal(jitsym__text_module_read(&load), 0);
    return load.module;
}

/* `wanted` has "START-END NAME;" for each variable. */
static void expect_variables(const char *text, const char *wanted)
{
    struct module *module = read_text_for(EM_ARM, text);
    char found[256] = "";
    FOR_EACH (data, &module->data) {
        size_t length = strlen(found);
        snprintf(found + length, sizeof found - length, "%" PRIx64 "-%" PRIx64 " %s;", data->start,
                 data->end, data->name);
    }
    assert_string_equal(found, wanted);
    jitsym__module_release(module);
}

static void each_format_has_its_variables(void **state)
{
    (void)state;
    const char *wanted = "2000-2005 score;2005-2010 flag;";
    expect_variables("0x2005 d flag\n1000 T main\n2000 B __bss_start\n2000 B score\n2010 B _end\n",
                     wanted);
    expect_variables("0x1000 T main\n2000 D score [disk]\n2005 b flag [disk]\n2010 t f [net]\n",
                     wanted);
    expect_variables(LD_MAP, wanted);
    expect_variables("VMA LMA Size Align Out In Symbol\n1000 0 20 4 a.o:(.text)\n1000 0 4 1 main\n"
                     "2000 0 10 4 a.o:(.bss)\n2000 0 5 1 score\n2005 0 0 1 flag\n",
                     wanted);
    expect_variables(".text section layout\n0 20 00001000 4 main\n.data section layout\n"
                     "0 10 00002000 1 .data a.o\n0 5 00002000 4 score a.o\n5 b 00002005 1 flag\n",
                     wanted);
    expect_variables("1000 main\n2000 score\n2000 .byt:5\n2005 flag\n2005 .asc:b\n", wanted);
    expect_variables("main = 0x1000;\nscore = 0x2000; // type:u8\n"
                     "flag = 0x2005; // type:asciz size:11\n",
                     wanted);
    expect_variables("main = .text:0x1000;\nscore = .bss:0x2000; // type:label\n"
                     "flag = .bss:0x2005; // type:object size:0xB\n",
                     wanted);
    expect_variables("Name,Location,Type\nscore,ram:2000,Data Label\nflag,ram:2005,Data Label\n"
                     "port,io:2001,Data Label\nmain,ram:2010,Function\n",
                     wanted);
}

static void no_variable_covers_code(void **state)
{
    (void)state;
    expect_variables("0xf00 800 D large\n1000 20 T main\n1000 D alias\n1010 4 r table\n",
                     "f00-1000 large;");
    expect_variables("f = .text:0x0; // type:function size:4\nv = .data:0x0; // type:object\n"
                     "w = .data:0x8; // type:object\n",
                     "");
}

static void expect_architecture(const char *text, uint16_t elf_machine, uint8_t address_bits)
{
    struct module *module = read_text_for(EM_NONE, text);
    assert_int_equal(module->elf_machine, elf_machine);
    assert_int_equal(module->address_bits, address_bits);
    jitsym__module_release(module);
}

static void only_the_file_tells_its_architecture(void **state)
{
    (void)state;
    expect_architecture("ffffffff80000400 T main\n", EM_NONE, 0);
    expect_architecture("80000400 T main\n", EM_NONE, 0);
    expect_architecture("main = 0x80000400;\n", EM_NONE, 0);
    expect_architecture("main = 0x80000400; // type:func\n", EM_NONE, 32);
    expect_architecture("80000400 main,40\n", EM_NONE, 32);
    expect_architecture("7100000400 main,40\n", EM_NONE, 0);
    expect_architecture("8000400 main\n8000400 .thumb\n", EM_ARM, 32);
    expect_architecture(LD_MAP "OUTPUT(alarm elf32-tradbigmips)\n", EM_MIPS, 32);
    expect_architecture(LD_MAP ".ARM.attributes\nOUTPUT(a elf64-littleaarch64)\n", EM_AARCH64, 64);
}

static uint64_t take_first_address(struct module *module)
{
    uint64_t address = module->symbols.items[0].start;
    jitsym__module_release(module);
    return address;
}

static uint64_t first_address_in_table(uint16_t elf_machine, size_t count)
{
    static const struct jitsym_symbol symbols[] = {{0x1001, 0x10, "a", 0}, {0x1021, 0, "b", 0}};
    struct module *module = jitsym__module_new(NULL);
    assert_int_equal(jitsym__list_read(module, elf_machine, symbols, count), 0);
    return take_first_address(module);
}

static void the_machine_decides_on_the_mode_bit(void **state)
{
    (void)state;
    assert_int_equal(first_address_in_table(EM_ARM, 1), 0x1000);
    assert_int_equal(first_address_in_table(EM_MIPS, 1), 0x1000);
    assert_int_equal(first_address_in_table(EM_NONE, 1), 0x1001);
    assert_int_equal(first_address_in_table(EM_NONE, 2), 0x1000);
    assert_int_equal(first_address_in_table(EM_386, 2), 0x1001);
    assert_int_equal(take_first_address(read_text_for(EM_MIPS, "1001 a\n1020 b\n")), 0x1000);
    assert_int_equal(take_first_address(read_text_for(EM_68K, "1001 a\n1021 b\n")), 0x1001);
}

static void a_64_bit_machine_keeps_both_forms_of_an_address(void **state)
{
    (void)state;
    struct module *module = read_text_for(EM_RISCV, "80000000 firmware\nffffffff80000000 kernel\n");
    assert_int_equal(module->symbols.count, 2);
    assert_int_equal(module->address_bits, 0);
    jitsym__module_release(module);
}

static void readings_for_two_machines_share_a_label_but_no_module(void **state)
{
    (void)state;
    struct module *unknown = read_text_for(EM_NONE, "1001 a\n");
    struct module *arm = read_text_for(EM_ARM, "1001 a\n");
    assert_int_equal(unknown->label_id, arm->label_id);
    assert_memory_not_equal(&unknown->digest, &arm->digest, sizeof arm->digest);
    jitsym__module_release(unknown);
    jitsym__module_release(arm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_has_its_variables),
        cmocka_unit_test(no_variable_covers_code),
        cmocka_unit_test(only_the_file_tells_its_architecture),
        cmocka_unit_test(the_machine_decides_on_the_mode_bit),
        cmocka_unit_test(a_64_bit_machine_keeps_both_forms_of_an_address),
        cmocka_unit_test(readings_for_two_machines_share_a_label_but_no_module)};
    return jitsym__registry_init() != 0 || cmocka_run_group_tests(tests, NULL, NULL);
}
