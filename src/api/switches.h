/*
 * The list of outputs and the list of option flags, which jitsym.h numbers and explains. The checks
 * of arguments, the words of the JITSYM variable and the set of outputs are all made from these.
 */
#ifndef JITSYM_API_SWITCHES_H
#define JITSYM_API_SWITCHES_H

#include "jitsym.h"

/*
 * OUTPUT(name, word, type). A NULL word means that the user cannot switch it. Outputs hear of a
 * change in this order, so that gdb has lifted its breakpoints before the image copies the cache.
 */
#define EACH_OUTPUT(OUTPUT)                                                                        \
    OUTPUT(JITDUMP, "jitdump", jitsym__jitdump_output)                                             \
    OUTPUT(PERFMAP, "perfmap", jitsym__perfmap_output)                                             \
    OUTPUT(GDB, "gdb", jitsym__gdb_output)                                                         \
    OUTPUT(IMAGE, "image", jitsym__image_output)                                                   \
    OUTPUT(OBSERVER, NULL, jitsym__observer_output)                                                \
    OUTPUT(UNWIND, NULL, jitsym__unwind_output)                                                    \
    OUTPUT(RECORDS, "records", records_output)

/* FLAG(name, word). The word sets the flag. Adding "no-" to it, or taking that away, clears it. */
#define EACH_OPTION_FLAG(FLAG)                                                                     \
    FLAG(IGNORE_ENV, NULL)                                                                         \
    FLAG(FORCE_CATALOG, "catalog")                                                                 \
    FLAG(NO_MERGE, "no-merge")                                                                     \
    FLAG(LLDB, "lldb")                                                                             \
    FLAG(MAPPED, "mapped")                                                                         \
    FLAG(NO_INHERIT, "no-inherit")                                                                 \
    FLAG(NO_UNWINDING, "no-unwinding")                                                             \
    FLAG(STACKS, "stacks")                                                                         \
    FLAG(LISTING, "listing")                                                                       \
    FLAG(SOURCE_FILES, "source-files")                                                             \
    FLAG(FOR_REPORT, "report")                                                                     \
    FLAG(FRAME_POINTER, NULL)                                                                      \
    FLAG(UNKNOWN_FRAME, NULL)

#define OR_ITS_BIT(name, ...) | JITSYM_##name

enum {
    ALL_OUTPUTS = 0 EACH_OUTPUT(OR_ITS_BIT),
    ALL_OPTION_FLAGS = 0 EACH_OPTION_FLAG(OR_ITS_BIT)
};

#endif
