#include "output/object_steps.h"

#include <errno.h>

/* A rehearsal. It leaves the output's buffers large enough for each of the functions. */
static int rehearse_functions(struct output *output, const struct object_change *change)
{
    for (struct function_change each = {0}; next_function_change(change, &each);) {
        int error = output->type->prepare(output, &each.change);
        if (error)
            return error;
        if (output->type->cancel)
            output->type->cancel(output);
    }
    return 0;
}

int jitsym__object_steps_prepare(struct output *output, const struct object_change *change)
{
    const struct output_type *type = output->type;
    return type->prepare_object ? type->prepare_object(output, change)
                                : rehearse_functions(output, change);
}

void jitsym__object_steps_cancel(struct output *output, const struct object_change *change)
{
    if (output->type->cancel_object)
        output->type->cancel_object(output, change);
}

int jitsym__object_steps_commit(struct output *output, const struct object_change *change)
{
    const struct output_type *type = output->type;
    if (type->prepare_object)
        return type->commit_object ? type->commit_object(output, change) : 0;
    int error = 0;
    for (struct function_change each = {0}; !error && next_function_change(change, &each);) {
        error = type->prepare(output, &each.change);
        if (!error)
            error = type->commit(output, &each.change);
    }
    if (error == -ENOMEM)
        return LOG_FAILURE(&output->settings->log, -EIO, "%s is off: no memory for an object",
                           type->name);
    return error;
}
