/*
 * Random calls against a model of slots, with every output read back. Two contexts share one cache,
 * and the first has the image. SEED repeats one run.
 */
#include "expect.h"
#include "read_image.h"
#include "self_guest.h"

#include <inttypes.h>
#include <sys/mman.h>

enum {
    SLOTS = 3000,
    SLOT_SIZE = 16,
    REGION_SLOTS = 500, /* regions lie pages apart */
    REGION_SIZE = 1 << 16,
    CONTEXTS = 2,
    SPACES = 2,
    TABLES = 4, /* of one symbol each, a page apart */
    ROUNDS = 6,
    CALLS_A_ROUND = 2000,
    PROBES_A_ROUND = 150,
    SEEDS = 4
};

static struct slot {
    unsigned id; /* 0: empty. The block's code starts with it */
    bool permanent;
    char name[32];
    int line;
} model[SLOTS];

static struct context {
    struct jitsym *js;
    bool has_self;
    unsigned tables[SPACES][TABLES]; /* the number in each symbol's name; 0: not loaded */
} contexts[CONTEXTS];

static unsigned char *cache;
static unsigned last_id;
static size_t loads_written;

static size_t below(size_t limit)
{
    return (size_t)random() % limit;
}

static unsigned char *code_of(size_t slot)
{
    return cache + slot / REGION_SLOTS * REGION_SIZE + slot % REGION_SLOTS * SLOT_SIZE;
}

static struct context *owner_of(size_t slot)
{
    return &contexts[slot % 50 >= 45];
}

static uint64_t table_address(size_t table)
{
    return (table + 1) * 4096;
}

static void load_or_unload(struct context *context)
{
    uint32_t space = below(SPACES);
    size_t table = below(TABLES);
    char name[32];
    if (below(10) == 0) {
        context->has_self = !context->has_self;
        assert_int_equal(context->has_self ? jitsym_load_elf(context->js, SELF, self_bias())
                                           : jitsym_unload(context->js, 0, BETA, 1),
                         0);
    } else if (below(3) == 0) {
        context->tables[space][table] = 0;
        assert_int_equal(jitsym_unload(context->js, space, table_address(table), 4096), 0);
    } else {
        snprintf(name, sizeof name, "listed_%u", context->tables[space][table] = ++last_id);
        const struct jitsym_symbol symbol = {table_address(table), 16, name, 0};
        assert_int_equal(jitsym_add_symbols(context->js, space, &symbol, 1), 0);
    }
}

/* Picks a guest PC, and tells the model what it should be called. */
static uint64_t pick_pc(struct slot *slot, const struct context *context, uint32_t space)
{
    size_t table = below(TABLES + 1);
    uint64_t pc = table == TABLES ? ALPHA : table_address(table);
    bool is_alpha = table == TABLES && context->has_self && space == 0;
    slot->line = is_alpha ? ALPHA_LINE : 0;
    if (is_alpha)
        snprintf(slot->name, sizeof slot->name, "guest_alpha");
    else if (table < TABLES && context->tables[space][table])
        snprintf(slot->name, sizeof slot->name, "listed_%u", context->tables[space][table]);
    else
        snprintf(slot->name, sizeof slot->name, "guest-%#" PRIx64, pc);
    return pc;
}

static void add_at(size_t number)
{
    struct slot *slot = &model[number];
    ++last_id;
    *slot = (struct slot){.id = last_id, .permanent = below(50) == 0, .line = (int)last_id};
    const struct jitsym_line line = {"model.src", last_id, 0};
    struct jitsym_insn insn = {0};
    struct jitsym_block block = {.struct_size = sizeof block,
                                 .code = memcpy(code_of(number), &slot->id, sizeof slot->id),
                                 .code_size = sizeof slot->id + below(SLOT_SIZE - sizeof slot->id),
                                 .flags = slot->permanent ? JITSYM_BLOCK_PERMANENT : 0,
                                 .space = below(SPACES)};
    if (below(2)) {
        insn.guest_pc = pick_pc(slot, owner_of(number), block.space);
        block.insns = &insn;
        block.insn_count = 1;
    } else {
        snprintf(slot->name, sizeof slot->name, "block_%u", slot->id);
        block.name = slot->name;
        block.lines = &line;
        block.line_count = 1;
    }
    assert_int_equal(jitsym_add_block(owner_of(number)->js, &block), 0);
    loads_written++;
}

static void remove_from(size_t first)
{
    size_t last = first + (below(20) ? 0 : below(300));
    last = last < SLOTS ? last : SLOTS - 1;
    size_t size = code_of(last) + 1 - code_of(first);
    assert_int_equal(jitsym_remove(owner_of(first)->js, code_of(first), size), 0);
    for (size_t slot = first; slot <= last; slot++) {
        if (owner_of(slot) == owner_of(first))
            model[slot] = (struct slot){0};
    }
}

