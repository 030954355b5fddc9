/*
 * A guest's functions and lines, on memory that never runs. Without it, gdb moves a breakpoint on
 * an untranslated line to whichever later line comes first, and disables one whose code is flushed.
 */
#ifndef JITSYM_GDB_CATALOGS_H
#define JITSYM_GDB_CATALOGS_H

#include "guest/catalog.h"
#include "output/settings.h"

/* Needs no lock. */
bool jitsym__catalog_is_wanted(const struct settings *settings);

/* Takes the outline, on success. The key only tells catalogs apart. */
int jitsym__catalog_add(const struct block_owner *owner, const void *key, struct catalog *outline);

/* A NULL key drops all of the owner's. */
void jitsym__catalogs_drop(const struct block_owner *owner, const void *key);

#endif
