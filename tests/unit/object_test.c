/* jitsym_add_object(): what each output gets, how an object ends, and what is refused. */
#include "expect.h"
#include "objects.h"

#include "util/host_memory.h"

#include <glob.h>
#include <sys/mman.h>

enum {
    FAR = 8192,
    EMPTY_ENTRIES = 2 /* that stand at both ends of the library's part of the list */
};

static const char *function_at(size_t offset)
{
    static struct jitsym_location at = JITSYM_INIT(jitsym_location);
    return jitsym_where(js, arena + offset, &at) == 0 ? at.block : "";
}

static void every_output_gets_every_function(void)
{
    open_with(USUAL_OUTPUTS);
    const struct sample sample = place_sample(0, FAR);
    unsigned char *before = memcpy(test_malloc(sample.size), sample.bytes, sample.size);
    assert_int_equal(add_sample(sample), 0);
    assert_memory_equal(before, sample.bytes, sample.size);
    test_free(before);
    memset(sample.bytes, 0, sample.size);

    expect_at(FAR, "sample_second", "object_sample.c", 16);
    assert_int_equal(own_load_count(), SAMPLE_FUNCTIONS);
    assert_string_equal(function_at(0), "sample_first");
    size_t size;
    char *map = read_file(map_path(getpid()), &size);
    assert_int_equal(count_of(map, " sample_"), SAMPLE_FUNCTIONS);
    free(map);
    assert_string_equal(logged, "");
}

static void the_other_functions_outlive_one_that_goes(void)
{
    open_with(JITSYM_GDB);
    assert_int_equal(add_sample(place_sample(0, FAR)), 0);
    assert_int_equal(jitsym_remove(js, arena + FAR, 1), 0);
    assert_string_equal(gdb_view_of(arena).symbol, "sample_first");
    assert_string_equal(gdb_view_of(arena + FAR).symbol, "");
    assert_int_equal(jitsym_move(js, arena + 2 * (size_t)FAR, arena + FAR, NULL), 0);
    assert_string_equal(gdb_view_of(arena + FAR).symbol, "sample_third");
    assert_int_equal(jitsym_flush(js), 0);
    assert_int_equal(gdb_entry_count(), EMPTY_ENTRIES);
}

static void blocks_and_objects_evict_each_other(void)
{
    open_with(JITSYM_GDB);
    for (size_t offset = 0; offset <= 4 * (size_t)FAR; offset += FAR / 2)
        add(named_block("block", offset, 4));
    assert_int_equal(add_sample(place_sample(FAR, FAR)), 0);
    assert_logged("sample_first at");
    assert_string_equal(gdb_view_of(arena + FAR).symbol, "sample_first");
    assert_string_equal(gdb_view_of(arena + FAR + FAR / 2).symbol, "block");
    assert_int_equal(add_sample(place_sample(0, FAR)), 0);
    assert_string_equal(gdb_view_of(arena + FAR).symbol, "sample_second");
    assert_string_equal(gdb_view_of(arena + 3 * (size_t)FAR).symbol, "sample_third");
    add(named_block("newer", FAR, 4));
    assert_string_equal(gdb_view_of(arena + FAR).symbol, "newer");
    assert_string_equal(gdb_view_of(arena).symbol, "sample_first");
}

static void two_contexts_may_have_the_same_object(void)
{
    open_with(JITSYM_GDB);
    struct jitsym *other;
    const struct jitsym_options options = options_for(JITSYM_GDB);
    assert_int_equal(jitsym_open(&options, &other), 0);
    const struct sample sample = place_sample(0, 128);
    assert_int_equal(add_sample(sample), 0);
    assert_int_equal(jitsym_add_object(other, sample.bytes, sample.size), 0);
    assert_int_equal(jitsym_remove(js, arena, 1), 0);
    jitsym_close(other);
    assert_string_equal(gdb_view_of(arena).symbol, "");
    assert_string_equal(gdb_view_of(arena + 128).symbol, "sample_second");
}

static void outputs_that_come_later_get_what_is_left(void)
{
    open_with(JITSYM_RECORDS);
    assert_int_equal(add_sample(place_sample(0, 256)), 0);
    assert_int_equal(add_sample(place_sample(FAR, 256)), 0);
    assert_int_equal(jitsym_remove(js, arena, 1), 0);
    assert_int_equal(jitsym_set_outputs(js, USUAL_OUTPUTS), 0);
    assert_int_equal(own_load_count(), 2 * SAMPLE_FUNCTIONS - 1);
    assert_string_equal(gdb_view_of(arena).symbol, "");
    expect_at(256, "sample_second", "object_sample.c", 16);
    expect_at(FAR + 256, "sample_second", "object_sample.c", 16);

    assert_int_equal(jitsym_set_outputs(js, 0), 0);
    assert_int_equal(jitsym_set_outputs(js, JITSYM_GDB), 0);
    assert_int_equal(gdb_entry_count(), EMPTY_ENTRIES);
}

