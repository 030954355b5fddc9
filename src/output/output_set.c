#include "output/output_set.h"

#include "output/object_steps.h"
#include "output/server_notices.h"
#include "util/gate.h"
#include "util/host_memory.h"

#include <errno.h>
#include <inttypes.h>

uint32_t jitsym__outputs_ever_on;

int jitsym__output_set_init(struct output_set *set, const struct output_type *const *types,
                            const struct settings *settings)
{
    set->settings = settings;
    for (; *types; types++) {
        struct output *output = calloc(1, (*types)->size);
        if (!output)
            return -ENOMEM;
        *output = (struct output){*types, settings};
        set->outputs[set->count++] = output;
    }
    return 0;
}

void jitsym__output_set_free(struct output_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        free(set->outputs[i]);
    jitsym__live_objects_free(&set->objects);
    jitsym__index_free(&set->blocks);
}

/* The output at that index if its bit is among these, or NULL. */
static inline struct output *among(const struct output_set *set, size_t index, uint32_t bits)
{
    return set->outputs[index]->type->bit & bits ? set->outputs[index] : NULL;
}

struct output *jitsym__output_set_find(const struct output_set *set, uint32_t bit)
{
    size_t index = 0;
    while (!among(set, index, bit))
        index++;
    return set->outputs[index];
}

/* A declaration is no code, so only a debugger hears of it. */
static uint32_t audience_of(const struct change *change)
{
    return change->added && change->added->flags & BLOCK_DECLARED ? JITSYM_GDB : UINT32_MAX;
}

static void set_outputs_on(struct output_set *set, uint32_t bits)
{
    struct output **listener = set->listeners;
    for (size_t i = 0; i < set->count; i++) {
        if (among(set, i, bits) && set->outputs[i]->type->commit)
            *listener++ = set->outputs[i];
    }
    if (set->objects.listener.type)
        *listener++ = &set->objects.listener;
    *listener = NULL;
    set->on = bits;
    jitsym__outputs_ever_on |= bits;
}

static void stop_output(struct output_set *set, struct output *output)
{
    set_outputs_on(set, outputs_on(set) & ~output->type->bit);
    if (output->type->stop)
        output->type->stop(output, &set->blocks);
}

int jitsym__output_set_absorb_error(struct output_set *set, struct output *output, int error)
{
    if (error && error != -ENOMEM)
        stop_output(set, output);
    return error == -ENOMEM ? error : 0;
}

static void cancel_up_to(struct output *const *output, struct output *const *end, uint32_t bits)
{
    for (; output < end; output++) {
        if ((*output)->type->bit & bits && (*output)->type->cancel)
            (*output)->type->cancel(*output);
    }
}

static void stop_outputs(struct output_set *set, uint32_t bits)
{
    for (size_t i = 0; i < set->count; i++) {
        if (among(set, i, bits & outputs_on(set)))
            stop_output(set, set->outputs[i]);
    }
}

/* Shows the change in each of these outputs that is on, or in none. */
static int show(struct output_set *set, uint32_t bits, const struct change *change)
{
    uint32_t failed = 0;
    int error = 0;
    bits &= audience_of(change);
    for (struct output *const *output = set->listeners; !error && *output; output++) {
        const struct output_type *type = (*output)->type;
        int result = type->bit & bits && type->prepare ? type->prepare(*output, change) : 0;
        if (result == -ENOMEM) {
            cancel_up_to(set->listeners, output, bits & ~failed);
            error = result;
        } else if (result) {
            failed |= type->bit;
        }
    }
    bits &= error ? 0 : ~failed;
    for (struct output *const *output = set->listeners; *output; output++) {
        const struct output_type *type = (*output)->type;
        if (type->bit & bits && type->commit(*output, change) != 0)
            failed |= type->bit;
    }
    if (failed)
        stop_outputs(set, failed);
    return error;
}

static void inspect(const struct output_set *set, const struct change *change)
{
    for (struct output *const *output = set->listeners; *output; output++) {
        if ((*output)->type->inspect)
            (*output)->type->inspect((struct block *)change->added, change->bytes);
    }
}

static int make_room_in_index(struct output_set *set)
{
    if (index_has_room(&set->blocks))
        return 0;
    jitsym__gate_shut();
    int error = jitsym__index_reserve(&set->blocks);
    jitsym__gate_open();
    return error;
}

static int make_change(struct output_set *set, const struct change *change)
{
    if (change->added && make_room_in_index(set) != 0)
        return -ENOMEM;
    if (change->added && !change->moved)
        inspect(set, change);
    if (jitsym__server_wishes.is_attached)
        jitsym__server_notices_before_change(change);
    if (*set->listeners && show(set, UINT32_MAX, change) != 0)
        return -ENOMEM;
    jitsym__gate_shut();
    jitsym__index_apply(&set->blocks, change);
    jitsym__gate_open();
    return 0;
}

