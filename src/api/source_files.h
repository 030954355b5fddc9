/* JITSYM_SOURCE_FILES: real files for the sources from memory, for tools that know only files. */
#ifndef JITSYM_API_SOURCE_FILES_H
#define JITSYM_API_SOURCE_FILES_H

#include "output/settings.h"

/*
 * Writes the sources that a new record names, and makes it name their files. A source that cannot
 * be written keeps its name. Needs LOCK_OUTPUTS. Returns 0, or -ENOMEM with the record freed.
 */
int jitsym__source_files_redirect(const struct settings *settings, struct block **block);

#endif
