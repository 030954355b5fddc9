/* The one ELF file of an injected recording: its sampled blocks, each function's side by side. */
#ifndef JITSYM_TOOL_INJECT_CODE_FILE_H
#define JITSYM_TOOL_INJECT_CODE_FILE_H

#include "tool/inject/dump_loader.h"

struct code_file {
    char *path;    /* NULL if no block was sampled */
    uint64_t size; /* of the part to map */
};

/* Gives each wanted block its address. The name is a hash, so no other recording's file is lost. */
struct code_file write_code_file(struct dumps *dumps, const char *folder, bool by_block);

#endif
