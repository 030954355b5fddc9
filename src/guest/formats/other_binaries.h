/* The executables of other systems, which the library does not read. */
#ifndef JITSYM_GUEST_FORMATS_OTHER_BINARIES_H
#define JITSYM_GUEST_FORMATS_OTHER_BINARIES_H

#include "guest/formats/format.h"

/* If the file is one, logs how to make a list of its symbols, and returns true. */
bool jitsym__other_binaries_refuse(const struct guest_load *load);

#endif
