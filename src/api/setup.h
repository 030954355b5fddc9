/* Reads the options and the JITSYM variable. */
#ifndef JITSYM_API_SETUP_H
#define JITSYM_API_SETUP_H

#include "output/settings.h"

/*
 * Fills in settings that are all zero and that will not move. Free them after a failure too. The
 * options' machine is only returned, for the caller to set.
 */
int jitsym__setup_read_settings(struct settings *settings, const struct jitsym_options *given,
                                const struct jitsym_machine **machine);
void jitsym__setup_free_settings(struct settings *settings);

#endif
