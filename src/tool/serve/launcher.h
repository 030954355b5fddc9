/* The emulator's command line and surroundings, as the user and the debugger have set them. */
#ifndef JITSYM_TOOL_SERVE_LAUNCHER_H
#define JITSYM_TOOL_SERVE_LAUNCHER_H

#include "tool/serve/target.h"
#include "tool/serve/terminal.h"

typedef VECTOR(char *) text_vector;

/* It owns its texts. */
struct launcher {
    char *program; /* NULL: not known, as for a core */
    text_vector first_arguments, arguments;
    /* What gdb's `show args` has said just before a `run`, and the words that gdb splits that into.
     */
    char *typed_arguments; /* may be NULL */
    text_vector typed_words;
    text_vector variables;        /* each "NAME=VALUE" to set, or "NAME" to unset */
    char *folder, *terminal_path; /* may be NULL */
    bool has_random_addresses, avoids_shell;
    struct terminal terminal;

    /* Of the last launch. */
    uint64_t settings_hash;
    struct timespec time;
};

void launcher_set_command(struct launcher *launcher, char *const *words);

/* As start_by_launch(). */
char *launcher_start(struct launcher *launcher, struct target *target, struct stop *stop);

/* Whether a new launch would do just what the last one has. */
bool launcher_would_repeat(const struct launcher *launcher, struct target *target);

void texts_clear(text_vector *texts);

#endif
