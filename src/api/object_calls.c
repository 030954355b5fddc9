/* The call that adds a JIT's own ELF object. */
#include "api/call.h"
#include "api/describe/parts.h"
#include "api/fields.h"
#include "api/gdb_on_demand.h"
#include "gdb/breakpoints/repair.h"
#include "gdb/list/debugger.h"
#include "guest/formats/object.h"
#include "perf/perf_outputs.h"
#include "util/host_memory.h"
#include "util/locks.h"

#include <inttypes.h>

/* A wrong address must not crash the process. Returns 0, -EFAULT or -ENOMEM. */
static int append_code_copy(struct buffer *copy, uint64_t start, size_t size)
{
    unsigned char *at = buffer_room(copy, size);
    if (!at)
        return -ENOMEM;
    int error = jitsym__host_memory_read(at, start, size);
    if (error == -EFAULT)
        return error;
    if (error) /* a sandbox leaves no way to check */
        memcpy(at, (const void *)(uintptr_t)start, size);
    copy->size += size;
    return 0;
}

/* As for a block that specifies none, except that compiled code is not taken for a leaf. */
static uint16_t guess_function_frame(const void *data, struct range code, step_vector *steps)
{
    const struct jitsym *js = data;
    struct buffer copy = {0};
    struct block_outline outline = {0};
    int error = append_code_copy(&copy, code.start, code.end - code.start);
    if (!error) {
        const struct jitsym_block given = {.code_size = copy.size, .bytes = copy.data};
        error = jitsym__frames_outline(js, &given, &outline);
    }
    steps->failed |=
        error == -ENOMEM || !vector_splice(steps, 0, 0, outline.steps, outline.head.step_count);
    vector_free(&outline.own_steps);
    buffer_free(&copy);
    return outline.head.flags || js->settings.has_frame ? outline.head.flags : BLOCK_UNKNOWN_FRAME;
}

static int copy_functions(const struct object *object, struct buffer *copy,
                          const struct logger *log)
{
    FOR_EACH (function, &object->functions) {
        int error = append_code_copy(copy, (*function)->start, (*function)->size);
        if (error == -EFAULT)
            return REFUSE_OBJECT(log, error,
                                 "no code is mapped at %#" PRIx64 ", where it has the function %s",
                                 (*function)->start, block_name(*function));
        if (error)
            return error;
    }
    return 0;
}

static int redirect_to_source_files(const struct settings *settings, struct object *object)
{
    FOR_EACH (function, &object->functions) {
        *function = jitsym__source_files_redirect(settings, *function);
        if (!*function)
            return -ENOMEM;
    }
    return 0;
}

/* As gdb lifts the evicted blocks' breakpoints, it writes their old bytes over the new code. */
static void repair_functions(const struct object_change *change, const struct logger *log)
{
    for (struct function_change each = {0}; next_function_change(change, &each);) {
        const struct change in_place = {.added = each.change.added,
                                        .bytes = (const void *)(uintptr_t)each.change.added->start};
        const struct snapshot snapshot = {&in_place, .code = (unsigned char *)each.change.bytes};
        jitsym__repair_from_snapshot(&snapshot, log);
    }
}

static int evict_overlapped(struct jitsym *js, const struct object_change *change)
{
    bool has_evicted = false;
    ptrdiff_t removed = 0;
    for (struct function_change each = {0}; removed >= 0 && next_function_change(change, &each);) {
        struct change removal = {each.change.owner, each.change.added->start,
                                 .high = block_end(each.change.added)};
        removed = jitsym__index_select(&js->outputs.blocks, &removal)
                      ? jitsym__output_set_apply(&js->outputs, &removal)
                      : 0;
        if (removed > 0)
            jitsym__context_log_eviction(js, each.change.added, removed);
        has_evicted |= removed > 0;
    }
    if (has_evicted && jitsym__debugger_attached())
        repair_functions(change, &js->settings.log);
    return removed < 0 ? -ENOMEM : 0;
}

/* On success it takes the object. */
static int show_new_object(struct jitsym *js, struct object *object, const unsigned char *code)
{
    const struct settings *settings = &js->settings;
    take_outputs(js);
    int error =
        settings->flags & JITSYM_SOURCE_FILES ? redirect_to_source_files(settings, object) : 0;
    if (!error)
        error = evict_overlapped(js, &(struct object_change){object, code});
    if (!error)
        error = jitsym__output_set_add_object(&js->outputs, object, code);
    release_outputs_of(js);
    if (settings->flags & JITSYM_MAPPED)
        jitsym__jitdump_prefault();
    return error;
}

static int add_object(struct jitsym *js, const void *bytes, size_t size)
{
    const struct settings *settings = &js->settings;
    if (!bytes)
        return INVALID(&settings->log, "jitsym_add_object: object is NULL");
    const struct object_request request = {.bytes = bytes,
                                           .size = size,
                                           .owner = &settings->owner,
                                           .log = &settings->log,
                                           .prefix = settings->guest.prefix,
                                           .guess_frame = guess_function_frame,
                                           .guess_data = js};
    struct object *object = NULL;
    struct buffer code = {0};
    int error = jitsym__object_read(&request, &object);
    if (!error)
        error = copy_functions(object, &code, &settings->log);
    if (!error)
        error = show_new_object(js, object, code.data);
    if (error)
        jitsym__object_free(object);
    buffer_free(&code);
    return error;
}

PUBLIC int jitsym_add_object(struct jitsym *js, const void *object, size_t size)
{
    if (!outputs_of(js))
        return 0;
    struct call call = enter_call();
    return leave_call(call, add_object(js, object, size));
}
