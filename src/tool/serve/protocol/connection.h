/* One client's socket, and the dispatch of its packets. */
#ifndef JITSYM_TOOL_SERVE_PROTOCOL_CONNECTION_H
#define JITSYM_TOOL_SERVE_PROTOCOL_CONNECTION_H

#include "tool/serve/protocol/packets.h"

struct connection {
    int fd;
    bool is_closed; /* by either side; nothing more is read or sent */
    bool is_proven; /* a whole packet has come. Until then, anything else closes it. */
    bool omits_acknowledgements;
    struct packet_reader reader;
    struct buffer input, last_sent;
    size_t input_used;
};

struct connection *connection_new(int fd);
void connection_free(struct connection *connection);

/* Takes in what has arrived, without waiting. */
void connection_receive(struct connection *connection);

enum message {
    MESSAGE_NONE,
    MESSAGE_PACKET, /* it lasts until the next call */
    MESSAGE_INTERRUPT
};

/* The next among those received. Bad packets are answered here. */
enum message connection_next(struct connection *connection, struct cursor *packet);

void connection_send(struct connection *connection, const struct buffer *contents);

/* Answers the packets that start with a name. An empty reply says that it is not supported. */
struct handler {
    const char *name; /* one of letters must be followed by no further letter */
    void (*answer)(void *view, struct cursor *arguments, struct buffer *reply);
    const char *fixed_reply; /* in place of a function */
};

/* The table ends with a NULL name. False if it has none for the packet. Bad arguments get an error.
 */
bool connection_dispatch(const struct handler *table, void *view, struct cursor packet,
                         struct buffer *reply);

/* Answers a qXfer's ":OFFSET,LENGTH" with that part of a document. */
void connection_put_part(struct buffer *reply, struct cursor *arguments,
                         const struct buffer *document);
void connection_put_part_and_free(struct buffer *reply, struct cursor *arguments,
                                  struct buffer *document);
bool connection_asks_for_first_part(struct cursor arguments);

#endif
