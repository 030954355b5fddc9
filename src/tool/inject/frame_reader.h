/* Turns a load's description of its frame back into steps. */
#ifndef JITSYM_TOOL_INJECT_FRAME_READER_H
#define JITSYM_TOOL_INJECT_FRAME_READER_H

#include "block/block.h"
#include "jitsym.h"
#include "tool/dump_reader.h"
#include "util/vector.h"

/* From the load's unwinding record or its tail. False if neither has rules that steps can say. */
bool read_frame_steps(const struct dump_load *load, step_vector *steps);

#endif
