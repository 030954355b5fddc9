/*
 * Follows processes and all their descendants under ptrace, and tells its owner when a thread comes
 * to one of a few addresses. Only that thread stops. Signals, job control and exit statuses pass as
 * they would without us.
 */
#ifndef JITSYM_TOOL_PROCESS_FAMILY_H
#define JITSYM_TOOL_PROCESS_FAMILY_H

#include "tool/process/tracee.h"
#include "tool/process/tripwire.h"
#include "util/map.h"

/* A process, from its fork or exec to its next exec or its end. */
struct member {
    struct tracee *tracee;
    void *owner_data;

    /* Private. */
    VECTOR(uint64_t) addresses;
    struct waker waker;
    bool has_waker, has_complained;
};

struct family {
    /* `parent` is the one whose memory it has a copy of, or NULL. */
    void (*on_start)(struct member *member, const struct member *parent);
    void (*on_arrival)(struct member *member, uint64_t address);
    void (*on_end)(struct member *member);

    /* Private. */
    VECTOR(struct member *) members;
    struct map by_thread; /* from a thread's id to its member */
};

/* NULL if this machine has what it takes, or else a message for the caller to free. */
char *family_find_obstacle(void);

/* Adds the process of a thread, and does not stop it. NULL with a message to free in *cause. */
struct member *family_attach(struct family *family, pid_t id, char **cause);

/* For all its threads, those to come too. If that fails, it says so once for the member. */
void family_watch(struct member *member, uint64_t address);
void family_unwatch(struct member *member, uint64_t address);

/* Serves the family, and returns when the descriptor is readable. */
void family_follow(struct family *family, int fd);

/* Ends every member. The processes stay traced until we exit, which lets them go without a stop. */
void family_leave(struct family *family);

#endif
