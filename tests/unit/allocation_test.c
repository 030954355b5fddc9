/* Fails each of the library's allocations in turn. The linker routes them here. */
#include "expect.h"
#include "objects.h"
#include "self_guest.h"

#include <glob.h>
#include <malloc.h>
#include <sys/mman.h>

static long allocations_until_failure = -1;
static bool has_failed;

static bool should_fail(void)
{
    if (allocations_until_failure < 0 || allocations_until_failure-- > 0)
        return false;
    has_failed = true;
    errno = ENOMEM;
    return true;
}

/* With musl, the linker refuses a hidden wrapper of a call that a shared library makes too. */
#define WRAP(type, name, parameters, arguments)                                                    \
    type real_##name parameters __asm__("__real_" #name);                                          \
    __attribute__((visibility("default")))                                                         \
    type failing_##name parameters __asm__("__wrap_" #name);                                       \
    type failing_##name parameters                                                                 \
    {                                                                                              \
        return should_fail() ? NULL : real_##name arguments;                                       \
    }

WRAP(void *, malloc, (size_t size), (size))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, (void *old, size_t size), (old, size))
WRAP(void *, memalign, (size_t alignment, size_t size), (alignment, size))
WRAP(char *, strdup, (const char *text), (text))

struct state {
    size_t symbols, loads, map_size;
    uint32_t outputs;
};

static struct state current_state(void)
{
    struct state state = {gdb_symbol_count(), 0, 0, jitsym_outputs(js)};
    if (js) {
        state.loads = own_load_count();
        free(read_file(map_path(getpid()), &state.map_size));
    }
    return state;
}

/* Ends with the call done. It may do without memory that only saves work, as a merge's does. */
static void fail_each_allocation(int (*call)(void))
{
    for (long attempt = 0;; attempt++) {
        struct state before = current_state();
        has_failed = false;
        allocations_until_failure = attempt;
        int error = call();
        allocations_until_failure = -1;
        if (!error) {
            assert_int_not_equal(attempt, 0);
            return;
        }
        assert_true(has_failed);
        assert_int_equal(error, -ENOMEM);
        struct state after = current_state();
        assert_int_equal(after.symbols, before.symbols);
        assert_int_equal(after.loads, before.loads);
        assert_int_equal(after.map_size, before.map_size);
        assert_int_equal(after.outputs, before.outputs);
    }
}

static int open_everything(void)
{
    static const struct jitsym_frame_step step = {0, JITSYM_FRAME_CFA, 6, 16};
    struct jitsym_options options = options_for(USUAL_OUTPUTS);
    options.frame = &(struct jitsym_frame){sizeof(struct jitsym_frame), &step, 1};
    options.registers = &(struct jitsym_register){.name = "r0", .size = 8};
    options.register_count = 1;
    options.machine = &(struct jitsym_machine){.struct_size = sizeof(struct jitsym_machine),
                                               .numbers = &(uint16_t){2}};
    options.observer = &(struct jitsym_observer){.struct_size = sizeof(struct jitsym_observer)};
    setenv("JITSYM", "sysroot=/", 1);
    return jitsym_open(&options, &js);
}

static int load_self(void)
{
    return jitsym_load_elf(js, SELF, self_bias());
}

static int load_symbols(const char *text)
{
    return jitsym_load_guest(js, &(struct jitsym_guest){.struct_size = sizeof(struct jitsym_guest),
                                                        .bytes = text,
                                                        .size = strlen(text),
                                                        .flags = JITSYM_GUEST_TEXT});
}

static int load_text(void)
{
    return load_symbols("100 8 T listed\n108 D variable\n");
}

static int load_assignments(void)
{
    return load_symbols("a = 0x1000; // size:8 rom:0 segment:boot\nb = a + 8; // type:u8\n");
}

static int load_csv(void)
{
    return load_symbols("Name,Location,Type,Namespace\na,2000,Function,A\nb,2008,Data Label,\n");
}

static int load_sym(void)
{
    return load_symbols("3000 a\n3008 b\n3008 .byt:4\n");
}

static int add_symbol(void)
{
    return jitsym_add_symbols(js, 0, &(struct jitsym_symbol){0x200, 8, "added", 0}, 1);
}

/* Each of its symbols splits the older one. */
static int add_symbols_inside(void)
{
    struct jitsym_symbol symbols[20];
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        symbols[i] = (struct jitsym_symbol){0x10 + 4 * i, 2, "inner", 0};
    return jitsym_add_symbols(js, 0, symbols, COUNT_OF(symbols));
}

