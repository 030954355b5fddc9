#ifndef JITSYM_PERF_JITDUMP_H
#define JITSYM_PERF_JITDUMP_H

#include "core/observer.h"

extern const struct observer jitsym__jitdump_observer;

#endif
