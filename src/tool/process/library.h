/* What libjitsym knows inside another process: its contexts, their guests and their blocks. */
#ifndef JITSYM_TOOL_PROCESS_LIBRARY_H
#define JITSYM_TOOL_PROCESS_LIBRARY_H

#include "tool/process/remote.h"

enum library_search {
    LIBRARY_FOUND,
    LIBRARY_ABSENT, /* it may still be loaded */
    LIBRARY_OF_ANOTHER_VERSION
};

enum library_search library_find(struct library *library);

/* For a caller that knows the address of jitsym_gdb_link. */
enum library_search library_open_at(struct library *library, uint64_t address);

#define ADVICE_ON_ANOTHER_VERSION                                                                  \
    "the emulator has another version of libjitsym than this command's " JITSYM_VERSION_STRING     \
    "; use the command that came with it, or link it with this one"

/*
 * Reads the contexts and their guests anew. A context that has been closed keeps its struct until
 * the library's is freed, with no outputs and no blocks.
 */
void library_read_contexts(struct library *library);

/* Whether it has a context at all, also one whose outputs are off. */
bool library_has_any_context(const struct library *library);

/* Whether some thread has been stopped in the middle of a change to the blocks. */
bool library_is_changing(const struct library *library);

void library_read_cpus(const struct library *library, noted_cpu_vector *cpus);

void library_free(struct library *library);

/* guests.c */

struct remote_symbol {
    uint64_t start, end; /* at run time */
    char *name;
    bool is_data;
};

typedef VECTOR(struct remote_symbol) remote_symbol_vector;

void guests_read(struct process *process, const struct guest_set *copy,
                 struct remote_context *context);
void guests_free(struct remote_context *context);

/* Continues a hash with all that says where the context's guests are. */
uint64_t guests_hash(uint64_t hash, const struct remote_context *context);

/* Appends a list's functions and data. The caller frees their names. */
void guests_read_symbols(struct process *process, const struct remote_guest *guest,
                         remote_symbol_vector *symbols);

/* Whether code of that space sees the guest. */
bool guests_is_in_space(const struct remote_guest *guest, uint32_t space);

#endif
