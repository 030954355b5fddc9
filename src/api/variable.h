/* The JITSYM variable. */
#ifndef JITSYM_API_VARIABLE_H
#define JITSYM_API_VARIABLE_H

#include "jitsym.h"
#include "util/log.h"
#include "util/vector.h"

typedef VECTOR(char *) path_vector;

/* Cuts `words` into pieces; the options may point into it afterwards. */
void jitsym__variable_apply(struct jitsym_options *options, path_vector *symbol_files, char *words,
                            const struct logger *log);

#endif