static void set_changing_blocks(struct output_set *set, bool is_changing)
{
    atomic_signal_fence(memory_order_seq_cst);
    set->is_changing = is_changing;
    atomic_signal_fence(memory_order_seq_cst);
}

ptrdiff_t jitsym__output_set_apply(struct output_set *set, struct change *change)
{
    change->owner = &set->settings->owner;
    change->index = &set->blocks;
    size_t removed = 0;
    if (index_is_below(&set->blocks, change->low))
        change->low = change->high = 0;
    else
        removed = jitsym__index_select(&set->blocks, change);
    set_changing_blocks(set, true);
    int error = make_change(set, change);
    set_changing_blocks(set, false);
    if (!error && jitsym__server_wishes.is_attached)
        jitsym__server_notices_after_change(change);
    return error ? error : (ptrdiff_t)removed;
}

/* Returns how many of the functions the index has taken, which are fewer without memory. */
static size_t index_functions(struct output_set *set, const struct object_change *change)
{
    size_t count = 0;
    jitsym__gate_shut();
    for (struct function_change each = {0};
         next_function_change(change, &each) && jitsym__index_reserve(&set->blocks) == 0; count++)
        jitsym__index_apply(&set->blocks, &each.change);
    jitsym__gate_open();
    return count;
}

/* The index frees the records, so the object then lacks them. */
static void unindex_functions(struct output_set *set, struct object *object, size_t count)
{
    jitsym__gate_shut();
    for (struct block **function = object->functions.items; count--; *function++ = NULL) {
        const struct change removal = {(*function)->owner, (*function)->start,
                                       .high = block_end(*function)};
        jitsym__index_apply(&set->blocks, &removal);
    }
    jitsym__gate_open();
}

/* Shows the object in each of these outputs that is on, or in none. */
static int show_object(struct output_set *set, uint32_t bits, const struct object_change *change)
{
    uint32_t prepared = 0;
    uint32_t failed = 0;
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < set->count; i++) {
        struct output *output = among(set, i, bits & outputs_on(set));
        if (!output || !output->type->commit)
            continue;
        int error = jitsym__object_steps_prepare(output, change);
        has_memory = error != -ENOMEM;
        if (has_memory)
            *(error ? &failed : &prepared) |= output->type->bit;
    }
    for (size_t i = 0; i < set->count; i++) {
        struct output *output = among(set, i, prepared);
        if (output && !has_memory)
            jitsym__object_steps_cancel(output, change);
        else if (output && jitsym__object_steps_commit(output, change) != 0)
            failed |= output->type->bit;
    }
    stop_outputs(set, failed);
    return has_memory ? 0 : -ENOMEM;
}

int jitsym__output_set_add_object(struct output_set *set, struct object *object,
                                  const unsigned char *code)
{
    const struct object_change change = {object, code};
    if (!jitsym__live_objects_reserve(&set->objects, object))
        return -ENOMEM;
    /* The index comes first, since it can give blocks back, and a file cannot. */
    set_changing_blocks(set, true);
    size_t indexed = index_functions(set, &change);
    int error =
        indexed == object->functions.count ? show_object(set, UINT32_MAX, &change) : -ENOMEM;
    if (error)
        unindex_functions(set, object, indexed);
    set_changing_blocks(set, false);
    if (error)
        return error;
    jitsym__live_objects_add(&set->objects, object);
    set_outputs_on(set, outputs_on(set));
    for (struct function_change each = {0};
         jitsym__server_wishes.is_attached && next_function_change(&change, &each);)
        jitsym__server_notices_after_change(&each.change);
    return 0;
}

void jitsym__output_set_forget_blocks(struct output_set *set)
{
    jitsym__live_objects_free(&set->objects);
    jitsym__gate_shut();
    jitsym__index_free(&set->blocks);
    jitsym__gate_open();
}

void jitsym__output_set_abandon(struct output_set *set)
{
    set->objects = (struct live_objects){0};
    set_outputs_on(set, 0);
    set->blocks = (struct index){0};
}

