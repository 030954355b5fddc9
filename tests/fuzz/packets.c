/*
 * What a debugger sends to the server: the stream of packets, the arguments of each kind, and the
 * bytecode of conditions. The server has a guest's processor here, but no process.
 */
#include "target.h"

#include "tool/serve/conditions.h"
#include "tool/serve/protocol/guest_view.h"

#include <elf.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    REGISTER_COUNT = 33
};

/* Whatever the server sends must be whole packets and acknowledgements. */
static void check_replies(int client, struct packet_reader *reader)
{
    unsigned char bytes[4096];
    for (ssize_t size; (size = recv(client, bytes, sizeof bytes, MSG_DONTWAIT)) > 0;) {
        for (struct cursor input = {.at = bytes, .end = bytes + size}; bytes_left(&input);) {
            enum packet_result result = packets_read(reader, &input);
            if (result != PACKET_INCOMPLETE && result != PACKET_WHOLE && result != PACKET_REPEAT)
                abort();
        }
    }
}

/* The copy has no byte to spare, so that a sanitizer sees any read past its end. */
static void answer(struct guest_view *view, struct cursor packet)
{
    struct cursor name = packet;
    /* This one would trace whichever process has that number. */
    if (take_if(&name, "vAttach"))
        return;
    size_t size = bytes_left(&packet);
    unsigned char *copy = malloc(size ? size : 1);
    memcpy(copy, packet.at, size);
    guest_view_answer(view, (struct cursor){.at = copy, .end = copy + size});
    free(copy);
}

/* First as a stream. A fuzzer seldom finds a checksum, so then each line is taken for a packet. */
static void converse(struct guest_view *view, int client, const uint8_t *data, size_t size)
{
    struct packet_reader replies = {0};
    struct connection *connection = view->connection;
    struct cursor packet;
    for (size_t i = 0; i < size && !connection->is_closed; i++) {
        put_u8(&connection->input, data[i]);
        if (connection_next(connection, &packet) == MESSAGE_PACKET)
            answer(view, packet);
        check_replies(client, &replies);
    }
    connection->is_closed = false;
    for (const uint8_t *line = data, *end; line < data + size; line = end + 1) {
        end = memchr(line, '\n', data + size - line);
        end = end ? end : data + size;
        answer(view, (struct cursor){.at = line, .end = end});
        check_replies(client, &replies);
    }
    buffer_free(&replies.contents);
}

static void serve(const uint8_t *data, size_t size)
{
    static struct target target;
    static struct file_store store;
    const struct elf_identity identity = {.machine = EM_RISCV, .word_size = sizeof(uint64_t)};
    if (!target.model.architecture) {
        target_init(&target, &store, NULL);
        if (model_make(&target.model, &identity, &(struct remote_context){0}))
            abort();
    }
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        abort();
    /* With no program to launch, `vRun` gets as far as its arguments. */
    struct launcher launcher = {.terminal = {-1, -1, .timer = -1}};
    struct guest_view view = {&target, &launcher, .connection = connection_new(ends[0])};
    converse(&view, ends[1], data, size);
    connection_free(view.connection);
    buffer_free(&view.library_list);
    close(ends[1]);
    texts_clear(&launcher.arguments);
    free(launcher.typed_arguments);
    texts_clear(&launcher.typed_words);
    texts_clear(&launcher.variables);
    free(launcher.folder);
    free(launcher.terminal_path);
}

static bool read_register(void *data, size_t index, uint64_t *value)
{
    (void)data;
    *value = UINT64_C(1) << 63 >> index % 64;
    return index < REGISTER_COUNT;
}

static bool read_memory(void *data, uint64_t address, size_t size, uint64_t *value)
{
    (void)data;
    if (!size || size > sizeof *value)
        abort();
    *value = ~address;
    return address != 0;
}

static void evaluate(const uint8_t *data, size_t size)
{
    struct buffer conditions = {0};
    conditions_add(&conditions, &(struct buffer){.data = (unsigned char *)data, .size = size});
    conditions_may_hold(&conditions, &(struct condition_source){read_register, read_memory, NULL});
    buffer_free(&conditions);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    serve(data, size);
    evaluate(data, size);
    return 0;
}
