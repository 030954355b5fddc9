/* Random calls against a model of slots, with every output read back. SEED repeats one run. */
#include "expect.h"

#include <inttypes.h>

enum {
    SLOTS = 3000,
    SLOT_SIZE = 16,
    REGION_SLOTS = 500, /* regions lie pages apart */
    REGION_SIZE = 1 << 16,
    ROUNDS = 6,
    CALLS_A_ROUND = 2000,
    PROBES_A_ROUND = 150,
    SEEDS = 4
};

static struct slot {
    unsigned id; /* 0: empty */
    bool permanent;
} model[SLOTS];
static unsigned last_id;
static size_t loads_written;

static size_t below(size_t limit)
{
    return (size_t)random() % limit;
}

static size_t offset_of(size_t slot)
{
    return slot / REGION_SLOTS * REGION_SIZE + slot % REGION_SLOTS * SLOT_SIZE;
}

static const char *name_of(unsigned id)
{
    static char name[32];
    snprintf(name, sizeof name, "block_%u", id);
    return id ? name : "";
}

static void add_at(size_t slot)
{
    model[slot] = (struct slot){++last_id, below(50) == 0};
    const struct jitsym_line line = {"model.src", last_id, 0};
    struct jitsym_block block =
        named_block(name_of(last_id), offset_of(slot), 1 + below(SLOT_SIZE));
    block.lines = &line;
    block.line_count = 1;
    block.flags = model[slot].permanent ? JITSYM_BLOCK_PERMANENT : 0;
    add(block);
    loads_written++;
}

static void remove_from(size_t first)
{
    size_t last = first + (below(20) ? 0 : below(300));
    last = last < SLOTS ? last : SLOTS - 1;
    size_t size = offset_of(last) + 1 - offset_of(first);
    assert_int_equal(jitsym_remove(js, arena + offset_of(first), size), 0);
    memset(&model[first], 0, (last + 1 - first) * sizeof *model);
}

static void move_block(size_t from, size_t to)
{
    int expected = !model[from].id ? -ENOENT : model[to].id && to != from ? -EEXIST : 0;
    assert_int_equal(jitsym_move(js, arena + offset_of(from), arena + offset_of(to), NULL),
                     expected);
    if (!expected) {
        struct slot moved = model[from];
        model[from].id = 0;
        model[to] = moved;
        loads_written++;
    }
}

static void flush(void)
{
    assert_int_equal(jitsym_flush(js), 0);
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (!model[slot].permanent)
            model[slot].id = 0;
    }
}

static void make_random_call(void)
{
    static size_t cursors[2];
    size_t choice = below(4000);
    if (choice == 0) {
        flush();
    } else if (choice < 500) {
        remove_from(below(SLOTS));
    } else if (choice < 1000) {
        move_block(below(SLOTS), below(SLOTS));
    } else if (choice < 1700) {
        add_at(below(SLOTS));
    } else {
        size_t thread = below(2);
        add_at((thread * SLOTS / 2 + cursors[thread]++) % SLOTS);
    }
}

static void compare_gdb(void)
{
    size_t live = 0;
    for (size_t slot = 0; slot < SLOTS; slot++)
        live += model[slot].id != 0;
    assert_int_equal(gdb_symbol_count(), live);
    assert_true(gdb_entry_count() < 400);
    for (int probe = 0; probe < PROBES_A_ROUND; probe++) {
        size_t slot = below(SLOTS);
        struct gdb_view view = gdb_view_of(arena + offset_of(slot));
        assert_string_equal(view.symbol, name_of(model[slot].id));
        assert_int_equal(view.line, model[slot].id);
    }
}

static void compare_files(void)
{
    struct dump dump = read_dump(dump_path(getpid()));
    assert_int_equal(dump.count, loads_written);
    for (size_t slot = 0; slot < SLOTS; slot++) {
        const char *file;
        const unsigned char *code = arena + offset_of(slot);
        const struct load *load = model[slot].id ? load_at(&dump, code) : NULL;
        assert_string_equal(load ? load->name : "", name_of(model[slot].id));
        assert_int_equal(load ? line_at(load, code, &file) : 0, model[slot].id);
    }

    char *map = read_file(map_path(getpid()), NULL);
    char *rest = map;
    for (const struct load *load = dump.loads; load < dump.loads + dump.count; load++) {
        char line[96];
        snprintf(line, sizeof line, "%" PRIx64 " %" PRIx64 " %s", load->address, load->size,
                 load->name);
        assert_string_equal(strsep(&rest, "\n"), line);
    }
    assert_string_equal(rest, "");
    free(map);
    free_dump(&dump);
}

static void outputs_follow_the_model(void)
{
    const char *chosen = getenv("SEED");
    for (unsigned seed = 1; seed <= (chosen ? 1 : SEEDS); seed++) {
        srandom(chosen ? strtoul(chosen, NULL, 10) : seed);
        memset(model, 0, sizeof model);
        jitsym_close(js);
        open_with(USUAL_OUTPUTS);
        for (int round = 0; round < ROUNDS; round++) {
            for (int call = 0; call < CALLS_A_ROUND; call++)
                make_random_call();
            compare_gdb();
        }
        compare_files();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ISOLATED(outputs_follow_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
