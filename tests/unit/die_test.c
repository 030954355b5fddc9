/* The DIE writer, read back by libdw. */
#include "support.h"

#include "elf/die.h"
#include "gdb/symfile/growing_elf.h"

#include <elfutils/libdw.h>

enum {
    FIRST_USER_ATTRIBUTE = 0x2000,
    SHAPES = 300 /* codes from 128 on take a second byte */
};

static void put_unit(struct buffer *info, struct abbreviations *table)
{
    put_u32(info, 0);
    put_u16(info, DWARF_VERSION);
    put_u32(info, 0);
    put_u8(info, sizeof(void *));
    struct die die;
    die_begin(&die, info, DW_TAG_compile_unit, true);
    die_end(&die, table);
    for (unsigned i = 0; i < 2 * SHAPES; i++) {
        die_begin(&die, info, DW_TAG_variable, false);
        die_number(&die, FIRST_USER_ATTRIBUTE + i % SHAPES, i);
        die_string(&die, DW_AT_name, "last");
        assert_int_equal(die_end(&die, table), 2 + i % SHAPES);
    }
    die_end_children(info);
    end_length(info, sizeof(uint32_t));
    put_u8(&table->bytes, 0);
}

static void place(struct growing_elf *elf, enum area area, const struct buffer *bytes)
{
    memcpy(area_start(elf, area), bytes->data, bytes->size);
    area_extend(elf, area, bytes->size);
}

static void each_shape_gets_one_abbreviation(void **state)
{
    (void)state;
    struct buffer info = {0};
    struct abbreviations table = {0};
    put_unit(&info, &table);
    struct growing_elf file;
    const struct elf_amounts room = {
        .bytes = {[AREA_INFO] = info.size, [AREA_ABBREVIATIONS] = table.bytes.size}};
    assert_int_equal(jitsym__growing_elf_init(&file, &room), 0);
    place(&file, AREA_INFO, &info);
    place(&file, AREA_ABBREVIATIONS, &table.bytes);

    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)file.bytes, file.size);
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Dwarf_CU *unit;
    Dwarf_Die die;
    assert_int_equal(dwarf_get_units(dwarf, NULL, &unit, NULL, NULL, &die, NULL), 0);
    unsigned count = 0;
    for (int end = dwarf_child(&die, &die); !end; end = dwarf_siblingof(&die, &die), count++) {
        Dwarf_Attribute attribute;
        Dwarf_Word value;
        assert_non_null(dwarf_attr(&die, FIRST_USER_ATTRIBUTE + count % SHAPES, &attribute));
        assert_int_equal(dwarf_formudata(&attribute, &value), 0);
        assert_int_equal(value, count);
        assert_string_equal(dwarf_diename(&die), "last");
    }
    assert_int_equal(count, 2 * SHAPES);
    dwarf_end(dwarf);
    elf_end(elf);
    free(file.bytes);
    abbreviations_free(&table);
    buffer_free(&info);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_shape_gets_one_abbreviation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
