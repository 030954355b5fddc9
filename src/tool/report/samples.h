/* Counts each sample for its part of the time, and for the guest code that caused it. */
#ifndef JITSYM_TOOL_REPORT_SAMPLES_H
#define JITSYM_TOOL_REPORT_SAMPLES_H

#include "tool/report/host_code.h"
#include "tool/report/profile.h"

/* After the translations. */
void count_samples(struct profile *profile, struct host_code *host);

#endif
