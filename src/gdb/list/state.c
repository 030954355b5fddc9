#include "gdb/list/state.h"

struct gdb_state jitsym__gdb;
