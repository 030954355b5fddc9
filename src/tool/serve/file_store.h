/* The files that the debugger reads: the guest's own, and those that we make in a folder of ours.
 */
#ifndef JITSYM_TOOL_SERVE_FILE_STORE_H
#define JITSYM_TOOL_SERVE_FILE_STORE_H

#include "tool/process/library.h"
#include "tool/serve/elf_facts.h"
#include "util/map.h"

/* It lasts as long as the store does. */
struct stored_file {
    char *path; /* NULL if it could not be had */
    struct elf_facts facts;
    arm_mode_vector arm_modes; /* read at their first use */
    bool has_arm_modes;
};

/* All zero is empty. */
struct file_store {
    char *folder; /* made at its first use */
    VECTOR(struct stored_file *) files;
    struct map by_key;
    /* Where else a guest's file may be, up to a NULL. NULL where the user has no way to say that.
     */
    char *const *other_paths;
};

/* A guest's ELF file as it was loaded. NULL, with a warning once, if that has changed or gone. */
struct stored_file *file_store_original(struct file_store *store, struct process *process,
                                        const struct remote_guest *guest);

/* Writes a file, and returns NULL or why it cannot. */
typedef const char *file_writer(const char *path, void *data);

/* The file for a key, which is written at its first use. NULL, with a warning once, if that fails.
 */
struct stored_file *file_store_made(struct file_store *store, uint64_t key, const char *name,
                                    file_writer *write, void *data);

/* Removes the folder too. */
void file_store_free(struct file_store *store);

/* blocks_file.c: lets a gdb that looks at the emulator name and unwind blocks, where the gdb output
 * is off. */

#endif
