/* The caller's own observer, behind the interface of ours. */
#ifndef JITSYM_CORE_ADAPTER_H
#define JITSYM_CORE_ADAPTER_H

#include "core/observer.h"

extern const struct observer jitsym__callers_observer;

#endif