static void move_block(size_t from, size_t to)
{
    if (owner_of(from) != owner_of(to))
        return;
    int expected = !model[from].id ? -ENOENT : model[to].id && to != from ? -EEXIST : 0;
    if (!expected)
        memmove(code_of(to), code_of(from), SLOT_SIZE);
    assert_int_equal(jitsym_move(owner_of(from)->js, code_of(from), code_of(to), NULL), expected);
    if (!expected) {
        struct slot moved = model[from];
        model[from] = (struct slot){0};
        model[to] = moved;
        loads_written++;
    }
}

static void flush(const struct context *context)
{
    assert_int_equal(jitsym_flush(context->js), 0);
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (owner_of(slot) == context && !model[slot].permanent)
            model[slot] = (struct slot){0};
        if (owner_of(slot) == contexts && model[slot].id)
            assert_memory_equal(code_of(slot), &model[slot].id, sizeof model[slot].id);
    }
}

static void make_random_call(void)
{
    static size_t cursors[2];
    size_t choice = below(4000);
    if (choice < 2) {
        flush(&contexts[choice]);
    } else if (choice < 100) {
        load_or_unload(&contexts[below(CONTEXTS)]);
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

static size_t live_count(const struct context *context)
{
    size_t live = 0;
    for (size_t slot = 0; slot < SLOTS; slot++)
        live += model[slot].id && owner_of(slot) == context;
    return live;
}

static void compare_gdb(void)
{
    assert_int_equal(gdb_symbol_count(), live_count(&contexts[0]) + live_count(&contexts[1]));
    assert_true(gdb_entry_count() < 400);
    for (int probe = 0; probe < PROBES_A_ROUND; probe++) {
        size_t slot = below(SLOTS);
        struct gdb_view view = gdb_view_of(code_of(slot));
        assert_string_equal(view.symbol, model[slot].name);
        assert_int_equal(view.line, model[slot].line);
    }
}

static size_t live_in_image;

/* An image also keeps the blocks that were removed since the last flush. */
static void compare_function(size_t offset, const char *name)
{
    size_t slot = offset / REGION_SIZE * REGION_SLOTS + offset % REGION_SIZE / SLOT_SIZE;
    assert_ptr_equal(owner_of(slot), contexts);
    if (model[slot].id) {
        assert_string_equal(name, model[slot].name);
        live_in_image++;
    }
}

static void compare_image(void)
{
    assert_int_equal(jitsym_sync(contexts->js), 0);
    live_in_image = 0;
    visit_image(compare_function);
    assert_int_equal(live_in_image, live_count(contexts));
}

static void compare_files(void)
{
    struct dump dump = read_dump(dump_path(getpid()));
    assert_int_equal(dump.count, loads_written);
    for (size_t slot = 0; slot < SLOTS; slot++) {
        const char *file;
        const struct load *load = model[slot].id ? load_at(&dump, code_of(slot)) : NULL;
        assert_string_equal(load ? load->name : "", model[slot].name);
        assert_int_equal(load ? line_at(load, code_of(slot), &file) : 0, model[slot].line);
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

static void open_contexts(void)
{
    memset(model, 0, sizeof model);
    memset(contexts, 0, sizeof contexts);
    for (size_t i = 0; i < CONTEXTS; i++) {
        struct jitsym_options options = options_for(USUAL_OUTPUTS | (i ? 0 : JITSYM_IMAGE));
        assert_int_equal(jitsym_open(&options, &contexts[i].js), 0);
    }
    assert_int_equal(jitsym_cache_map(contexts->js, NULL,
                                      (size_t)SLOTS / REGION_SLOTS * REGION_SIZE,
                                      PROT_READ | PROT_WRITE, (void **)&cache),
                     0);
}

static void close_context(struct context *context)
{
    jitsym_close(context->js);
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (owner_of(slot) == context)
            model[slot] = (struct slot){0};
    }
    compare_gdb();
}

static void outputs_follow_the_model(void)
{
    const char *chosen = getenv("SEED");
    for (unsigned seed = 1; seed <= (chosen ? 1 : SEEDS); seed++) {
        srandom(chosen ? strtoul(chosen, NULL, 10) : seed);
        open_contexts();
        for (int round = 0; round < ROUNDS; round++) {
            for (int call = 0; call < CALLS_A_ROUND; call++)
                make_random_call();
            compare_gdb();
            compare_image();
        }
        compare_files();
        size_t first = below(CONTEXTS);
        close_context(&contexts[first]);
        close_context(&contexts[!first]);
        assert_int_equal(jitsym_cache_unmap(NULL, cache), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {ISOLATED(outputs_follow_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
