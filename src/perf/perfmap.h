#ifndef JITSYM_PERF_PERFMAP_H
#define JITSYM_PERF_PERFMAP_H

#include "core/observer.h"

extern const struct observer jitsym__perfmap_observer;

#endif
