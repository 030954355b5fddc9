/* jitsym_cache_map() and the image's files. */
#include "children.h"
#include "expect.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>

enum {
    SIZE = 1 << 16,
    RW = PROT_READ | PROT_WRITE
};

static unsigned char *map_cache(void)
{
    void *code = NULL;
    assert_int_equal(jitsym_cache_map(js, NULL, SIZE, RW, &code), 0);
    return code;
}

static void add_in(unsigned char *code, const char *name, uint32_t flags)
{
    struct jitsym_block block = named_block(name, 0, 8);
    block.code = memset(code, *name, 8);
    block.flags = flags;
    add(block);
}

/* How many images hold the text. */
static size_t images_with(const char *text)
{
    glob_t found = {0};
    size_t count = 0;
    glob("jit-image-*.so", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        size_t size;
        char *bytes = read_file(found.gl_pathv[i], &size);
        count += memmem(bytes, size, text, strlen(text)) != NULL;
        free(bytes);
    }
    globfree(&found);
    return count;
}

static void memory_comes_without_a_context(void)
{
    unsigned char *code = map_cache();
    code[SIZE - 1] = 1;
    assert_int_equal(jitsym_cache_unmap(NULL, code + 1), -EINVAL);
    assert_int_equal(jitsym_cache_unmap(NULL, code), 0);
    assert_int_equal(msync(code, SIZE, MS_ASYNC), -1);
}

static void a_flush_keeps_permanent_bytes_and_resets_protections(void)
{
    const uint32_t choices[] = {0, JITSYM_GDB, JITSYM_IMAGE};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        jitsym_close(js);
        open_with(choices[i]);
        unsigned char *code = map_cache();
        add_in(code + 4092, "stub", JITSYM_BLOCK_PERMANENT);
        add_in(code, "body", 0);
        assert_int_equal(mprotect(code, SIZE, PROT_NONE), 0);
        assert_int_equal(jitsym_flush(js), 0);
        assert_memory_equal(code + 4092, "ssssssss", 8);
        code[0] = 1;
        assert_int_equal(jitsym_outputs(js), choices[i]);
    }
}

static void each_generation_is_a_file(void)
{
    open_with(JITSYM_IMAGE);
    unsigned char *code = map_cache();
    add_in(code, "permanent", JITSYM_BLOCK_PERMANENT);
    add_in(code + 8, "first", 0);
    assert_int_equal(images_with("first"), 1);
    assert_int_equal(jitsym_flush(js), 0);
    assert_int_equal(jitsym_flush(js), 0);
    add_in(code + 8, "second", 0);
    assert_int_equal(jitsym_sync(js), 0);
    assert_int_equal(images_with("ppppppppssssssss"), 1);
    add_in(code + 16, "third", 0);
    assert_int_equal(jitsym_cache_unmap(js, code), 0);

    assert_int_equal(images_with("\177ELF"), 2);
    assert_int_equal(images_with("permanent"), 2);
    assert_int_equal(images_with("ppppppppffffffff"), 1);
    assert_int_equal(images_with("third"), 1);
    assert_string_equal(logged, "");
}

static void a_reused_address_shows_its_last_block(void)
{
    open_with(JITSYM_IMAGE);
    unsigned char *code = map_cache();
    const char *const names[] = {"first", "second", "third"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_int_equal(jitsym_remove(js, code, 8), 0);
        add_in(code, names[i], 0);
    }
    jitsym_close(js);
    js = NULL;
    assert_int_equal(count_of(logged, "reused without a flush"), 1);
    assert_int_equal(images_with("third"), 1);
    assert_int_equal(images_with("second"), 0);
    assert_int_equal(*code, 't');
    assert_int_equal(jitsym_cache_unmap(NULL, code), 0);
}

/* The child's cache maps the parent's file, so it would see what the parent writes there. */
static void a_parents_later_code_stays_out_of_its_child(void)
{
    open_with(JITSYM_IMAGE);
    unsigned char *code = map_cache();
    add_in(code, "permanent", JITSYM_BLOCK_PERMANENT);
    assert_int_equal(jitsym_flush(js), 0);
    int is_done[2];
    assert_int_equal(pipe(is_done), 0);
    pid_t child = fork();
    if (child == 0)
        _exit(read(is_done[0], &(char){0}, 1) != 1 || code[0] != 'p' || code[SIZE / 2] != 0);
    assert_int_equal(jitsym_remove(js, code, 1), 0);
    add_in(code, "other", 0);
    add_in(code + SIZE / 2, "later", 0);
    assert_int_equal(write(is_done[1], "", 1), 1);
    wait_for(child);
    assert_int_equal(images_with("later"), 1);
}

