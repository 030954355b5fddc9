/* Parses the JITSYM environment variable, by which users change a program's options. */
#ifndef JITSYM_API_VARIABLE_H
#define JITSYM_API_VARIABLE_H

#include "jitsym.h"
#include "util/log.h"
#include "util/vector.h"

typedef VECTOR(char *) path_vector;

/*
 * Applies the variable's words to the options. It cuts `words` into pieces, to which the options
 * and `symbol_files` may point afterwards.
 */
void jitsym__variable_apply(struct jitsym_options *options, path_vector *symbol_files, char *words,
                            const struct logger *log);

#endif
