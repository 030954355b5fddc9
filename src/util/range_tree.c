#include "util/range_tree.h"

enum {
    GREATEST_HEIGHT = 48 /* of an AVL tree with fewer than 2^32 nodes */
};

/* The links that lead from the root to some node. */
struct tree_path {
    uint32_t *links[GREATEST_HEIGHT + 1];
    size_t depth; /* the index of the last one */
};

static struct range_node *node_at(const struct range_tree *tree, uint32_t link)
{
    return &tree->items[link - 1];
}

static int height_at(const struct range_tree *tree, uint32_t link)
{
    return link ? node_at(tree, link)->height : 0;
}

static inline void include_child(const struct range_tree *tree, struct range_node *node,
                                 uint32_t link)
{
    if (!link)
        return;
    const struct range_node *child = node_at(tree, link);
    node->has_marked |= child->has_marked;
    if (child->height >= node->height)
        node->height = child->height + 1;
    if (child->furthest_end > node->furthest_end)
        node->furthest_end = child->furthest_end;
    if (child->highest_rank > node->highest_rank)
        node->highest_rank = child->highest_rank;
}

static void sum_up(const struct range_tree *tree, struct range_node *node)
{
    node->has_marked = node->is_marked;
    node->height = 1;
    node->furthest_end = node->end;
    node->highest_rank = node->rank;
    include_child(tree, node, node->left);
    include_child(tree, node, node->right);
}

static uint32_t *child_link(struct range_node *node, bool is_right)
{
    return is_right ? &node->right : &node->left;
}

/* One child of the node at the link takes its parent's place. */
static void lift_child(const struct range_tree *tree, uint32_t *link, bool is_right)
{
    struct range_node *parent = node_at(tree, *link);
    uint32_t lifted = *child_link(parent, is_right);
    struct range_node *child = node_at(tree, lifted);
    *child_link(parent, is_right) = *child_link(child, !is_right);
    *child_link(child, !is_right) = *link;
    *link = lifted;
    sum_up(tree, parent);
    sum_up(tree, child);
}

static void balance_node(const struct range_tree *tree, uint32_t *link)
{
    struct range_node *node = node_at(tree, *link);
    int lean = height_at(tree, node->right) - height_at(tree, node->left);
    if (abs(lean) < 2) {
        sum_up(tree, node);
        return;
    }
    bool is_right = lean > 0;
    struct range_node *taller = node_at(tree, *child_link(node, is_right));
    if (height_at(tree, *child_link(taller, !is_right)) >
        height_at(tree, *child_link(taller, is_right)))
        lift_child(tree, child_link(node, is_right), !is_right);
    lift_child(tree, link, is_right);
}

/* After a change at the path's last link. */
static void balance_ancestors(const struct range_tree *tree, const struct tree_path *path)
{
    for (size_t depth = path->depth; depth--;)
        balance_node(tree, path->links[depth]);
}

/* Returns the link to that node, or the empty one where it belongs. */
static uint32_t *find_link(struct range_tree *tree, uint64_t start, uint64_t rank,
                           struct tree_path *path)
{
    uint32_t *link = &tree->root;
    size_t depth = 0;
    for (; *link; depth++) {
        struct range_node *node = node_at(tree, *link);
        if (start == node->start && rank == node->rank)
            break;
        path->links[depth] = link;
        link = child_link(node, start == node->start ? rank > node->rank : start > node->start);
    }
    path->depth = depth;
    return path->links[depth] = link;
}

bool jitsym__range_tree_reserve(struct range_tree *tree, size_t more)
{
    return more < UINT32_MAX - tree->count && vector_reserve(tree, more);
}

void jitsym__range_tree_add(struct range_tree *tree, struct range_node added)
{
    struct tree_path path;
    added.left = added.right = 0;
    sum_up(tree, &added);
    tree->items[tree->count++] = added;
    *find_link(tree, added.start, added.rank, &path) = tree->count;
    balance_ancestors(tree, &path);
}

/* Takes out the node at the path's last link. If it has two children, its successor replaces it. */
static void unlink_node(const struct range_tree *tree, struct tree_path *path)
{
    const size_t own_depth = path->depth;
    uint32_t *own_link = path->links[own_depth];
    struct range_node *node = node_at(tree, *own_link);
    if (!node->left || !node->right) {
        *own_link = node->left ? node->left : node->right;
        return;
    }
    uint32_t *link = path->links[++path->depth] = &node->right;
    while (node_at(tree, *link)->left)
        link = path->links[++path->depth] = &node_at(tree, *link)->left;
    struct range_node *successor = node_at(tree, *link);
    *own_link = *link;
    *link = successor->right;
    successor->left = node->left;
    successor->right = node->right;
    path->links[own_depth + 1] = &successor->right;
}

bool jitsym__range_tree_remove(struct range_tree *tree, uint64_t start, uint64_t rank)
{
    struct tree_path path;
    uint32_t hole = *find_link(tree, start, rank, &path);
    if (!hole)
        return false;
    unlink_node(tree, &path);
    balance_ancestors(tree, &path);
    if (hole != tree->count) {
        const struct range_node *last = &vector_last(tree);
        *node_at(tree, hole) = *last;
        *find_link(tree, last->start, last->rank, &path) = hole;
    }
    tree->count--;
    return true;
}

bool jitsym__range_tree_has(const struct range_tree *tree, uint64_t start, uint64_t rank)
{
    struct tree_path path;
    return *find_link((struct range_tree *)tree, start, rank, &path);
}

static bool subtree_may_match(const struct range_node *node, const struct range_query *query)
{
    return node->furthest_end > query->range.start && node->highest_rank >= query->least_rank &&
           (node->has_marked || !query->only_marked);
}

const struct range_node *jitsym__range_tree_search(const struct range_tree *tree,
                                                   struct range_query query, range_visitor *visit,
                                                   void *data)
{
    const struct range_node *waiting[GREATEST_HEIGHT];
    size_t count = 0;
    for (uint32_t link = tree->root;;) {
        for (; link && subtree_may_match(node_at(tree, link), &query);
             link = node_at(tree, link)->left)
            waiting[count++] = node_at(tree, link);
        const struct range_node *node = count ? waiting[--count] : NULL;
        if (!node || node->start >= query.range.end)
            return NULL;
        if (node->end > query.range.start && node->rank >= query.least_rank &&
            (node->is_marked || !query.only_marked) && (!visit || visit(node, data)))
            return node;
        link = node->right;
    }
}

static uint64_t highest_rank_at(const struct range_tree *tree, uint32_t link)
{
    return link ? node_at(tree, link)->highest_rank : 0;
}

/* Tries the child with the higher ranks first, since what it finds there rules out the most. */
const struct range_node *jitsym__range_tree_highest(const struct range_tree *tree, uint64_t address)
{
    const struct range_node *best = NULL;
    uint32_t waiting[GREATEST_HEIGHT + 1];
    size_t count = 0;
    for (waiting[count++] = tree->root; count;) {
        uint32_t link = waiting[--count];
        const struct range_node *node = link ? node_at(tree, link) : NULL;
        if (!node || node->furthest_end <= address || (best && node->highest_rank <= best->rank))
            continue;
        if (node->start > address) {
            waiting[count++] = node->left;
            continue;
        }
        if (address < node->end && (!best || node->rank > best->rank))
            best = node;
        bool is_left_first = highest_rank_at(tree, node->left) > highest_rank_at(tree, node->right);
        waiting[count++] = is_left_first ? node->right : node->left;
        waiting[count++] = is_left_first ? node->left : node->right;
    }
    return best;
}
