/* The standard streams of an emulator that we start. */
#ifndef JITSYM_TOOL_SERVE_TERMINAL_H
#define JITSYM_TOOL_SERVE_TERMINAL_H

#include "util/buffer.h"

#include <termios.h>

struct terminal {
    /* Where ours belong to an IDE, it has no input, and its output is for us to forward. */
    int forwarded, forwarded_other_end; /* -1: it shares our streams */
    struct buffer output;               /* that has not been sent on yet */

    /* On a terminal that they share, the emulator and the debugger each keep their modes. */
    struct termios debuggers_modes, emulators_modes;
    bool is_shared, is_lent, has_emulators_modes;
    int timer; /* readable when terminal_keep_ctrl_c() is due; -1 if it never is */
};

/* `is_shared`: our input is a terminal that no other job is using. Exits on failure. */
void terminal_open(struct terminal *terminal, bool forwards, bool is_shared);

/* Each is a new descriptor. `path` may name a terminal of the user's choice. False with errno. */
bool terminal_open_streams(const struct terminal *terminal, const char *path, int streams[3]);

/* Takes in the output that is there. */
void terminal_drain(struct terminal *terminal);

/* Around each time that the emulator runs. */
void terminal_lend(struct terminal *terminal);
void terminal_take_back(struct terminal *terminal);

/* An emulator's raw mode turns Ctrl-C into input, and nothing could stop it. This undoes that. */
void terminal_keep_ctrl_c(struct terminal *terminal);

#endif
