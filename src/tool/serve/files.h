/*
 * Which files the debugger is shown. One is the program. All else comes and goes as shared
 * libraries do, which gdb follows by itself: real libraries, the overlay whose turn it is, a file
 * once more for each mirror through which its code has run, and the names from lists.
 *
 * The program lies in one space of one context, the *home*. gdb has one set of addresses, so other
 * spaces add only the files that overlap none of those shown already.
 */
#ifndef JITSYM_TOOL_SERVE_FILES_H
#define JITSYM_TOOL_SERVE_FILES_H

#include "tool/serve/shown_files.h"

/* Whether the program that the user wants, or else any, could run in that space. */
bool files_can_be_home(const struct files *files, const struct remote_context *context,
                       uint32_t space);

/* Chooses the program, and makes the model. Returns NULL, or why it cannot, for the caller to free.
 */
char *files_open(struct files *files, struct remote_context *context, uint32_t space);

/* For a new block. Returns whether another overlay has its turn now. */
bool files_note_block(struct files *files, const struct translation *block);

/* The same for every block, where we have not heard of them as they came. */
void files_note_all_blocks(struct files *files);

/* At a stop. `cpu` gives the memory, and may be NULL. False if another program has replaced ours.
 */
bool files_update(struct files *files, const struct noted_cpu *cpu);

/* Whether a breakpoint at an address is meant for the code that a space has there. */
bool files_are_seen_from(const struct files *files, const struct remote_context *context,
                         uint32_t space, uint64_t address);

/* The program or library with code at the address, or NULL. */
const struct shown_file *files_at(const struct files *files, uint64_t address);

/* The program's dynamic linker, or NULL. */
const struct shown_file *files_interpreter(const struct files *files);

/*
 * The search starts at the index `*next`, and leaves that after the match. So two lists in much the
 * same order are compared in one pass.
 */
bool files_list_has(const shown_file_vector *list, const struct shown_file *file, size_t *next);

void files_close(struct files *files);

#endif
