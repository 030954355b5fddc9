/* The calls that begin and end unwinding regions. */
#include "api/internal_calls.h"

#include "api/call.h"
#include "api/registry.h"
#include "unwind/unwind_output.h"
#include "util/bounds.h"
#include "util/locks.h"

#include <inttypes.h>

static struct output *unwind_output_of(const struct jitsym *js)
{
    return jitsym__output_set_find(&js->outputs, JITSYM_UNWIND);
}

static struct range first_region_in(const struct jitsym *js, struct range range)
{
    return outputs_of(js) & JITSYM_UNWIND ? jitsym__unwind_output_find(unwind_output_of(js), range)
                                          : (struct range){0};
}

static void end_region(struct jitsym *js, struct range region)
{
    jitsym__region_entries_remove(&js->region_entries, region);
    jitsym__unwind_output_remove(unwind_output_of(js), region, &js->outputs.blocks);
    if (!js->region_entries.first)
        jitsym__output_set_switch(&js->outputs, outputs_of(js) & ~JITSYM_UNWIND);
}

void jitsym__regions_forget(struct jitsym *js, struct range range)
{
    for (struct range rest = range, found;
         rest.start < rest.end && (found = first_region_in(js, rest)).end; rest.start = found.end) {
        if (found.start >= range.start && found.end <= range.end)
            end_region(js, found);
    }
}

static int begin_region(struct jitsym *js, struct range range, const struct unwinders *unwinders)
{
    const struct logger *log = &js->settings.log;
    if (jitsym__registry.is_torn_copy)
        return LOG_FAILURE(log, -ENOTRECOVERABLE,
                           "jitsym_unwind_region: this child was forked in the middle of a call");
    for (const struct jitsym *other = jitsym__registry.contexts; other; other = other->next) {
        const struct range found = first_region_in(other, range);
        if (other == js && found.start == range.start && found.end == range.end)
            return 0;
        if (found.end)
            return LOG_FAILURE(log, -EEXIST,
                               "jitsym_unwind_region: code overlaps the region at %#" PRIx64,
                               found.start);
    }
    jitsym__context_forget_if_off(js);
    struct buffer debug_frame = {0};
    int error = jitsym__unwind_output_add(unwind_output_of(js), range, unwinders,
                                          &js->outputs.blocks, &debug_frame);
    if (error)
        return error;
    error = jitsym__region_entries_add(&js->region_entries, range, &debug_frame);
    if (!error)
        error = jitsym__output_set_switch(&js->outputs, outputs_of(js) | JITSYM_UNWIND);
    if (error)
        end_region(js, range);
    return error;
}

static int add_region(struct jitsym *js, const void *code, size_t size, struct unwinder callers)
{
    const struct logger *log = &js->settings.log;
    if (!code)
        return LOG_FAILURE(log, -EINVAL, "jitsym_unwind_region: code is NULL");
    if (!size || size > UINTPTR_MAX - (uintptr_t)code)
        return LOG_FAILURE(log, -EINVAL,
                           "jitsym_unwind_region: size is 0, or passes the end of memory");
    if (!callers.register_frame != !callers.deregister_frame)
        return LOG_FAILURE(log, -EINVAL,
                           "jitsym_unwind_region_with: register_frame needs deregister_frame");
    if ((size - 1) >> 20 >= LIMIT_REGION_MEBIBYTES)
        return LOG_FAILURE(log, -E2BIG, "jitsym_unwind_region: size is past the limit of %d MiB",
                           LIMIT_REGION_MEBIBYTES);
    struct unwinders unwinders;
    const char *obstacle = jitsym__unwinders_find(&unwinders, callers);
    if (obstacle)
        return LOG_FAILURE(log, -ENOTSUP, "jitsym_unwind_region: %s", obstacle);

    jitsym__locks_take(LOCK_GUESTS_EXCLUSIVE);
    jitsym__locks_take(LOCK_OUTPUTS);
    int error =
        begin_region(js, (struct range){(uintptr_t)code, (uintptr_t)code + size}, &unwinders);
    jitsym__locks_release(LOCK_OUTPUTS);
    jitsym__locks_release(LOCK_GUESTS_EXCLUSIVE);
    jitsym__guest_calls_load_users(js);
    return error;
}

PUBLIC int jitsym_unwind_region_for(struct jitsym *js, const void *code, size_t size,
                                    void (*register_frame)(void *),
                                    void (*deregister_frame)(void *),
                                    const void *(*find_fde)(void *, void *))
{
    if (!js)
        return -EINVAL;
    struct call call = enter_call();
    const struct unwinder callers = {register_frame, deregister_frame, find_fde};
    return leave_call(call, add_region(js, code, size, callers));
}

PUBLIC int jitsym_unwind_region_with(struct jitsym *js, const void *code, size_t size,
                                     void (*register_frame)(void *),
                                     void (*deregister_frame)(void *))
{
    return jitsym_unwind_region_for(js, code, size, register_frame, deregister_frame, NULL);
}

/* The parentheses keep the header's macro of this name away. */
PUBLIC int(jitsym_unwind_region)(struct jitsym *js, const void *code, size_t size)
{
    return jitsym_unwind_region_with(js, code, size, NULL, NULL);
}

PUBLIC int jitsym_forget_region(struct jitsym *js, const void *code)
{
    if (!js)
        return 0;
    struct call call = enter_call();
    jitsym__locks_take(LOCK_OUTPUTS);
    const struct range found = first_region_in(js, (struct range){(uintptr_t)code, UINT64_MAX});
    int error = 0;
    if (found.end && found.start == (uintptr_t)code)
        end_region(js, found);
    else
        error = LOG_FAILURE(&js->settings.log, -ENOENT,
                            "jitsym_forget_region: no region starts at %p", code);
    jitsym__locks_release(LOCK_OUTPUTS);
    return leave_call(call, error);
}
