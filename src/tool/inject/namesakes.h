/* Tells apart functions of one name by their lines, where the dump gives nothing better. */
#ifndef JITSYM_TOOL_INJECT_NAMESAKES_H
#define JITSYM_TOOL_INJECT_NAMESAKES_H

#include "block/block.h"
#include "tool/dump/dump_reader.h"
#include "util/vector.h"

typedef VECTOR(struct namesake) namesake_vector;

/* Takes any record, with the load that it was made from. */
void add_possible_namesake(namesake_vector *namesakes, struct block *record,
                           const struct dump_load *load);

/* Gives each of the records its function's identity, and frees the vector. */
void tell_namesakes_apart(namesake_vector *namesakes);

#endif
