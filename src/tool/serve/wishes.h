/* What the server has asked the library to tell it. See output/server_notices.h. */
#ifndef JITSYM_TOOL_SERVE_WISHES_H
#define JITSYM_TOOL_SERVE_WISHES_H

#include "output/server_notices.h"
#include "tool/process/library.h"
#include "tool/process/tracee.h"
#include "util/map.h"

struct wishes {
    struct tracee *tracee;
    const struct library *library;
    struct server_wishes copy;
    struct map key_counts; /* for each bit of the filter that is set */
};

#define wishes_set(wishes, member, value)                                                          \
    wishes_store(wishes, offsetof(struct server_wishes, member),                                   \
                 (__typeof__((wishes)->copy.member)[]){value}, sizeof((wishes)->copy.member))
void wishes_store(struct wishes *wishes, size_t offset, const void *value, size_t size);

/* Asks for the blocks with that context_key(), until as many calls have taken the wish back. */
void wishes_count_key(struct wishes *wishes, uint64_t key, bool is_wanted);
void wishes_clear_keys(struct wishes *wishes);

/* Tells the library in a copy of the process that nobody listens, given its memory's descriptor. */
void wishes_withdraw_in_copy(const struct wishes *wishes, int memory);

/* Says again that we are attached, if we are. */
void wishes_repeat(struct wishes *wishes);

/* Starts afresh, also after a server that was killed. The library must have been found. */
void wishes_reset(struct wishes *wishes, bool is_attached);

#endif
