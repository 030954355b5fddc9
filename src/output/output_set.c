#include "output/output_set.h"

#include "output/server_notices.h"
#include "util/gate.h"
#include "util/host_memory.h"

#include <errno.h>
#include <inttypes.h>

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

static void stop_output(struct output_set *set, struct output *output)
{
    set->on &= ~output->type->bit;
    if (output->type->stop)
        output->type->stop(output, &set->blocks);
}

int jitsym__output_set_absorb_error(struct output_set *set, struct output *output, int error)
{
    if (error && error != -ENOMEM)
        stop_output(set, output);
    return error == -ENOMEM ? error : 0;
}

static void begin_encoding(struct encoding *encoding)
{
    encoding->bytes = BUFFER_IN(encoding->storage);
    encoding->done = 0;
}

static void encode_for(const struct output_set *set, uint32_t bits, const struct change *change,
                       struct encoding *encoding)
{
    for (size_t i = 0; bits & ~encoding->done && i < set->count; i++) {
        const struct output *output = among(set, i, bits & ~encoding->done);
        if (!output)
            continue;
        encoding->done |= output->type->bit;
        encoding->parts[i].start = encoding->parts[i].end = encoding->bytes.size;
        if (change->added && output->type->encode) {
            output->type->encode(output, change, &encoding->bytes);
            encoding->parts[i].end = encoding->bytes.size;
            put_padding(&encoding->bytes, 0, sizeof(uint64_t));
        }
    }
}

void jitsym__output_set_encode(const struct output_set *set, struct block *block,
                               const struct change *change, struct encoding *encoding)
{
    uint32_t bits = outputs_on(set) & audience_of(change);
    for (size_t i = 0; i < set->count; i++) {
        if (among(set, i, bits) && set->outputs[i]->type->inspect)
            set->outputs[i]->type->inspect(block, change->bytes);
    }
    begin_encoding(encoding);
    encode_for(set, bits, change, encoding);
}

static int prepare_outputs(struct output_set *set, uint32_t bits, const struct change *change)
{
    for (size_t i = 0; i < set->count; i++) {
        struct output *output = among(set, i, bits);
        if (!output || !output->type->prepare ||
            jitsym__output_set_absorb_error(set, output, output->type->prepare(output, change)) ==
                0)
            continue;
        while (i--) {
            output = among(set, i, bits & outputs_on(set));
            if (output && output->type->cancel)
                output->type->cancel(output);
        }
        return -ENOMEM;
    }
    return 0;
}

/* Shows the change in each of these outputs that is on, or in none. Frees the encoding. */
static int show(struct output_set *set, uint32_t bits, const struct change *change,
                struct encoding *encoding)
{
    struct encoding late;
    if (!encoding)
        begin_encoding(encoding = &late);
    bits &= outputs_on(set) & audience_of(change);
    encode_for(set, bits, change, encoding);
    int error = encoding->bytes.failed ? -ENOMEM : prepare_outputs(set, bits, change);
    bits &= outputs_on(set);
    for (size_t i = 0; !error && i < set->count; i++) {
        struct output *output = among(set, i, bits);
        if (!output)
            continue;
        const struct encoded encoded = {encoding->bytes.data + encoding->parts[i].start,
                                        encoding->parts[i].end - encoding->parts[i].start};
        if (output->type->commit && output->type->commit(output, change, encoded) != 0)
            stop_output(set, output);
    }
    buffer_free(&encoding->bytes);
    return error;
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

static int make_change(struct output_set *set, const struct change *change,
                       struct encoding *encoding)
{
    if (change->added && make_room_in_index(set) != 0) {
        if (encoding)
            buffer_free(&encoding->bytes);
        return -ENOMEM;
    }
    if (jitsym__server_wishes.is_attached)
        jitsym__server_notices_before_change(change);
    if (show(set, UINT32_MAX, change, encoding) != 0)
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

ptrdiff_t jitsym__output_set_apply(struct output_set *set, struct change *change,
                                   struct encoding *encoding)
{
    change->owner = &set->settings->owner;
    change->index = &set->blocks;
    size_t removed = jitsym__index_select(&set->blocks, change);
    set_changing_blocks(set, true);
    int error = make_change(set, change, encoding);
    set_changing_blocks(set, false);
    if (!error && jitsym__server_wishes.is_attached)
        jitsym__server_notices_after_change(change);
    return error ? error : (ptrdiff_t)removed;
}

void jitsym__output_set_forget_blocks(struct output_set *set)
{
    jitsym__gate_shut();
    jitsym__index_free(&set->blocks);
    jitsym__gate_open();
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
    return show(set, bits, &change, NULL);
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
    for (size_t i = 0; i < set->count; i++) {
        const struct output *output = among(set, i, outputs_on(set));
        if (output && output->type->wants_modules && output->type->wants_modules(output))
            bits |= output->type->bit;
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
    unsigned char *code = type->needs_code ? malloc(block->size) : NULL;
    if (type->needs_code && !code)
        return -ENOMEM;
    int error = code ? jitsym__host_memory_read(code, block->start, block->size) : 0;
    struct change change = {.owner = block->owner, .replay = true, .added = block, .bytes = code};
    if (!error)
        error = show(set, type->bit, &change, NULL);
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
    set->on |= output->type->bit;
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
    for (size_t i = 0; i < set->count; i++) {
        if (among(set, i, outputs_on(set) & ~(error ? before : bits)))
            stop_output(set, set->outputs[i]);
    }
    server_tell((struct notice){.kind = NOTICE_MACHINE});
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
