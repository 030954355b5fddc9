/* Sockets that only our own user can connect to, since whoever connects controls the process. */
#ifndef JITSYM_TOOL_SERVE_PROTOCOL_LISTENER_H
#define JITSYM_TOOL_SERVE_PROTOCOL_LISTENER_H

#include <stdbool.h>

struct listener {
    int fd;
    char *address; /* as gdb's `target extended-remote` takes it */
    bool is_port;
    bool has_file; /* at that address, which is ours to remove */
};

/* On a port of the loopback if it is a number, where 0 is any; otherwise at a path. Exits on
 * failure. */
struct listener listener_open(const char *where);

/* One that leaves nothing in any folder. Its address works for as long as we run. */
struct listener listener_open_private(void);

/* A new client's socket. -1 if there is none, or it is another user's. */
int listener_accept(const struct listener *listener);

void listener_close(struct listener *listener);

/* Removes a socket of ours that nobody listens on any more, as after a server was killed. */
void listener_remove_abandoned(const char *path);

#endif