static void a_table_that_fails_hides_nothing(void)
{
    open_with(JITSYM_GDB);
    assert_int_equal(jitsym_add_symbols(js, 0, &(struct jitsym_symbol){0, 0x100, "outer", 0}, 1),
                     0);
    for (long attempt = 0; attempt == 0 || has_failed; attempt++) {
        has_failed = false;
        allocations_until_failure = attempt;
        int error = add_symbols_inside();
        allocations_until_failure = -1;
        assert_int_equal(error, has_failed ? -ENOMEM : 0);
        add(guest_block(0, 1, &(struct jitsym_insn){.guest_pc = 0x10}, 1));
        assert_string_equal(gdb_view_of(arena).symbol, error ? "outer+0x10" : "inner");
    }
    allocations_until_failure = 0;
    assert_int_equal(jitsym_unload(js, 0, 0x10, 1), 0);
    allocations_until_failure = -1;
    add(guest_block(0, 1, &(struct jitsym_insn){.guest_pc = 0x10}, 1));
    assert_string_equal(gdb_view_of(arena).symbol, "guest-0x10");
}

static int add_mirror(void)
{
    return jitsym_add_mirror(js, 0, 0x8000, 0x1000, 0);
}

static int set_machine(void)
{
    const uint16_t number = 3;
    const struct jitsym_machine machine = {.struct_size = sizeof machine, .numbers = &number};
    return jitsym_set_machine(js, &machine);
}

/* Large enough to outgrow every buffer on the stack, and over blocks in a merged entry. */
static int add_large_block(void)
{
    static struct jitsym_insn insns[400];
    const uint64_t pcs[] = {ALPHA, BETA, 0x100, 0x200};
    for (uint32_t i = 0; i < COUNT_OF(insns); i++)
        insns[i] = (struct jitsym_insn){pcs[i % COUNT_OF(pcs)], i, 0};
    struct jitsym_block block = guest_block(1024, COUNT_OF(insns), insns, COUNT_OF(insns));
    return jitsym_add_block(js, &block);
}

static int move_block(void)
{
    return jitsym_move(js, arena + 32, arena + 100000, NULL);
}

static int remove_block(void)
{
    return jitsym_remove(js, arena + 4000, 1);
}

static int flush(void)
{
    return jitsym_flush(js);
}

static int add_source(void)
{
    return jitsym_add_source(js, "<eval>", "text", 4);
}

static int make_token(void)
{
    return jitsym_call_token(js, 0, ALPHA) ? 0 : -ENOMEM;
}

static int map_cache(void)
{
    void *code;
    return jitsym_cache_map(js, NULL, 1, PROT_READ, &code);
}

static void every_call_fails_cleanly(void)
{
    fail_each_allocation(open_everything);
    fail_each_allocation(load_self);
    fail_each_allocation(load_text);
    fail_each_allocation(load_assignments);
    fail_each_allocation(load_csv);
    fail_each_allocation(load_sym);
    fail_each_allocation(add_symbol);
    fail_each_allocation(add_mirror);
    fail_each_allocation(set_machine);
    for (size_t i = 0; i < 320; i++) {
        struct jitsym_block block = named_block("small", i * 16, 16);
        block.flags = i == 300 ? JITSYM_BLOCK_PERMANENT : 0;
        add(block);
    }
    fail_each_allocation(add_large_block);
    expect_at(1024, "guest_alpha", "self_guest.c", ALPHA_LINE);
    expect_at(1026, "listed", NULL, 0);
    expect_at(1027, "added", NULL, 0);
    fail_each_allocation(move_block);
    allocations_until_failure = 0;
    assert_int_equal(remove_block(), 0);
    assert_int_equal(flush(), 0);
    allocations_until_failure = -1;
    assert_int_equal(gdb_symbol_count(), 1);
    fail_each_allocation(map_cache);
}

static void what_profiles_add_fails_cleanly(void)
{
    extra_flags = JITSYM_STACKS | JITSYM_LISTING | JITSYM_SOURCE_FILES;
    open_with(USUAL_OUTPUTS);
    assert_int_equal(load_self(), 0);
    fail_each_allocation(add_source);
    fail_each_allocation(add_large_block);
    assert_non_null(strstr(gdb_view_of(arena + 1024).file, "/guest-listing.s"));
    fail_each_allocation(make_token);
}

