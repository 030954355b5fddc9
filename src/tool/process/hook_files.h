/* Which files define gdb's JIT interface, and where. */
#ifndef JITSYM_TOOL_PROCESS_HOOK_FILES_H
#define JITSYM_TOOL_PROCESS_HOOK_FILES_H

#include <stdbool.h>
#include <stdint.h>

/* All zero if the file does not define it. */
struct file_symbol {
    uint64_t address; /* as it was linked */
    uint64_t offset;  /* of a function, in the file */
};

struct hook_file {
    struct file_symbol hook, descriptor;
    struct file_symbol loader_hook; /* the dynamic linker calls it when a library comes or goes */
    /*
     * The address of the word in which the dynamic linker says which descriptor this file uses.
     * That may be the program's, or a copy. 0: the file uses its own.
     */
    uint64_t descriptor_pointer;
    bool has_libjitsym;
};

/*
 * Looks where gdb does: in both symbol tables, and in a separate debug file. Each file is read
 * once. All zero for one that is no program or library of this host.
 */
struct hook_file read_hook_file(const char *path);

#endif
