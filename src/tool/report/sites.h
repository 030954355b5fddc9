/*
 * A site is one byte of a translation at which samples fell, or from which a helper was called.
 * They are gathered first, so that each translation's instructions are decoded only once.
 */
#ifndef JITSYM_TOOL_REPORT_SITES_H
#define JITSYM_TOOL_REPORT_SITES_H

#include "tool/report/profile.h"

/* All zero but for the profile is empty. */
struct sites {
    struct profile *profile;
    VECTOR(struct site) all;
    struct map numbers; /* from a translation and an offset, counting from 1 */
    VECTOR(struct site_call) calls;
    struct map call_numbers; /* from a site and a helper, counting from 1 */
};

/* One sample at an offset in a loaded block, or in the helper that it calls unless that is NO_ROW.
 */
void count_at_site(struct sites *sites, uint32_t load, uint32_t offset, uint32_t helper);

/* Adds them to the profile's rows, and frees them. */
void finish_sites(struct sites *sites);

#endif