static int add_region(void)
{
    return jitsym_unwind_region(js, arena, 4096);
}

static int add_compiled_function(void)
{
    static const struct jitsym_variable variables[] = {
        {"moves", 0, 8, JITSYM_TYPE_SIGNED, 4, 0, 3, 0, 0},
        {"moves", 8, 16, JITSYM_TYPE_FLOAT, 4, 0, 3, 0, 0},
        {"stays", 0, 8, JITSYM_TYPE_STRING, sizeof(char *), 1, 3, 0, 0}};
    struct jitsym_inline calls[20];
    for (uint32_t i = 0; i < COUNT_OF(calls); i++)
        calls[i] = (struct jitsym_inline){"inlined", "a.js", i, i + 1, 1, 1, 0, 0};
    struct jitsym_block block = named_block("compiled", 0, 32);
    block.inlines = calls;
    block.inline_count = COUNT_OF(calls);
    block.variables = variables;
    block.variable_count = COUNT_OF(variables);
    block.flags = JITSYM_BLOCK_FRAME_POINTER;
    return jitsym_add_block(js, &block);
}

static int declare_function(void)
{
    const struct jitsym_function function = {sizeof function, "lazy", "a.js", .first_line = 1,
                                             .last_line = 99};
    return jitsym_declare(js, &function, NULL);
}

static void what_languages_add_fails_cleanly(void)
{
    open_with(USUAL_OUTPUTS);
    fail_each_allocation(add_region);
    fail_each_allocation(add_compiled_function);
    fail_each_allocation(declare_function);
    assert_int_equal(gdb_symbol_count(), 2);
}

static int observed_count;

static void count_observed(void *data, const struct jitsym_code *code)
{
    (void)data;
    (void)code;
    observed_count++;
}

/* Between the blocks of one entry, which must be cut for it. */
static int add_object(void)
{
    int error = add_sample(place_sample(512, 1024));
    struct jitsym_location at = JITSYM_INIT(jitsym_location);
    assert_int_equal(jitsym_where(js, arena + 512, &at), error ? -ENOENT : 0);
    return error;
}

static void an_object_comes_whole_or_not_at_all(void)
{
    struct jitsym_options options = options_for(USUAL_OUTPUTS);
    options.observer =
        &(struct jitsym_observer)JITSYM_INIT(jitsym_observer, .added = count_observed);
    assert_int_equal(jitsym_open(&options, &js), 0);
    assert_int_equal(add_region(), 0);
    const int block_count = 4;
    for (size_t i = 0; i < (size_t)block_count; i++)
        add(named_block("block", i * 1024, 4));
    fail_each_allocation(add_object);
    assert_int_equal(jitsym_outputs(js), USUAL_OUTPUTS | JITSYM_OBSERVER | JITSYM_UNWIND);
    assert_int_equal(observed_count, block_count + SAMPLE_FUNCTIONS);
    expect_at(512 + 1024, "sample_second", "object_sample.c", 16);
    assert_int_equal(jitsym_remove(js, arena + 512, 1), 0);
    assert_int_equal(gdb_symbol_count(), block_count + SAMPLE_FUNCTIONS - 1);
}

static unsigned char *cache;

static void add_stub_and_body(void)
{
    struct jitsym_block block = named_block("stub", 0, 8);
    block.code = memset(cache, 's', 8);
    block.flags = JITSYM_BLOCK_PERMANENT;
    add(block);
    block = named_block("body", 0, 8);
    block.code = cache + 8;
    add(block);
}

static int map_image_cache(void)
{
    return jitsym_cache_map(js, NULL, 1 << 16, PROT_READ | PROT_WRITE, (void **)&cache);
}

static int add_to_image(void)
{
    struct jitsym_block block = named_block("imaged", 0, 8);
    block.code = cache + 16;
    return jitsym_add_block(js, &block);
}

static bool has_image_with(const char *text)
{
    glob_t found = {0};
    bool has_text = false;
    glob("jit-image-*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        size_t size;
        char *bytes = read_file(found.gl_pathv[i], &size);
        has_text |= memmem(bytes, size, text, strlen(text)) != NULL;
        free(bytes);
        assert_int_equal(remove(found.gl_pathv[i]), 0);
    }
    globfree(&found);
    return has_text;
}

