/*
 * A block as QEMU makes them. It begins with a check for an exit request, and keeps the guest's
 * register a0 in a host register. Of its four instructions, the first loads a0, the second adds 27,
 * the third stores it and the last returns.
 */
#ifndef SCRIPTJIT_CACHED_H
#define SCRIPTJIT_CACHED_H

/* Starts a new context that declares a0. */
void cached_open(void);

/* Takes the four guest PCs in hex, with commas between. */
void cached_add(const char *pcs);

/* The same, but with a0 current everywhere if a debugger is there. */
void cached_add_carefully(const char *pcs);

/* One execution, with a0 at 10. It enters the block twice, first with an exit request. */
void cached_run(long unused);

#endif
