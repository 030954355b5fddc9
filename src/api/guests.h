#ifndef JITSYM_API_GUESTS_H
#define JITSYM_API_GUESTS_H

#include "api/context.h"

/*
 * Once an output is on: loads the files that JITSYM names, unless the context has them as the
 * guest's architecture needs them read. A failure is logged. Hold no lock.
 */
void jitsym__guests_load_users(struct jitsym *js);

#endif
