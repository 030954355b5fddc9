/* Random changes and searches, in the tree and in a plain array. */
#include "support.h"
#include "util/range_tree.h"

enum {
    SLOTS = 600,
    ADDRESSES = 400,
    CHANGES = 12000
};

static struct range_tree tree;
static struct range_node model[SLOTS]; /* by rank; one without a value is not in the tree */

static uint64_t below(uint64_t limit)
{
    return (uint64_t)random() % limit;
}

static void add_node(struct range_node node)
{
    assert_true(jitsym__range_tree_reserve(&tree, 1));
    jitsym__range_tree_add(&tree, node);
}

/* Checks the balance on the way. NOLINTNEXTLINE(misc-no-recursion) */
static int true_height(uint32_t link)
{
    if (!link)
        return 0;
    int left = true_height(tree.items[link - 1].left);
    int right = true_height(tree.items[link - 1].right);
    assert_true(abs(left - right) <= 1);
    return 1 + (left > right ? left : right);
}

static bool matches(const struct range_node *node, struct range_query query)
{
    return node->value && node->start < query.range.end && node->end > query.range.start &&
           node->rank >= query.least_rank && (node->is_marked || !query.only_marked);
}

struct visits {
    struct range_query query;
    const struct range_node *first, *last;
    size_t count;
};

static bool check_visit(const struct range_node *node, void *data)
{
    struct visits *visits = data;
    const struct range_node *last = visits->last;
    assert_ptr_equal(node->value, &model[node->rank]);
    assert_true(matches(node->value, visits->query));
    assert_true(!last || last->start < node->start ||
                (last->start == node->start && last->rank < node->rank));
    visits->first = last ? visits->first : node;
    visits->last = node;
    visits->count++;
    return false;
}

static void compare_searches(void)
{
    uint64_t start = below(ADDRESSES);
    struct visits visits = {.query = {{start, start + 1 + below(30)}, below(SLOTS), below(2)}};
    size_t count = 0;
    size_t total = 0;
    const struct range_node *highest = NULL;
    for (const struct range_node *node = model; node < model + SLOTS; node++) {
        count += matches(node, visits.query);
        total += node->value != NULL;
        if (matches(node, (struct range_query){.range = {start, start + 1}}))
            highest = node;
    }
    assert_int_equal(tree.count, total);
    assert_null(jitsym__range_tree_search(&tree, visits.query, check_visit, &visits));
    assert_int_equal(visits.count, count);
    assert_ptr_equal(jitsym__range_tree_search(&tree, visits.query, NULL, NULL), visits.first);
    const struct range_node *found = jitsym__range_tree_highest(&tree, start);
    assert_ptr_equal(found ? found->value : NULL, highest);
}

static void searches_agree_with_an_array(void)
{
    for (int change = 0; change < CHANGES; change++) {
        uint64_t rank = below(SLOTS);
        struct range_node *node = &model[rank];
        bool is_there = node->value;
        assert_int_equal(jitsym__range_tree_has(&tree, node->start, rank), is_there);
        assert_int_equal(jitsym__range_tree_remove(&tree, node->start, rank), is_there);
        node->value = NULL;
        vector_trim(&tree);
        /* The tree fills and drains in turn. */
        if (change / 3000 % 2 == 0) {
            uint64_t start = below(ADDRESSES);
            *node = (struct range_node){start, start + 1 + below(below(8) ? 4 : 200), node, rank,
                                        .is_marked = !below(4)};
            add_node(*node);
        }
        true_height(tree.root);
        compare_searches();
    }
    range_tree_free(&tree);
}

static void numbers_in_any_order_keep_it_shallow(void)
{
    const uint64_t count = 10000;
    const uint64_t strides[] = {1, count - 1, 7919};
    for (size_t order = 0; order < COUNT_OF(strides); order++) {
        for (uint64_t i = 0; i < count; i++) {
            uint64_t number = i * strides[order] % count;
            add_node(numbered_node(2 * number, &model[number % SLOTS]));
        }
        assert_in_range(true_height(tree.root), 14, 19);
        for (uint64_t number = 0; number < count; number++) {
            assert_ptr_equal(range_tree_value_at(&tree, 2 * number), &model[number % SLOTS]);
            assert_null(range_tree_value_at(&tree, 2 * number + 1));
            assert_true(jitsym__range_tree_remove(&tree, 2 * number, 0));
        }
        assert_int_equal(tree.root, 0);
    }
    range_tree_free(&tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED(searches_agree_with_an_array),
        ISOLATED(numbers_in_any_order_keep_it_shallow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
