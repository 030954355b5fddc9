/* Reads a report's input. */
#ifndef JITSYM_TOOL_REPORT_GATHER_H
#define JITSYM_TOOL_REPORT_GATHER_H

#include "tool/report/profile.h"

struct report_input {
    const char *path;        /* of a recording, or of a jitdump alone */
    const char *dump_folder; /* may be NULL */
    word_vector symbol_files;
};

/* Fills an empty profile, whose memory lasts until the command ends. Exits if it cannot. */
void gather_profile(struct profile *profile, const struct report_input *input);

#endif
