/* The output that calls the program's own jitsym_observer. */
#ifndef JITSYM_OUTPUT_OBSERVER_H
#define JITSYM_OUTPUT_OBSERVER_H

#include "output/output.h"

extern const struct output_type jitsym__observer_output;

#endif