static void an_image_gets_every_function(void)
{
    void *cache;
    open_with(JITSYM_IMAGE);
    assert_int_equal(jitsym_cache_map(js, NULL, 1 << 16, PROT_READ | PROT_WRITE, &cache), 0);
    assert_int_equal(add_sample(place_sample((uintptr_t)cache - (uintptr_t)arena, FAR)), 0);
    assert_int_equal(jitsym_sync(js), 0);
    glob_t found;
    assert_int_equal(glob("jit-image-*", 0, NULL, &found), 0);
    size_t size;
    char *image = read_file(*found.gl_pathv, &size);
    static const char *const names[] = {"sample_first", "sample_third", "sample_inlined"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_non_null(memmem(image, size, names[i], strlen(names[i])));
    free(image);
    globfree(&found);
}

static void thousands_come_and_go(void)
{
    const size_t count = 3000;
    const size_t distance = 256;
    open_with(JITSYM_RECORDS);
    for (size_t i = count; i--;)
        assert_int_equal(add_sample(place_sample(i * SAMPLE_FUNCTIONS * distance, distance)), 0);
    for (size_t i = 0; i < count; i += 2)
        assert_int_equal(jitsym_remove(js, arena + i * SAMPLE_FUNCTIONS * distance, 1), 0);
    for (size_t i = 0; i < count; i++)
        assert_string_equal(function_at(i * SAMPLE_FUNCTIONS * distance),
                            i % 2 ? "sample_first" : "");
}

static void expect_refusal(struct sample sample, int error, const char *cause)
{
    *logged = '\0';
    assert_int_equal(add_sample(sample), error);
    assert_logged(cause);
    assert_int_equal(own_load_count(), 1);
    assert_string_equal(gdb_view_of(arena).symbol, "older");
}

static void bad_objects_are_refused_with_their_cause(void)
{
    open_with(USUAL_OUTPUTS);
    add(named_block("older", 0, 4));
    expect_refusal((struct sample){0}, -EINVAL, "is NULL");
    expect_refusal((struct sample){arena, .size = 4096}, -ENOEXEC, "not an ELF file");
    expect_refusal((struct sample){arena, .size = SIZE_MAX}, -E2BIG, "past the limit");
    expect_refusal(place_sample(0, 1), -EINVAL, "overlaps another section");
    expect_refusal(place_sample(-(uintptr_t)arena, 0), -EINVAL,
                   "no section of code has an address");

    struct sample sample = place_sample(0, FAR);
    sample.size--;
    expect_refusal(sample, -ENOEXEC, "cut short");
    sample = place_sample(0, FAR);
    sample.header->e_machine ^= 1;
    expect_refusal(sample, -ENOEXEC, "another architecture");
    sample = place_sample(0, FAR);
    sample_section(sample, ".debug_info")->sh_size = 4;
    expect_refusal(sample, -ENOEXEC, "a relocation's symbol or place");
    sample = place_sample(0, FAR);
    sample_section(sample, ".debug_abbrev")->sh_size = 4;
    expect_refusal(sample, -ENOEXEC, "cannot be read");
    sample = place_sample(0, FAR);
    sample_section(sample, ".debug_line")->sh_flags |= SHF_COMPRESSED;
    expect_refusal(sample, -ENOTSUP, "compressed");

    sample = place_sample(0, FAR);
    for (ElfW(Shdr) *each = sample_section(sample, ""); each->sh_type != SHT_SYMTAB; each++)
        *each = (ElfW(Shdr)){0};
    expect_refusal(sample, -ENODATA, "names no function");
}

static void code_that_is_not_mapped_is_refused(void)
{
    unsigned char byte;
    if (jitsym__host_memory_read(&byte, (uintptr_t)arena, 1) != 0)
        return; /* under qemu-user, the library cannot tell */
    open_with(USUAL_OUTPUTS);
    add(named_block("older", 0, 4));
    const struct sample sample = place_sample(0, FAR);
    sample_section(sample, "sample_third")->sh_addr = 4096;
    expect_refusal(sample, -EFAULT, "no code is mapped at 0x1000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(every_output_gets_every_function),
        ISOLATED(the_other_functions_outlive_one_that_goes),
        ISOLATED(blocks_and_objects_evict_each_other),
        ISOLATED(two_contexts_may_have_the_same_object),
        ISOLATED(outputs_that_come_later_get_what_is_left),
        ISOLATED(an_image_gets_every_function),
        ISOLATED(thousands_come_and_go),
        ISOLATED(bad_objects_are_refused_with_their_cause),
        ISOLATED(code_that_is_not_mapped_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
