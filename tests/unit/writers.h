/* Runs a test with each of the jitdump's writers. */
#ifndef JITSYM_TESTS_WRITERS_H
#define JITSYM_TESTS_WRITERS_H

#include "support.h"

static inline void run_mapped(void **body)
{
    extra_flags = JITSYM_MAPPED;
    run_isolated(body);
    extra_flags = 0;
}

#define WITH_BOTH_WRITERS(body)                                                                    \
    ISOLATED(body),                                                                                \
    {                                                                                              \
#body ", mapped", run_mapped, NULL, NULL, (void *)(body)                                   \
    }

#endif
