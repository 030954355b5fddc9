/*
 * Ranges that may overlap, each with a rank and a value, in an AVL tree. An addition or a removal
 * takes logarithmic time in whatever order they come.
 *
 * The nodes fill one vector, without holes and in no order. So a reader outside the process needs
 * no links, and room can be reserved before a change that must not fail halfway.
 */
#ifndef JITSYM_UTIL_RANGE_TREE_H
#define JITSYM_UTIL_RANGE_TREE_H

#include "util/ranges.h"

struct range_node {
    uint64_t start, end; /* not empty */
    void *value;
    uint64_t rank; /* orders the nodes of one start, and must differ between them */
    bool is_marked;

    /* Private. The first four sum up the node's subtree, so that a search can skip it. */
    bool has_marked;
    uint8_t height;
    uint64_t furthest_end, highest_rank;
    uint32_t left, right; /* indexes plus one; 0: none */
};

/* All zero is empty. A change makes all pointers to nodes invalid. */
struct range_tree {
    VECTOR(struct range_node);
    uint32_t root;
};

/* The nodes that overlap a range which is not empty, and pass the two further tests. */
struct range_query {
    struct range range;
    uint64_t least_rank;
    bool only_marked;
};

/* Makes room for so many additions. False without memory. */
bool jitsym__range_tree_reserve(struct range_tree *tree, size_t more);

/* Needs reserved room, or that of a node which has been removed. */
void jitsym__range_tree_add(struct range_tree *tree, struct range_node added);

/*
 * Returns whether there was such a node. The vector's last node takes its index, and no other one
 * moves. vector_trim() gives the room back.
 */
bool jitsym__range_tree_remove(struct range_tree *tree, uint64_t start, uint64_t rank);

bool jitsym__range_tree_has(const struct range_tree *tree, uint64_t start, uint64_t rank);

/* Returns true to end the search. It must not change the tree. */
typedef bool range_visitor(const struct range_node *node, void *data);

/*
 * Visits the query's nodes by start and rank, and returns the one at which the visitor ended the
 * search, or NULL. Without a visitor it returns the first.
 */
const struct range_node *jitsym__range_tree_search(const struct range_tree *tree,
                                                   struct range_query query, range_visitor *visit,
                                                   void *data);

/* Of the nodes that hold the address, the one with the highest rank. NULL if there is none. */
const struct range_node *jitsym__range_tree_highest(const struct range_tree *tree,
                                                    uint64_t address);

/* The same and faster, for a tree whose ranges do not overlap. */
static inline const struct range_node *range_tree_find(const struct range_tree *tree,
                                                       uint64_t address)
{
    for (uint32_t link = tree->root; link;) {
        const struct range_node *node = &tree->items[link - (size_t)1];
        if (address < node->start)
            link = node->left;
        else if (address >= node->end)
            link = node->right;
        else
            return node;
    }
    return NULL;
}

/* A tree also serves as a table of values by number. The number must be below UINT64_MAX. */
static inline struct range_node numbered_node(uint64_t number, void *value)
{
    return (struct range_node){.start = number, .end = number + 1, .value = value};
}

static inline void *range_tree_value_at(const struct range_tree *tree, uint64_t number)
{
    const struct range_node *node = range_tree_find(tree, number);
    return node ? node->value : NULL;
}

static inline void range_tree_free(struct range_tree *tree)
{
    vector_free(tree);
    tree->root = 0;
}

#endif
