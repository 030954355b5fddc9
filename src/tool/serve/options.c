#include "tool/serve/options.h"

#include "tool/common/tool.h"

#include <errno.h>

void options_take(struct server_options *options, int letter, const char *value)
{
    char *end;
    if (letter == 'c') {
        options->core = value;
    } else if (letter == 'g') {
        options->program = realpath(value, NULL);
        if (!options->program)
            die(EXIT_BAD_INPUT, "cannot find the guest %s: %s", value, strerror(errno));
    } else {
        long id = strtol(value, &end, 10);
        if (*end || id <= 0 || id > INT32_MAX)
            die(EXIT_USAGE, "--pid takes the number of a process, not \"%s\"", value);
        options->process_id = (pid_t)id;
    }
}

void options_finish(struct server_options *options, const char *command, char **words)
{
    options->command = *words ? words : NULL;
    if (!!options->command + !!options->process_id + !!options->core != 1)
        die(EXIT_USAGE,
            "%s: give one of `-- EMULATOR ARGUMENTS`, --pid and --core; see `jitsym %s --help`",
            command, command);
}
