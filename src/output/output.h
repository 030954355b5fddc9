/*
 * An output shows one context's blocks to some tool. Its own struct begins with a `struct output`,
 * starts all zero, and lasts as long as the context does. State that all contexts share, such as
 * the process's one jitdump, is a static struct in the output's file. Calls are made under
 * LOCK_OUTPUTS unless they say otherwise. They return 0 or a negative errno. -ENOMEM makes the
 * public call fail. Any other error switches the output off, and the output must have logged it.
 */
#ifndef JITSYM_OUTPUT_OUTPUT_H
#define JITSYM_OUTPUT_OUTPUT_H

#include "block/index.h"
#include "guest/module.h"
#include "output/settings.h"

struct output {
    const struct output_type *type;
    const struct settings *settings;
};

/* Any call may be NULL. */
struct output_type {
    uint32_t bit;       /* JITSYM_GDB and so on */
    const char *name;   /* for messages */
    size_t size;        /* of its own struct */
    bool needs_code;    /* if not, a replayed change has no bytes */
    bool takes_rereads; /* gets the changes of jitsym_reread() */
    bool shows_objects; /* a replay gives it each object as a whole, not block by block */

    /* The live blocks are replayed after a start. A stop cannot fail. */
    int (*start)(struct output *output);
    void (*stop)(struct output *output, const struct index *blocks);

    /* May fill in the output's own fields of a new record, before any output is shown it. */
    void (*inspect)(struct block *block, const unsigned char *code);

    /*
     * `prepare` does all the allocating, but changes nothing that the tool sees. Then follows
     * `commit`, or `cancel` if another output has run out of memory.
     */
    int (*prepare)(struct output *output, const struct change *change);
    void (*cancel)(struct output *output);
    int (*commit)(struct output *output, const struct change *change);

    /*
     * The same for all functions of an object at once. An output may do without these calls if its
     * `prepare` keeps the memory that it has needed: see object_steps.c.
     */
    int (*prepare_object)(struct output *output, const struct object_change *change);
    void (*cancel_object)(struct output *output, const struct object_change *change);
    int (*commit_object)(struct output *output, const struct object_change *change);

    /* Brings its files into a state in which the tool can read them. */
    int (*sync)(struct output *output);

    /* The emulator has changed the block's code, which can be read at `bytes`. */
    int (*patched)(struct output *output, const struct block *block, const void *bytes);

    /* Whether its tool has written into the block's code, as a debugger does. */
    bool (*has_patched)(const struct block *block);

    /*
     * Once `wants_modules` says yes, which is asked with no lock, the output hears of each guest
     * module. The other two calls hold only LOCK_GUESTS_EXCLUSIVE, so that a slow one delays no
     * output.
     */
    bool (*wants_modules)(const struct output *output);
    void (*module_loaded)(struct output *output, struct module *module);
    void (*module_unloaded)(struct output *output, const struct module *module);

    /* In a forked child, once: lets go of what the parent's contexts shared. */
    void (*forget_parent)(void);
    /* Then for each context. If true, `start` is called again and the live blocks are replayed. */
    bool (*resumes_in_child)(struct output *output);
};

/* observer.c: the output that calls the program's own jitsym_observer. */
extern const struct output_type jitsym__observer_output;

#endif
