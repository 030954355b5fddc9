/* The options that `jitsym debug` and `jitsym serve` have in common. */
#ifndef JITSYM_TOOL_SERVE_OPTIONS_H
#define JITSYM_TOOL_SERVE_OPTIONS_H

#include "tool/serve/server.h"

#define COMMON_OPTIONS_HELP                                                                        \
    "  -p, --pid PID     attach to a running emulator\n"                                           \
    "  -c, --core FILE   open a core of the emulator\n"                                            \
    "  --guest FILE      the program to debug, where the emulator has loaded several\n"

/* Takes the value of the option 'p', 'c' or 'g', or exits. */
void options_take(struct server_options *options, int letter, const char *value);

/* `words` is what follows the options, up to a NULL. Exits unless there is exactly one target. */
void options_finish(struct server_options *options, const char *command, char **words);

#endif
