/* The protocol's packets, as the guest answers them. Each guest_ file has a table of some. */
#ifndef JITSYM_TOOL_SERVE_PROTOCOL_GUEST_VIEW_H
#define JITSYM_TOOL_SERVE_PROTOCOL_GUEST_VIEW_H

#include "tool/serve/launcher.h"
#include "tool/serve/protocol/connection.h"
#include "tool/serve/protocol/host_view.h"

struct replaced_register {
    size_t index;
    unsigned char bytes[LARGEST_REGISTER];
};

struct guest_view {
    struct target *target;
    struct launcher *launcher; /* NULL: the debugger may only look, and there is no host view */
    struct host_view *host_view;
    struct connection *connection; /* NULL until a debugger has come */
    bool arguments_may_be_empty;   /* gdb has been given the first ones, so none means none */

    /* What the debugger has said of itself. */
    bool has_process_ids, knows_exec, knows_nothing_runs, is_lldb;
    bool reads_libraries;

    struct buffer library_list; /* which the debugger reads in many parts */
    struct stop stop;
    pid_t process_id; /* also once the process has gone */
    uint32_t selected_id, resumed_id;
    bool is_running; /* a stop reply is due, so output may be sent */
    bool sends_no_reply;
    bool is_untouched; /* the guest is as it was launched */
    bool is_parked;    /* gdb takes it for killed, and its next `run` may get it back */
    bool parks_at_kill;
    bool awaits_return;                           /* gdb is about to disconnect for a moment */
    VECTOR(struct replaced_register) last_writes; /* that may belong to one command */
};

extern const struct handler guest_control_handlers[], guest_data_handlers[], guest_file_handlers[],
    guest_process_handlers[], guest_query_handlers[];

/* Answers one packet. */
void guest_view_answer(struct guest_view *view, struct cursor packet);

/* For a target that has just got its process. */
void guest_view_begin(struct guest_view *view, struct stop stop);

/* Sends on what the emulator has written, if the protocol allows that now. */
void guest_view_forward_output(struct guest_view *view);

/* For the files of the tables. */

bool guest_view_has_process(const struct guest_view *view);

/* NULL if there is no CPU at all. The debugger then sees one thread with no registers. */
struct cpu *guest_view_cpu(const struct guest_view *view);

#define EVERY_THREAD UINT32_MAX

/* 0 stands for any. */
uint32_t guest_view_take_thread(struct cursor *cursor);
void guest_view_put_thread(const struct guest_view *view, struct buffer *out, uint32_t id);
void guest_view_put_register(struct guest_view *view, struct buffer *out, struct cpu *cpu,
                             size_t index);

void guest_view_put_stop(struct guest_view *view, struct buffer *reply);

/* An error whose cause the user sees, also where the debugger would not show it. */
void guest_view_refuse(struct buffer *reply, const char *cause);

/* The same for a packet whose error gdb does show. */
void guest_view_refuse_in_reply(const struct guest_view *view, struct buffer *reply,
                                const char *cause);

#endif
