#include "tool/process/host_cpu.h"

#if !defined(__x86_64__) && !defined(__aarch64__)
const struct host_cpu *const host_cpu = NULL;
#endif
