/* The same stop as the emulator's own, read-only, for the second gdb of the command `emulator`. */
#ifndef JITSYM_TOOL_SERVE_PROTOCOL_HOST_VIEW_H
#define JITSYM_TOOL_SERVE_PROTOCOL_HOST_VIEW_H

#include "tool/serve/protocol/connection.h"
#include "tool/serve/protocol/listener.h"
#include "tool/serve/target.h"

struct host_view {
    struct target *target;
    struct listener listener;      /* opened at its first use */
    struct connection *connection; /* may be NULL */
    pid_t thread_id;
};

/*
 * Replies with four texts in hex, each ended by a semicolon: the socket's address, the root of the
 * emulator's files, the emulator's own, and one that describes the blocks on its stacks, or
 * nothing. The thread of the CPU, which may be NULL, will be selected.
 */
void host_view_offer(struct host_view *view, const struct cpu *cpu, struct buffer *reply);

void host_view_answer(struct host_view *view, struct cursor packet);

#endif
