/* The code addresses in a sample, whose layout perf_event_open(2) gives. */
#ifndef JITSYM_TOOL_INJECT_SAMPLE_H
#define JITSYM_TOOL_INJECT_SAMPLE_H

#include "tool/inject/perf_data.h"

enum address_role {
    ADDRESS_SAMPLED, /* where the sample fell */
    ADDRESS_EXACT,   /* in a call chain, a branch record or a register */
    ADDRESS_ON_STACK /* any word there, since it may be a return address */
};

/* `offset` is that of the address's 8 bytes in the event. */
typedef void address_visitor(void *context, size_t offset, uint64_t address,
                             enum address_role role);

/* A sample, or the user's part of a call chain, which the kernel can defer to an event. */
bool has_addresses(const struct event *event);

void visit_addresses(const struct event *sample, address_visitor *visit, void *context);

struct sample_stack {
    uint64_t address;
    bool is_in_user_code;
    bool has_callers;      /* the kernel looked for them, though it may have found none */
    uint64_t user_address; /* where the list of callers starts */
    struct cursor callers; /* return addresses in user code, the innermost first */

    /* On AArch64 with -g; else 0. A function that has not saved it has no frame in the list. */
    uint64_t link_register;
    size_t link_offset; /* of that in the event */
};

struct sample_stack read_sample_stack(const struct event *sample);

#endif