static void unmapping_removes_the_blocks(void)
{
    open_with(JITSYM_GDB);
    unsigned char *code = map_cache();
    add_in(code, "inside", JITSYM_BLOCK_PERMANENT);
    add(named_block("outside", 0, 8));
    assert_int_equal(jitsym_cache_unmap(js, code), 0);
    assert_int_equal(gdb_symbol_count(), 1);
}

static void wrong_arguments_are_named(void)
{
    open_with(JITSYM_IMAGE);
    void *code = map_cache();
    void *other = NULL;
    assert_int_equal(jitsym_cache_map(js, NULL, 0, RW, &other), -EINVAL);
    assert_int_equal(jitsym_cache_map(js, (char *)code + 1, SIZE, RW, &other), -EINVAL);
    assert_int_equal(jitsym_cache_map(js, code, SIZE, RW, &other), -EEXIST);
    assert_int_equal(jitsym_cache_map(js, NULL, SIZE, RW, NULL), -EINVAL);
    assert_int_equal(count_of(logged, "jitsym_cache_map: "), 4);
    assert_null(other);
}

static void a_fixed_address_never_replaces_a_live_cache(void)
{
    void *other = NULL;
    unsigned char *without_context = map_cache();
    open_with(JITSYM_GDB);
    unsigned char *of_closed_context = map_cache();
    jitsym_close(js);
    open_with(JITSYM_GDB);
    unsigned char *const caches[] = {without_context, of_closed_context, map_cache()};
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        *caches[i] = 42;
        assert_int_equal(jitsym_cache_map(js, caches[i], 1, RW, &other), -EEXIST);
        assert_int_equal(jitsym_cache_map(NULL, caches[i] - SIZE, SIZE + 1, RW, &other), -EEXIST);
        assert_int_equal(*caches[i], 42);
    }
    assert_int_equal(munmap(without_context, SIZE), 0);
    assert_int_equal(jitsym_cache_map(js, without_context, SIZE, RW, &other), 0);
}

/* The image keeps its unwinding tables just below the cache. */
static void a_cache_may_take_the_place_below_an_image(void)
{
    open_with(JITSYM_IMAGE);
    /* At the bottom of a large hole, since new mappings of the heap fill one from its top. */
    const size_t hole_size = 64 << 20;
    unsigned char *hole = mmap(NULL, hole_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(munmap(hole, hole_size), 0);
    unsigned char *upper = hole + SIZE;
    assert_int_equal(jitsym_cache_map(js, upper, SIZE, RW, &(void *){NULL}), 0);
    assert_int_equal(msync(hole, SIZE, MS_ASYNC), 0); /* the image's head is there */
    void *lower = NULL;
    assert_int_equal(jitsym_cache_map(NULL, upper - SIZE, SIZE, RW, &lower), 0);
    memset(lower, 'l', SIZE);
    add_in(upper, "first", 0);
    assert_int_equal(jitsym_flush(js), 0);
    add_in(upper, "second", 0);
    assert_int_equal(jitsym_cache_unmap(js, upper), 0);
    assert_memory_equal(lower, "llllllll", 8);
    assert_int_equal(images_with("first") + images_with("second"), 2);
}

static void an_image_without_a_cache_is_reported_once(void)
{
    open_with(JITSYM_IMAGE);
    add_in(arena, "stub", JITSYM_BLOCK_PERMANENT);
    assert_string_equal(logged, "");
    add_in(arena + 8, "body", 0);
    assert_int_equal(count_of(logged, "no code cache has come from jitsym_cache_map"), 1);
    jitsym_close(js);
    open_with(JITSYM_IMAGE);
    jitsym_close(js);
    js = NULL;
    assert_int_equal(count_of(logged, "no code cache has come from jitsym_cache_map"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(memory_comes_without_a_context),
        ISOLATED(a_flush_keeps_permanent_bytes_and_resets_protections),
        ISOLATED(each_generation_is_a_file),
        ISOLATED(a_reused_address_shows_its_last_block),
        ISOLATED(a_parents_later_code_stays_out_of_its_child),
        ISOLATED(unmapping_removes_the_blocks),
        ISOLATED(wrong_arguments_are_named),
        ISOLATED(a_fixed_address_never_replaces_a_live_cache),
        ISOLATED(a_cache_may_take_the_place_below_an_image),
        ISOLATED(an_image_without_a_cache_is_reported_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
