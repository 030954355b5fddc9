#include "gdb/state.h"

struct gdb_state jitsym__gdb;