/* A flush cannot be undone, so an image that it cannot finish goes off. */
static void the_image_is_whole_or_says_that_it_is_off(void)
{
    size_t losses = 0;
    for (long attempt = 0; attempt == 0 || has_failed; attempt++) {
        *logged = '\0';
        open_with(USUAL_OUTPUTS | JITSYM_IMAGE);
        fail_each_allocation(map_image_cache);
        fail_each_allocation(add_to_image);
        add_stub_and_body();

        has_failed = false;
        allocations_until_failure = attempt;
        int error = flush();
        allocations_until_failure = -1;
        bool is_off = !(jitsym_outputs(js) & JITSYM_IMAGE);
        assert_int_equal(count_of(logged, "the image is off"), is_off);
        assert_int_equal(gdb_symbol_count(), error ? 3 : 1);
        assert_memory_equal(cache, "ssssssss", 8);
        losses += is_off;

        assert_int_equal(jitsym_cache_unmap(js, cache), 0);
        jitsym_close(js);
        js = NULL;
        assert_true(has_image_with("imaged") || is_off);
    }
    assert_int_not_equal(losses, 0);
}

static void closing_one_of_two_contexts_costs_the_other_nothing(void)
{
    for (long attempt = 0; attempt == 0 || has_failed; attempt++) {
        open_with(JITSYM_GDB);
        struct jitsym *closing = js;
        open_with(JITSYM_GDB);
        for (size_t i = 0; i < 300; i++) {
            struct jitsym_block block = named_block(i % 2 ? "stays" : "goes", i * 16, 16);
            assert_int_equal(jitsym_add_block(i % 2 ? js : closing, &block), 0);
        }
        has_failed = false;
        allocations_until_failure = attempt;
        jitsym_close(closing);
        allocations_until_failure = -1;
        assert_int_equal(gdb_symbol_count(), 150);
        assert_string_equal(gdb_view_of(arena + 16).symbol, "stays");
        jitsym_close(js);
        js = NULL;
    }
}

static void a_merge_without_memory_loses_nothing(void)
{
    open_with(JITSYM_GDB);
    size_t added = 0;
    for (size_t i = 0; i < 1000; i++) {
        struct jitsym_block block = named_block("block", i * 16, 16);
        allocations_until_failure = (long)(i % 7);
        added += jitsym_add_block(js, &block) == 0;
    }
    allocations_until_failure = -1;
    assert_int_equal(gdb_symbol_count(), added);
}

static void closing_needs_no_memory(void)
{
    open_with(USUAL_OUTPUTS);
    add(named_block("block", 0, 16));
    allocations_until_failure = 0;
    jitsym_close(js);
    js = NULL;
    assert_false(has_failed);
}

/* Only glibc says how much is in use, from 2.33 on. Elsewhere, the size of all mappings stands in.
 */
static size_t heap_size(void)
{
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
    return mallinfo2().uordblks;
#else
    char pages[32];
    FILE *sizes = fopen("/proc/self/statm", "r");
    assert_non_null(fgets(pages, sizeof pages, sizes));
    fclose(sizes);
    return strtoul(pages, NULL, 10);
#endif
}

static void many_rounds_do_not_grow_the_heap(void)
{
    open_with(JITSYM_GDB);
    size_t start = 0;
    for (unsigned round = 0; round < 300000; round++) {
        char name[32];
        snprintf(name, sizeof name, "name_%07u", round);
        struct jitsym_block block = named_block(name, (size_t)round % 100000 * 16, 16);
        block.lines = &(struct jitsym_line){name, 1, 0};
        block.line_count = 1;
        add(block);
        assert_int_equal(jitsym_flush(js), 0);
        if (round == 100)
            start = heap_size();
    }
    assert_true(heap_size() <= start);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(every_call_fails_cleanly),
        ISOLATED(a_table_that_fails_hides_nothing),
        ISOLATED(what_profiles_add_fails_cleanly),
        ISOLATED(what_languages_add_fails_cleanly),
        ISOLATED(an_object_comes_whole_or_not_at_all),
        ISOLATED(the_image_is_whole_or_says_that_it_is_off),
        ISOLATED(closing_one_of_two_contexts_costs_the_other_nothing),
        ISOLATED(a_merge_without_memory_loses_nothing),
        ISOLATED(closing_needs_no_memory),
        ISOLATED(many_rounds_do_not_grow_the_heap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
