/* A context's live blocks, and the outputs that hear of each change to them. */
#ifndef JITSYM_OUTPUT_OUTPUT_SET_H
#define JITSYM_OUTPUT_OUTPUT_SET_H

#include "output/live_objects.h"

#include <stdatomic.h>

enum {
    MOST_OUTPUTS = 8
};

struct output_set {
    _Atomic uint32_t on; /* the bits of the outputs that are on; also read without a lock */
    const struct settings *settings;
    struct output *outputs[MOST_OUTPUTS];
    size_t count;
    struct output
        *listeners[MOST_OUTPUTS + 1]; /* those that are on and take changes, up to a NULL */
    struct index blocks;              /* signal handlers read it too: see util/gate.h */
    bool is_changing;                 /* tells a server that has stopped the process to wait */
    struct live_objects objects;
};

/* In any context. It tells gdb's helper whether a perf map or a jitdump is another runtime's. */
extern uint32_t jitsym__outputs_ever_on;

static inline uint32_t outputs_on(const struct output_set *set)
{
    return atomic_load_explicit(&set->on, memory_order_relaxed);
}

/*
 * These need no lock.
 */

/*
 * Makes an output of each type up to a NULL, all switched off. They hear of each change in that
 * order. Free the set after a failure too.
 */
int jitsym__output_set_init(struct output_set *set, const struct output_type *const *types,
                            const struct settings *settings);
void jitsym__output_set_free(struct output_set *set);

/* The output of that bit, whether it is on or off. */
struct output *jitsym__output_set_find(const struct output_set *set, uint32_t bit);

/* The bits of the outputs that would take modules now. */
uint32_t jitsym__output_set_wanting_modules(const struct output_set *set);

/*
 * These need LOCK_GUESTS_EXCLUSIVE alone.
 */

void jitsym__output_set_module_loaded(struct output_set *set, uint32_t bits, struct module *module);
void jitsym__output_set_module_unloaded(struct output_set *set, const struct module *module);

/*
 * These need LOCK_OUTPUTS. Only -ENOMEM is an error, and then nothing has changed.
 */

/* Starts the outputs that have these bits, and stops the others. */
int jitsym__output_set_switch(struct output_set *set, uint32_t bits);

/*
 * Makes the change, and on success owns the added block. Returns how many blocks it removed, or the
 * error.
 */
ptrdiff_t jitsym__output_set_apply(struct output_set *set, struct change *change);

/*
 * Adds all of the object's functions, which must overlap no block, or else none. On success it owns
 * the object. `code` is as in `struct object_change`.
 */
int jitsym__output_set_add_object(struct output_set *set, struct object *object,
                                  const unsigned char *code);

/* Frees every block without telling the outputs, which must all be off. */
void jitsym__output_set_forget_blocks(struct output_set *set);

/* Turns every output off without telling it, and leaks the blocks, which may be half changed. */
void jitsym__output_set_abandon(struct output_set *set);

int jitsym__output_set_reread(struct output_set *set, const struct block *block, const void *bytes);
int jitsym__output_set_sync(struct output_set *set);

/* Takes the result of a call on an output. Any error but -ENOMEM stops the output, and becomes 0.
 */
int jitsym__output_set_absorb_error(struct output_set *set, struct output *output, int error);

void jitsym__output_set_resume_in_child(struct output_set *set);

#endif
