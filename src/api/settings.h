/* Reads the options and the JITSYM variable. */
#ifndef JITSYM_API_SETTINGS_H
#define JITSYM_API_SETTINGS_H

#include "output/settings.h"

/* The settings start all zero, and must not move. Free them after a failure too.
 * The machine is left to the caller. */
int jitsym__settings_read(struct settings *settings, const struct jitsym_options *given,
                          const struct jitsym_machine **machine);
void jitsym__settings_free(struct settings *settings);

#endif
