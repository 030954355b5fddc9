/*
 * The objects from jitsym_add_object() that still have all their functions. They are kept for an
 * output that is switched on later. To learn when a function goes, the table listens to changes as
 * an output does, from its first object on. Every call needs LOCK_OUTPUTS.
 */
#ifndef JITSYM_OUTPUT_LIVE_OBJECTS_H
#define JITSYM_OUTPUT_LIVE_OBJECTS_H

#include "output/output.h"
#include "util/range_tree.h"

/* All zero is empty. */
struct live_objects {
    struct output listener;      /* has no type until the first object comes */
    struct range_tree functions; /* each with its object as the value */
};

/* Makes sure that the object can be added. False without memory. */
bool jitsym__live_objects_reserve(struct live_objects *objects, const struct object *object);

/* Takes the object, whose records belong to the index by now. */
void jitsym__live_objects_add(struct live_objects *objects, struct object *object);

/* The object of which the block is a function, or NULL. */
static inline const struct object *live_object_of(const struct live_objects *objects,
                                                  const struct block *block)
{
    return range_tree_value_at(&objects->functions, block->start);
}

/* Call it before the index frees the records. */
void jitsym__live_objects_free(struct live_objects *objects);

#endif
