/* The ELF files of an injected recording: its sampled blocks, each function's side by side. */
#ifndef JITSYM_TOOL_INJECT_CODE_FILE_H
#define JITSYM_TOOL_INJECT_CODE_FILE_H

#include "perf/profiler_file.h"
#include "tool/inject/dump_loader.h"
#include "tool/inject/user_symbols.h"

struct code_file {
    char *path;
    uint64_t address, size; /* of the part to map; the first file is at 0 */
    unsigned char build_id[BUILD_ID_SIZE];
};

struct code_files {
    const char *folder;
    bool by_block, by_module;
    struct symbol_files symbols;

    VECTOR(struct code_file) all; /* none if no block was sampled */
    VECTOR(struct placed_piece) pieces;
    uint64_t size; /* of all, as they are mapped */
};

/* Their names are hashes, so no other recording's file is lost. */
void write_code_files(struct code_files *files, struct dumps *dumps);

/* Where a byte of a sampled block lies among the files. */
uint64_t address_in_files(const struct code_files *files, const struct loaded_block *block,
                          uint64_t offset);

#endif
