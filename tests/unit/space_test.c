/* Random loads and unloads of lists, in a context and in a model that looks at every load. */
#include "api/context.h"
#include "guest/module_finder.h"
#include "support.h"

#include <inttypes.h>

enum {
    ADDRESSES = 64,
    SPACES = 3,
    CALLS = 500,
    TEXTS = 5
};

/* The addresses lie around 0, so that an unload may wrap. The very last can hold no code. */
static const uint64_t first_address = -(uint64_t)(ADDRESSES / 2);
static const uint64_t impossible = UINT64_C(1) << (ADDRESSES / 2 - 1);

static struct load {
    uint64_t code; /* a bit for each address; 0 once it is unloaded */
    uint32_t space;
    int text; /* which file it has come from, or -1 */
    bool has_rivals;
} loads[CALLS];
static size_t load_count;

static uint64_t below(uint64_t limit)
{
    return (uint64_t)random() % limit;
}

static uint64_t run_of_bits(uint64_t first, uint64_t count)
{
    return ((UINT64_C(1) << count) - 1) << first;
}

static uint64_t random_code(void)
{
    uint64_t code = 0;
    while (!code || below(2))
        code |= run_of_bits(below(ADDRESSES), 1 + below(below(4) ? 3 : 40)) & ~impossible;
    return code;
}

static uint32_t random_space(void)
{
    return below(8) ? below(SPACES) : JITSYM_ALL_SPACES;
}

static void add_table(void)
{
    const struct load load = {random_code(), random_space(), .text = -1};
    struct jitsym_symbol symbols[ADDRESSES];
    size_t count = 0;
    for (uint64_t i = 0; i < ADDRESSES; i++) {
        if (load.code >> i & 1)
            symbols[count++] = (struct jitsym_symbol){first_address + i, 1, "function", 0};
    }
    assert_int_equal(jitsym_add_symbols(js, load.space, symbols, count), 0);
    loads[load_count++] = load;
}

static const struct mapping *mapping_of(const struct load *load)
{
    const struct space *space = guest_set_space(&js->guests, load->space);
    for (size_t i = 0; space && i < space->mappings.count; i++) {
        if (space->mappings.items[i]->order == (uint64_t)(load - loads) + 1)
            return space->mappings.items[i];
    }
    return NULL;
}

/* There are only a few texts, so each comes again and again. */
static void load_text(const uint64_t *codes)
{
    int number = below(TEXTS);
    struct load load = {codes[number], random_space(), .text = number};
    char text[ADDRESSES * 64];
    size_t size = 0;
    for (uint64_t i = 0; i < ADDRESSES; i++) {
        if (load.code >> i & 1)
            size += snprintf(text + size, sizeof text - size, "%016" PRIx64 " 1 T text_%d\n",
                             first_address + i, number);
    }
    const struct jitsym_guest guest = {.struct_size = sizeof guest,
                                       .bytes = text,
                                       .size = size,
                                       .space = load.space,
                                       .flags = JITSYM_GUEST_TEXT};
    assert_int_equal(jitsym_load_guest(js, &guest), 0);
    for (struct load *older = loads; older < loads + load_count; older++) {
        if (older->space == load.space && older->code & load.code && older->text >= 0 &&
            older->text != number && !mapping_of(older)->module->has_named_code)
            older->has_rivals = load.has_rivals = true;
    }
    loads[load_count++] = load;
}

static void unload(void)
{
    uint32_t space = random_space();
    uint64_t first = below(ADDRESSES - 3);
    uint64_t size = below(4);
    assert_int_equal(jitsym_unload(js, space, first_address + first, size), 0);
    for (struct load *load = loads; load < loads + load_count; load++) {
        if ((load->space == space || space == JITSYM_ALL_SPACES) &&
            load->code & run_of_bits(first, size))
            load->code = 0;
    }
}

/* A segment is as long as it can be, so the model says how many there are. */
static void compare_space(uint32_t id)
{
    const struct space *space = guest_set_space(&js->guests, id);
    size_t segment_count = 0;
    uint64_t previous = 0;
    for (uint64_t i = 0; i < ADDRESSES; i++) {
        uint64_t order = load_count;
        while (order && !(loads[order - 1].space == id && loads[order - 1].code >> i & 1))
            order--;
        const struct mapping *found =
            space ? range_tree_value_at(&space->visible, first_address + i) : NULL;
        assert_int_equal(found ? found->order : 0, order);
        segment_count += order && order != previous;
        previous = order;
    }
    assert_int_equal(space ? space->visible.count : 0, segment_count);
    assert_int_equal(space != NULL, segment_count != 0);
}

static void compare_all(void)
{
    for (uint32_t space = 0; space < SPACES; space++)
        compare_space(space);
    compare_space(JITSYM_ALL_SPACES);
    size_t module_count = 0;
    bool has_text[TEXTS] = {false};
    for (const struct load *load = loads; load < loads + load_count; load++) {
        if (!load->code)
            continue;
        assert_int_equal(mapping_of(load)->has_rivals, load->has_rivals);
        module_count += load->text < 0 || !has_text[load->text];
        if (load->text >= 0)
            has_text[load->text] = true;
    }
    for (const struct module *module = js->guests.newest_module; module; module = module->older)
        module_count--;
    assert_int_equal(module_count, 0);
}

static void name_some_code(void)
{
    struct module_finder finder =
        jitsym__module_finder_begin(&js->guests, below(SPACES), NULL, &js->settings.log);
    module_finder_find(&finder, first_address + below(ADDRESSES));
}

static void the_newest_load_shows_and_files_find_their_rivals(void)
{
    for (unsigned seed = 1; seed <= 12; seed++) {
        srandom(seed);
        open_with(JITSYM_RECORDS);
        load_count = 0;
        uint64_t codes[TEXTS];
        for (size_t i = 0; i < TEXTS; i++)
            codes[i] = random_code();
        for (int call = 0; call < CALLS; call++) {
            uint64_t choice = below(10);
            if (choice < 3)
                add_table();
            else if (choice < 6)
                load_text(codes);
            else if (choice < 7)
                name_some_code();
            else
                unload();
            compare_all();
        }
        jitsym_close(js);
        js = NULL;
    }
}

static void a_file_that_comes_again_is_met_once(void)
{
    open_with(JITSYM_RECORDS);
    const struct jitsym_guest guest = {.struct_size = sizeof guest,
                                       .bytes = "100 10 T again\n",
                                       .size = strlen("100 10 T again\n"),
                                       .flags = JITSYM_GUEST_TEXT};
    for (int i = 0; i < 100; i++)
        assert_int_equal(jitsym_load_guest(js, &guest), 0);
    size_t marked_count = 0;
    FOR_EACH (node, &guest_set_space(&js->guests, 0)->covered)
        marked_count += node->is_marked;
    assert_int_equal(marked_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(the_newest_load_shows_and_files_find_their_rivals),
        ISOLATED(a_file_that_comes_again_is_met_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
