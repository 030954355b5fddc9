/* The JITSYM variable. */
#ifndef JITSYM_API_VARIABLE_H
#define JITSYM_API_VARIABLE_H

#include "jitsym.h"
#include "util/log.h"

/* Cuts `words` into pieces; the options may point into it afterwards. */
void jitsym__variable_apply(struct jitsym_options *options, char *words, const struct logger *log);

#endif
