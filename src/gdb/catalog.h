/*
 * A guest's functions and lines, on memory that never runs. Without it, gdb moves a breakpoint on
 * an untranslated line to whichever later line comes first, and disables one whose code is flushed.
 */
#ifndef JITSYM_GDB_CATALOG_H
#define JITSYM_GDB_CATALOG_H

#include "core/outline.h"
#include "core/settings.h"

/* Needs no lock. */
bool jitsym__catalog_is_wanted(const struct settings *settings);

/* Takes the outline, on success. */
int jitsym__catalog_add(const struct settings *settings, struct outline *outline);

void jitsym__catalogs_drop(const struct block_owner *owner);

#endif
