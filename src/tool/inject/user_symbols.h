/* --symbols: names a dump's blocks again, from their guest PCs and files that the user gives. */
#ifndef JITSYM_TOOL_INJECT_USER_SYMBOLS_H
#define JITSYM_TOOL_INJECT_USER_SYMBOLS_H

#include "tool/dump/dump_reader.h"
#include "util/map.h"
#include "util/vector.h"

/* All zero is empty. */
struct symbol_files {
    VECTOR(struct symbol_file) all;
    struct map module_ids; /* of the sampled code */
    struct buffer records; /* that the latest pieces point into */
};

typedef VECTOR(struct dump_load) load_vector;

/* Takes FILE or FILE@BIAS. Exits if that cannot be read. */
void add_symbol_file(struct symbol_files *files, const char *argument);

/* Call it for every sampled load before the first is renamed. */
void match_symbol_files(struct symbol_files *files, const struct dump_load *load);

/* Adds the load itself, or one piece of it for each function that a file finds there. */
void rename_load(struct symbol_files *files, const struct dump_load *load, load_vector *pieces);

/* Warns of each file that named nothing, and frees them all. */
void finish_symbol_files(struct symbol_files *files);

#endif
