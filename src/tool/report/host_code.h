/* What lies at an address of a recorded process, where its dump has no block. */
#ifndef JITSYM_TOOL_REPORT_HOST_CODE_H
#define JITSYM_TOOL_REPORT_HOST_CODE_H

#include "tool/common/tool.h"
#include "tool/inject/processes.h"
#include "util/map.h"

enum code_kind {
    CODE_NATIVE,
    CODE_LIBRARY,
    CODE_NAMED_ELSEWHERE, /* generated, and described by an ELF file in place of a dump */
    CODE_UNDESCRIBED      /* generated, and described by nothing */
};

struct host_place {
    enum code_kind kind;
    const char *name; /* of its function, or else of its file */
    uint32_t file;    /* tells files apart */
};

struct host_code {
    const struct perf_data *data;
    const struct processes *processes;
    double recording_time;
    word_vector *notes;
    struct timeline *timelines; /* for each process: its mappings' numbers */
    VECTOR(struct host_mapping) mappings;
    VECTOR(struct mapped_file) files;
    struct map file_numbers; /* from the hash of a path, counting from 1 */
};

/* Fill in the first four fields before. */
void index_host_code(struct host_code *code);

struct host_place find_host_place(struct host_code *code, const struct process *process,
                                  uint64_t address, uint64_t time);

#endif
