/* Takes the place of serve/ and report/ under --without-libdw. */
#include "tool/common/tool.h"

int command_serve(int argc, char **argv)
{
    (void)argc;
    die(EXIT_FAILURE, "`jitsym %s` needs libdw, and this jitsym was built without it", argv[0]);
}

int command_debug(int argc, char **argv)
{
    return command_serve(argc, argv);
}

int command_report(int argc, char **argv)
{
    return command_serve(argc, argv);
}
