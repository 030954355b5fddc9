#ifndef JITSYM_GDB_OBSERVER_H
#define JITSYM_GDB_OBSERVER_H

#include "core/observer.h"

extern const struct observer jitsym__gdb_observer;

#endif
