/* The JITSYM variable. */
#ifndef JITSYM_CORE_VARIABLE_H
#define JITSYM_CORE_VARIABLE_H

#include "core/log.h"
#include "jitsym.h"

/* Cuts `words` into pieces; the options may point into it afterwards. */
void jitsym__apply_variable(struct jitsym_options *options, char *words, const struct logger *log);

#endif
