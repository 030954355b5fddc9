/*
 * The server of `jitsym debug` and `jitsym serve`. It traces the emulator, and answers gdb's remote
 * protocol as if it were the guest. It supplies only facts, and the debugger does the debugging.
 *
 *   protocol/       packets, sockets, and the two views: the guest's, and the emulator's
 *   run.c           what a continue or a step does. drive.c moves the threads, events.c deals with
 *                   what stops them, and arrivals.c with the guest instructions that they reach.
 *   target.h        the parts that those work on: CPUs, memory, breakpoints and files
 *   ../process/     ptrace, cores, and the library's records as seen from outside
 *
 * It runs as a child of the process that the user has started. So however that one ends, even by
 * SIGKILL, the server is left to take its traps out of the emulator.
 */
#ifndef JITSYM_TOOL_SERVE_SERVER_H
#define JITSYM_TOOL_SERVE_SERVER_H

#include "tool/serve/protocol/listener.h"
#include "tool/serve/target.h"

struct server_options {
    /* One of these three. */
    char **command;
    pid_t process_id;
    const char *core;

    const char *program;       /* the guest's file to choose; may be NULL */
    const char *terminal_path; /* for the emulator; may be NULL */
    bool forwards_output;      /* our own streams are not the emulator's to use */
    bool waits_for_run;        /* the debugger sees no process until it asks for one */
    bool debugger_has_arguments;
};

/* Returns 0 in the child that is to be the server, and its id in the parent. */
pid_t server_fork(void);

/* Brings the guest to its first stop, or exits with a message. The listener becomes the server's.
 */
const struct target *server_open(const struct server_options *options, struct listener listener);

/* Serves one debugger, and exits when it has gone. */
void server_run(void) __attribute__((noreturn));

#endif
