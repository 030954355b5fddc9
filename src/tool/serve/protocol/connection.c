#include "tool/serve/protocol/connection.h"

#include "tool/common/tool.h"

#include <ctype.h>
#include <errno.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    RECEIVED_AT_ONCE = 16 << 10,
    PATIENCE_SECONDS = 30 /* with a client that reads none of its replies */
};

struct connection *connection_new(int fd)
{
    const struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    struct connection *connection = allocate(1, sizeof *connection);
    connection->fd = fd;
    return connection;
}

void connection_free(struct connection *connection)
{
    close(connection->fd);
    buffer_free(&connection->reader.contents);
    buffer_free(&connection->input);
    buffer_free(&connection->last_sent);
    free(connection);
}

void connection_receive(struct connection *connection)
{
    struct buffer *input = &connection->input;
    if (connection->input_used == input->size)
        input->size = connection->input_used = 0;
    require_memory(buffer_reserve(input, RECEIVED_AT_ONCE));
    ssize_t size = recv(connection->fd, input->data + input->size, RECEIVED_AT_ONCE, MSG_DONTWAIT);
    input->size += size > 0 ? size : 0;
    connection->is_closed |= size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR);
}

static void send_bytes(struct connection *connection, const void *bytes, size_t size)
{
    while (size && !connection->is_closed) {
        ssize_t sent = send(connection->fd, bytes, size, MSG_NOSIGNAL);
        connection->is_closed = sent < 0 && errno != EINTR;
        bytes = (const char *)bytes + (sent > 0 ? sent : 0);
        size -= sent > 0 ? sent : 0;
    }
}

void connection_send(struct connection *connection, const struct buffer *contents)
{
    connection->last_sent.size = 0;
    packets_put(&connection->last_sent, contents);
    require_memory(!connection->last_sent.failed);
    send_bytes(connection, connection->last_sent.data, connection->last_sent.size);
}

static void answer_framing(struct connection *connection, enum packet_result result)
{
    bool is_packet =
        result == PACKET_WHOLE || result == PACKET_TOO_LARGE || result == PACKET_CORRUPT;
    bool acknowledges = !connection->omits_acknowledgements;
    if (is_packet && acknowledges)
        send_bytes(connection, result == PACKET_CORRUPT ? "-" : "+", 1);
    if (result == PACKET_TOO_LARGE || (result == PACKET_CORRUPT && !acknowledges))
        connection_send(connection, &(struct buffer){.data = (unsigned char *)"E16", .size = 3});
    if (result == PACKET_REPEAT && acknowledges)
        send_bytes(connection, connection->last_sent.data, connection->last_sent.size);
}

enum message connection_next(struct connection *connection, struct cursor *packet)
{
    const struct buffer *input = &connection->input;
    while (!connection->is_closed && connection->input_used < input->size) {
        struct cursor rest = {.at = input->data + connection->input_used,
                              .end = input->data + input->size};
        enum packet_result result = packets_read(&connection->reader, &rest);
        connection->input_used = rest.at - input->data;
        /* A web page can make a browser send a request here, with packets in its body. */
        connection->is_closed = result == PACKET_STRAY_BYTE && !connection->is_proven;
        connection->is_proven |= result == PACKET_WHOLE;
        answer_framing(connection, result);
        const struct buffer *contents = &connection->reader.contents;
        const unsigned char *start = contents->size ? contents->data : (const unsigned char *)"";
        *packet = (struct cursor){.at = start, .end = start + contents->size};
        if (result == PACKET_WHOLE || result == PACKET_INTERRUPT)
            return result == PACKET_WHOLE ? MESSAGE_PACKET : MESSAGE_INTERRUPT;
    }
    return MESSAGE_NONE;
}

bool connection_dispatch(const struct handler *table, void *view, struct cursor packet,
                         struct buffer *reply)
{
    for (const struct handler *handler = table; handler->name; handler++) {
        struct cursor arguments = packet;
        size_t length = strlen(handler->name);
        if (!take_if(&arguments, handler->name) ||
            (length > 2 && isalpha(handler->name[length - 1]) && bytes_left(&arguments) &&
             isalpha(*arguments.at)))
            continue;
        if (handler->answer)
            handler->answer(view, &arguments, reply);
        else
            put_text(reply, handler->fixed_reply);
        if (arguments.overrun) {
            reply->size = 0;
            put_text(reply, "E16");
        }
        return true;
    }
    return false;
}

static uint64_t take_offset_of_part(struct cursor *arguments)
{
    while (bytes_left(arguments) && *arguments->at != ':')
        arguments->at++;
    take_expected(arguments, ":");
    return take_hex_number(arguments);
}

bool connection_asks_for_first_part(struct cursor arguments)
{
    return take_offset_of_part(&arguments) == 0;
}

void connection_put_part(struct buffer *reply, struct cursor *arguments,
                         const struct buffer *document)
{
    uint64_t offset = take_offset_of_part(arguments);
    take_expected(arguments, ",");
    uint64_t size = take_hex_number(arguments);
    require_memory(!document->failed);
    size_t left = offset < document->size ? document->size - offset : 0;
    size = size < LARGEST_PACKET / 2 ? size : LARGEST_PACKET / 2 - 1;
    put_u8(reply, left > size ? 'm' : 'l');
    if (left)
        packets_put_escaped(reply, document->data + offset, left < size ? left : size);
}

void connection_put_part_and_free(struct buffer *reply, struct cursor *arguments,
                                  struct buffer *document)
{
    connection_put_part(reply, arguments, document);
    buffer_free(document);
}
