#include "output/live_objects.h"

static void forget_objects_in(struct live_objects *objects, struct range range)
{
    const struct range_query query = {.range = range};
    for (const struct range_node *node;
         (node = jitsym__range_tree_search(&objects->functions, query, NULL, NULL));) {
        struct object *object = node->value;
        FOR_EACH (function, &object->functions)
            jitsym__range_tree_remove(&objects->functions, (*function)->start, 0);
        object->functions.count = 0;
        jitsym__object_free(object);
    }
    vector_trim(&objects->functions);
}

/* No function of an object is permanent, so each one in the range goes, also in a flush. */
static int live_objects_commit(struct output *output, const struct change *change)
{
    if (change_removes_any(change))
        forget_objects_in((struct live_objects *)output, (struct range){change->low, change->high});
    return 0;
}

/* Its bit is none of the public ones, so that it hears only of changes that all outputs do. */
static const struct output_type live_objects_listener = {.bit = UINT32_C(1) << 31,
                                                         .commit = live_objects_commit};

bool jitsym__live_objects_reserve(struct live_objects *objects, const struct object *object)
{
    return jitsym__range_tree_reserve(&objects->functions, object->functions.count);
}

void jitsym__live_objects_add(struct live_objects *objects, struct object *object)
{
    objects->listener.type = &live_objects_listener;
    FOR_EACH (function, &object->functions) {
        const struct range_node node = {(*function)->start, block_end(*function), .value = object};
        jitsym__range_tree_add(&objects->functions, node);
    }
}

void jitsym__live_objects_free(struct live_objects *objects)
{
    forget_objects_in(objects, (struct range){0, UINT64_MAX});
    range_tree_free(&objects->functions);
}
