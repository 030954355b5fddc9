/*
 * How `jitsym record` gets a jitdump that is both fast and safe. A system call for each block is
 * slow, and a store into a mapping of the file raises SIGBUS if the file is cut or its disk fills.
 *
 * So the command owns the *spool*: shared memory that nobody can shrink, with a slot for each
 * process. A process gathers its records there, and writes them to its dump when the slot is full.
 * If it is killed or execs, the slot still has the rest, which the slot's next user or the command
 * then writes for it.
 */
#ifndef JITSYM_PERF_JITDUMP_SPOOL_H
#define JITSYM_PERF_JITDUMP_SPOOL_H

#include "perf/held_file.h"
#include "util/buffer.h"

/* Holds the path by which a process opens the command's descriptor. */
#define SPOOL_VARIABLE "JITSYM_SPOOL"

struct spool {
    struct spool_slot *slot; /* NULL: this process has none */
    size_t room;             /* for records, within the limits on the file's size */
};

/* Unless they say otherwise, these return 0 or a negative errno. */

/* For the command. Returns a descriptor. */
int jitsym__spool_create(void);

/*
 * For the command, at the end: writes what each slot holds. Processes that still run then write
 * each block at once. Calls `report` for each dump that stays incomplete.
 */
void jitsym__spool_drain(int fd, void (*report)(const char *path, int error));

/* Takes a slot for a dump that was just made, if there is a spool that this process can reach. */
void jitsym__spool_join(struct spool *spool, struct held_file *jitdump);

/* A buffer that starts where the next records belong. If they stay in it, the second call takes
 * them. */
struct buffer jitsym__spool_room(const struct spool *spool);
int jitsym__spool_fill(struct spool *spool, struct held_file *jitdump, size_t size);

/* Takes whole records, all or none. */
int jitsym__spool_append(struct spool *spool, struct held_file *jitdump, const void *records,
                         size_t size);

int jitsym__spool_flush(struct spool *spool, struct held_file *jitdump);

/* Leaves the slot as it is. */
void jitsym__spool_leave(struct spool *spool);

#endif