int jitsym__output_set_reread(struct output_set *set, const struct block *block, const void *bytes)
{
    uint32_t bits = 0;
    bytes = bytes ? bytes : (const void *)(uintptr_t)block->start;
    /* The jitdump's older copy is better than one with the server's traps in it. */
    if (jitsym__server_wishes.is_attached && jitsym__server_notices_after_reread(block))
        return 0;
    for (size_t i = 0; i < set->count; i++) {
        struct output *output = among(set, i, outputs_on(set));
        if (output && output->type->patched && output->type->patched(output, block, bytes) != 0)
            return -ENOMEM;
        /* The older copy is better than one with a debugger's traps in it. */
        if (output && output->type->has_patched && output->type->has_patched(block))
            return 0;
        bits |= output && output->type->takes_rereads ? output->type->bit : 0;
    }
    const struct change change = {
        .owner = block->owner, .reread = true, .added = block, .bytes = bytes};
    return show(set, bits, &change);
}

int jitsym__output_set_sync(struct output_set *set)
{
    int error = 0;
    for (size_t i = 0; !error && i < set->count; i++) {
        struct output *output = among(set, i, outputs_on(set));
        if (output && output->type->sync)
            error = jitsym__output_set_absorb_error(set, output, output->type->sync(output));
    }
    return error;
}

uint32_t jitsym__output_set_wanting_modules(const struct output_set *set)
{
    uint32_t bits = 0;
    for (struct output *const *output = set->listeners; *output; output++) {
        const struct output_type *type = (*output)->type;
        if (type->wants_modules && type->wants_modules(*output))
            bits |= type->bit;
    }
    return bits;
}

void jitsym__output_set_module_loaded(struct output_set *set, uint32_t bits, struct module *module)
{
    for (size_t i = 0; i < set->count; i++) {
        struct output *output = among(set, i, bits & ~module->told_outputs);
        if (output)
            output->type->module_loaded(output, module);
    }
    module->told_outputs |= bits;
}

void jitsym__output_set_module_unloaded(struct output_set *set, const struct module *module)
{
    for (size_t i = 0; i < set->count; i++) {
        struct output *output = among(set, i, module->told_outputs & outputs_on(set));
        if (output)
            output->type->module_unloaded(output, module);
    }
}

/* With its code as it is now. Any error but -ENOMEM means that this cannot be read. */
static int replay_block(struct output_set *set, const struct output_type *type,
                        const struct block *block)
{
    const struct object *object = type->shows_objects ? live_object_of(&set->objects, block) : NULL;
    if (object)
        return block == object->functions.items[0]
                   ? show_object(set, type->bit, &(struct object_change){.object = object})
                   : 0;
    unsigned char *code = type->needs_code ? malloc(block->size) : NULL;
    if (type->needs_code && !code)
        return -ENOMEM;
    int error = code ? jitsym__host_memory_read(code, block->start, block->size) : 0;
    struct change change = {.owner = block->owner, .replay = true, .added = block, .bytes = code};
    if (!error)
        error = show(set, type->bit, &change);
    free(code);
    return error;
}

static int replay_blocks(struct output_set *set, const struct output_type *type)
{
    struct index_cursor cursor = {0};
    const struct block *block;
    bool has_reported = false;
    while (outputs_on(set) & type->bit && (block = jitsym__index_next(&set->blocks, &cursor))) {
        int error = replay_block(set, type, block);
        if (error == -ENOMEM)
            return error;
        if (error && !has_reported)
            jitsym__log(&set->settings->log, JITSYM_LOG_ERROR,
                        "%s lacks the live blocks whose code cannot be read, such as %s at "
                        "%#" PRIx64 ": %s",
                        type->name, block_name(block), block->start, strerror(-error));
        has_reported |= error;
    }
    return 0;
}

static int start_output(struct output_set *set, struct output *output)
{
    int error = output->type->start ? output->type->start(output) : 0;
    if (error)
        return error == -ENOMEM ? error : 0;
    set_outputs_on(set, outputs_on(set) | output->type->bit);
    return replay_blocks(set, output->type);
}

int jitsym__output_set_switch(struct output_set *set, uint32_t bits)
{
    uint32_t before = outputs_on(set);
    int error = 0;
    for (size_t i = 0; !error && i < set->count; i++) {
        if (among(set, i, bits & ~before))
            error = start_output(set, set->outputs[i]);
    }
    stop_outputs(set, ~(error ? before : bits));
    jitsym__server_notices_give((struct notice){.kind = NOTICE_MACHINE});
    return error;
}

void jitsym__output_set_resume_in_child(struct output_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        struct output *output = among(set, i, outputs_on(set));
        if (!output || !output->type->resumes_in_child || !output->type->resumes_in_child(output))
            continue;
        int error = output->type->start ? output->type->start(output) : 0;
        if (!error)
            error = replay_blocks(set, output->type);
        if (error == -ENOMEM)
            jitsym__log(&set->settings->log, JITSYM_LOG_ERROR,
                        "%s is off: no memory to repeat the parent's blocks after a fork",
                        output->type->name);
        if (error)
            stop_output(set, output);
    }
}
