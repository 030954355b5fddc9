/* The functions of a file that a recorded process had mapped. */
#ifndef JITSYM_TOOL_REPORT_HOST_FILE_H
#define JITSYM_TOOL_REPORT_HOST_FILE_H

#include "guest/name.h"
#include "util/cursor.h"
#include "util/vector.h"

struct host_function {
    uint64_t start, end; /* offsets in the file */
    struct guest_name name;
    bool is_local;
    bool is_library; /* it is a part of libjitsym that was linked into the file */
};

typedef VECTOR(struct host_function) host_function_vector;

/*
 * Lists them by their starts. False if it is no ELF file, or if a build id is given and the file
 * has another.
 */
bool read_host_functions(const char *path, struct cursor build_id, host_function_vector *functions);

#endif
