/* Where records are kept: the arena, the shared names of files, and the two ways to write a record.
 */
#include "api/describe/describe.h"
#include "util/arena.h"

/* After the library's headers, whose parameters would shadow its `js`. */
#include "support.h"

#include <sys/mman.h>

enum {
    RECORD_SIZE = 200,
    RECORD_COUNT = 50000, /* 10 MB */
    CODE_SIZE = 16,
    MOST_LINES = 6
};

static void records_of_every_size_keep_their_bytes(void)
{
    static unsigned char *sized[LARGEST_IN_ARENA + 1];
    struct arena pool = {0};
    for (size_t size = 1; size <= LARGEST_IN_ARENA; size++) {
        sized[size] = jitsym__arena_allocate(&pool, size);
        assert_int_equal((uintptr_t)sized[size] % sizeof(uint64_t), 0);
        memset(sized[size], (unsigned char)size, size);
    }
    for (size_t size = 1; size <= LARGEST_IN_ARENA; size++) {
        for (size_t i = 0; i < size; i++)
            assert_true(sized[size][i] == (unsigned char)size);
        jitsym__arena_release(&pool, sized[size]);
    }
    jitsym__arena_free(&pool);
}

static void *records[RECORD_COUNT];

static void fill(struct arena *pool, size_t step)
{
    for (size_t i = 0; i < RECORD_COUNT; i += step)
        records[i] = memset(jitsym__arena_allocate(pool, RECORD_SIZE), 1, RECORD_SIZE);
}

static void release(struct arena *pool, size_t step)
{
    for (size_t i = 0; i < RECORD_COUNT; i += step)
        jitsym__arena_release(pool, records[i]);
}

static size_t slab_count(const struct arena *pool)
{
    size_t count = 0;
    for (size_t i = 0; i < ARENA_SIZE_CLASSES; i++)
        count += pool->classes[i].slab_count;
    return count;
}

static void a_freed_slot_is_used_again(void)
{
    struct arena pool = {0};
    fill(&pool, 1);
    size_t slabs = slab_count(&pool);
    release(&pool, 3);
    fill(&pool, 3);
    assert_int_equal(slab_count(&pool), slabs);
    release(&pool, 1);
    assert_int_equal(slab_count(&pool), 0);
    jitsym__arena_free(&pool);
}

static size_t count_records_in_memory(void)
{
    size_t count = 0;
    for (size_t i = 0; i < RECORD_COUNT; i++) {
        unsigned char status;
        void *page = (void *)((uintptr_t)records[i] & -(uintptr_t)getpagesize());
        count += mincore(page, 1, &status) == 0 && status & 1;
    }
    return count;
}

/* The newest record stays, so malloc cannot just shrink its heap. A slab's end pages stay too. */
static void empty_slabs_go_back_to_the_system(void)
{
    struct arena pool = {0};
    fill(&pool, 1);
    void *newest = jitsym__arena_allocate(&pool, RECORD_SIZE);
    size_t before = count_records_in_memory();
    release(&pool, 1);
    if (getpagesize() == 4096)
        assert_in_range(count_records_in_memory(), 0, before / 2);
    assert_int_equal(slab_count(&pool), 1);
    jitsym__arena_release(&pool, newest);
    jitsym__arena_free(&pool);
}

static size_t count_file_names(void)
{
    size_t count = 0;
    FOR_EACH (name, &js->outputs.blocks.store.files.by_number)
        count += *name != NULL;
    return count;
}

static void add_from_file(size_t slot, const char *file)
{
    struct jitsym_block block = named_block("block", slot * CODE_SIZE, CODE_SIZE);
    block.lines = &(struct jitsym_line){file, 1, 0};
    block.line_count = 1;
    add(block);
}

static void a_files_name_is_kept_once_and_only_while_it_is_used(void)
{
    open_with(JITSYM_RECORDS);
    for (size_t slot = 0; slot < 1000; slot++) {
        char file[32];
        snprintf(file, sizeof file, "file%zu.c", slot % 10);
        add_from_file(slot, file);
    }
    assert_int_equal(count_file_names(), 10);
    assert_int_equal(jitsym_move(js, arena, arena + 1000 * (size_t)CODE_SIZE, NULL), 0);
    assert_int_equal(jitsym_remove(js, arena, 1000 * (size_t)CODE_SIZE), 0);
    assert_int_equal(count_file_names(), 1);
    assert_int_equal(jitsym_flush(js), 0);
    assert_int_equal(count_file_names(), 0);
}

/* With lines that repeat, that lack a file or a number, and that have no code. */
static struct jitsym_block random_block(struct jitsym_line *lines)
{
    static const char *const files[] = {NULL, "", "a.c", "a.c", "b.c"};
    struct jitsym_block block = named_block("block", 0, CODE_SIZE);
    block.lines = lines;
    block.line_count = random() % (MOST_LINES + 1);
    for (uint32_t i = 0, offset = 0; i < block.line_count; i++) {
        offset += random() % 3;
        lines[i] = (struct jitsym_line){files[random() % COUNT_OF(files)], random() % 3, offset};
    }
    return block;
}

static void both_ways_write_the_same_record(void)
{
    open_with(JITSYM_RECORDS);
    struct store *store = &js->outputs.blocks.store;
    for (int round = 0; round < 10000; round++) {
        struct jitsym_line lines[MOST_LINES];
        const struct jitsym_block given = random_block(lines);
        struct block_outline outline;
        struct description description;
        assert_true(block_is_plain(js, &given));
        assert_int_equal(jitsym__frames_outline(js, &given, &outline), 0);
        assert_int_equal(jitsym__describe_begin(js, &given, &description), 0);
        struct block *plain;
        assert_int_equal(jitsym__plain_block_store(store, &given, &outline, &plain), 0);
        struct block *general = jitsym__describe_store(js, &description);
        assert_int_equal(plain->row_count, general->row_count);
        assert_memory_equal(plain, general, jitsym__block_record_size(general));
        jitsym__describe_free(&description);
        jitsym__store_release(store, plain);
        jitsym__store_release(store, general);
    }
    assert_int_equal(count_file_names(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(records_of_every_size_keep_their_bytes),
        ISOLATED(a_freed_slot_is_used_again),
        ISOLATED(empty_slabs_go_back_to_the_system),
        ISOLATED(a_files_name_is_kept_once_and_only_while_it_is_used),
        ISOLATED(both_ways_write_the_same_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
