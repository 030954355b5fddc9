#include "block/object.h"

void jitsym__object_free(struct object *object)
{
    if (!object)
        return;
    FOR_EACH (function, &object->functions)
        free(*function);
    vector_free(&object->functions);
    vector_free(&object->code);
    free(object->file);
    free(object);
}
