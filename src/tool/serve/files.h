/*
 * Which files the debugger is shown. One is the program. All else comes and goes as shared
 * libraries do, which gdb follows by itself: real libraries, the overlay whose turn it is, a file
 * once more for each mirror through which its code has run, and the names from lists.
 *
 * The program lies in one space of one context, the *home*. gdb has one set of addresses, so other
 * spaces add only the files that overlap none of those shown already.
 */
#ifndef JITSYM_TOOL_SERVE_FILES_H
#define JITSYM_TOOL_SERVE_FILES_H

#include "tool/process/blocks.h"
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
    uint64_t library_serial, blocks_serial;
    size_t displacement_count;
    bool have_turns_changed;
};

/* Whether the program that the user wants, or else any, could run in that space. */
bool files_can_be_home(const struct files *files, const struct remote_context *context,
                       uint32_t space);

/* Chooses the program, and makes the model. Returns NULL, or why it cannot, for the caller to free.
 */
char *files_open(struct files *files, struct remote_context *context, uint32_t space);

/* For a new block. Returns whether another overlay has its turn now. */
bool files_note_block(struct files *files, const struct translation *block);

/* At a stop. `cpu` gives the memory, and may be NULL. False if another program has replaced ours.
 */
bool files_update(struct files *files, const struct noted_cpu *cpu);

/* Whether a breakpoint at an address is meant for the code that a space has there. */
bool files_are_seen_from(const struct files *files, const struct remote_context *context,
                         uint32_t space, uint64_t address);

/* The program or library with code at the address, or NULL. */
const struct shown_file *files_at(const struct files *files, uint64_t address);

/* The program's dynamic linker, or NULL. */
const struct shown_file *files_interpreter(const struct files *files);

bool files_list_has(const shown_file_vector *list, const struct shown_file *file);

void files_close(struct files *files);

#endif
