#include "tool/serve/protocol/packets.h"

#include "tool/common/tool.h"

#include <signal.h>
#include <stdio.h>

enum {
    CONTROL_C = 3,
    ESCAPE = '}',
    ESCAPE_BIT = 0x20
};

static enum packet_result read_between(struct packet_reader *reader, uint8_t byte)
{
    if (byte == '$') {
        reader->state = READER_IN_CONTENTS;
        reader->contents.size = reader->sum = reader->is_too_large = 0;
    }
    if (byte == '$' || byte == '+')
        return PACKET_INCOMPLETE;
    return byte == CONTROL_C ? PACKET_INTERRUPT : byte == '-' ? PACKET_REPEAT : PACKET_STRAY_BYTE;
}

static void read_contents(struct packet_reader *reader, uint8_t byte)
{
    if (byte == '#') {
        reader->state = READER_AT_CHECKSUM;
        return;
    }
    reader->sum += byte;
    reader->is_too_large |= reader->contents.size == LARGEST_PACKET;
    if (!reader->is_too_large)
        append_bytes(&reader->contents, &byte, 1);
}

static enum packet_result end_packet(struct packet_reader *reader)
{
    struct cursor digits = {.at = reader->checksum,
                            .end = reader->checksum + sizeof reader->checksum};
    reader->state = READER_BETWEEN;
    if (take_hex_number(&digits) != reader->sum || digits.overrun || bytes_left(&digits))
        return PACKET_CORRUPT;
    return reader->is_too_large ? PACKET_TOO_LARGE : PACKET_WHOLE;
}

enum packet_result packets_read(struct packet_reader *reader, struct cursor *input)
{
    enum packet_result result = PACKET_INCOMPLETE;
    while (result == PACKET_INCOMPLETE && bytes_left(input)) {
        uint8_t byte = take_u8(input);
        /* A packet that was cut short ends where the next one begins. */
        if (reader->state == READER_BETWEEN ||
            (byte == '$' && reader->state == READER_IN_CONTENTS)) {
            result = read_between(reader, byte);
        } else if (reader->state == READER_IN_CONTENTS) {
            read_contents(reader, byte);
        } else if (reader->state == READER_AT_CHECKSUM) {
            reader->checksum[0] = byte;
            reader->state = READER_IN_CHECKSUM;
        } else {
            reader->checksum[1] = byte;
            result = end_packet(reader);
        }
    }
    return result;
}

void packets_put(struct buffer *out, const struct buffer *contents)
{
    uint8_t sum = 0;
    for (size_t i = 0; i < contents->size; i++)
        sum += contents->data[i];
    put_u8(out, '$');
    put_buffer(out, contents);
    put_u8(out, '#');
    put_hex_bytes(out, &sum, 1);
}

void packets_put_escaped(struct buffer *out, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = ((const uint8_t *)bytes)[i];
        bool is_special = byte == '#' || byte == '$' || byte == '*' || byte == ESCAPE;
        if (is_special)
            put_u8(out, ESCAPE);
        put_u8(out, is_special ? byte ^ ESCAPE_BIT : byte);
    }
}

void packets_take_escaped(struct cursor *cursor, struct buffer *out)
{
    while (bytes_left(cursor)) {
        uint8_t byte = take_u8(cursor);
        put_u8(out, byte == ESCAPE ? take_u8(cursor) ^ ESCAPE_BIT : byte);
    }
}

void packets_put_xml_text(struct buffer *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (strchr("&<>\"'\t\n\r", *at))
            put_format(out, "&#%d;", *at);
        else
            put_u8(out, *at);
    }
}

char *take_hex_text(struct cursor *cursor)
{
    struct buffer text = {0};
    take_hex_bytes(cursor, &text, SIZE_MAX);
    append_bytes(&text, "", 1);
    cursor->overrun |= strlen((const char *)text.data) != text.size - 1;
    return (char *)text.data;
}

/* By gdb's numbers, which are in its include/gdb/signals.def. */
static const uint8_t named_signals[] = {
    [1] = SIGHUP,   [2] = SIGINT,    [3] = SIGQUIT,  [4] = SIGILL,   [5] = SIGTRAP,
    [6] = SIGABRT,  [8] = SIGFPE,    [9] = SIGKILL,  [10] = SIGBUS,  [11] = SIGSEGV,
    [12] = SIGSYS,  [13] = SIGPIPE,  [14] = SIGALRM, [15] = SIGTERM, [16] = SIGURG,
    [17] = SIGSTOP, [18] = SIGTSTP,  [19] = SIGCONT, [20] = SIGCHLD, [21] = SIGTTIN,
    [22] = SIGTTOU, [23] = SIGIO,    [24] = SIGXCPU, [25] = SIGXFSZ, [26] = SIGVTALRM,
    [27] = SIGPROF, [28] = SIGWINCH, [30] = SIGUSR1, [31] = SIGUSR2, [32] = SIGPWR};

enum {
    GDB_REAL_TIME_33 = 45,
    GDB_REAL_TIME_63 = 75,
    GDB_REAL_TIME_32 = 77,
    GDB_REAL_TIME_64 = 78,
    GDB_UNKNOWN_SIGNAL = 143
};

int packets_signal_from_gdb(uint64_t number)
{
    if (number < COUNT_OF(named_signals))
        return named_signals[number];
    if (number >= GDB_REAL_TIME_33 && number <= GDB_REAL_TIME_63)
        return (int)number - GDB_REAL_TIME_33 + 33;
    return number == GDB_REAL_TIME_32 ? 32 : number == GDB_REAL_TIME_64 ? 64 : 0;
}

int packets_signal_to_gdb(int number)
{
    for (int candidate = 0; candidate <= GDB_REAL_TIME_64; candidate++) {
        if (packets_signal_from_gdb(candidate) == number)
            return candidate;
    }
    return GDB_UNKNOWN_SIGNAL;
}
