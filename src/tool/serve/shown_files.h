/* The files that the debugger is shown, as data. files.h says how they are chosen. */
#ifndef JITSYM_TOOL_SERVE_SHOWN_FILES_H
#define JITSYM_TOOL_SERVE_SHOWN_FILES_H

#include "tool/process/blocks.h"
#include "tool/process/library.h"
#include "tool/serve/file_store.h"
#include "tool/serve/memory.h"
#include "tool/serve/symbol_files/symbol_files.h"

struct shown_file {
    struct stored_file *file;
    uint64_t bias;
    struct range code;   /* from its first instruction to its last; may be empty */
    uint64_t identity;   /* of its guest; 0 if it stands for none, and so holds in every space */
    uint64_t guest_bias; /* differs from `bias` for a mirror */
    bool is_ordinary;    /* a library that a dynamic linker may have loaded */
};

typedef VECTOR(struct shown_file) shown_file_vector;

/* A module that has rivals for its addresses, and whose code has been translated last. */
struct turn {
    const struct remote_context *context;
    uint32_t module_id;
    struct range code;
};

struct files {
    struct library *library;
    struct model *model;
    struct memory *memory;
    struct file_store *store;
    const char *wanted; /* the program's path, if the user has chosen it */

    struct remote_context *context;
    uint32_t space;
    struct shown_file program;
    shown_file_vector libraries;
    uint64_t serial;        /* changes with those */
    shown_file_vector told; /* the libraries as the debugger has last read them */

    struct range contested_keys; /* where overlays are */
    VECTOR(struct turn) turns;

    /* Private. */
    named_range_vector names; /* from all lists */
    uint64_t names_key, code_key;
    struct shown_file names_file, rules_file;
    uint64_t hash_of_guests, blocks_serial;
    size_t displacement_count;
    bool have_turns_changed;
};

#endif
