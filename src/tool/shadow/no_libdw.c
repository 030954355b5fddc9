/* Takes the place of this folder under --without-libdw. */
#include "tool/tool.h"

int command_shadow(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    die(EXIT_FAILURE, "jitsym was built without libdw");
}
