/* The framing of gdb's remote protocol: `$`, the contents, `#` and a checksum. */
#ifndef JITSYM_TOOL_SERVE_PROTOCOL_PACKETS_H
#define JITSYM_TOOL_SERVE_PROTOCOL_PACKETS_H

#include "tool/common/hex.h"
#include "tool/common/tool.h"

enum {
    LARGEST_PACKET = 64 << 10 /* of its contents, as they are sent */
};

/* All zero is ready for a connection's first byte. */
struct packet_reader {
    enum {
        READER_BETWEEN,
        READER_IN_CONTENTS,
        READER_AT_CHECKSUM,
        READER_IN_CHECKSUM
    } state;
    struct buffer contents;
    bool is_too_large;
    uint8_t sum;
    unsigned char checksum[2];
};

enum packet_result {
    PACKET_INCOMPLETE, /* the input is used up */
    PACKET_WHOLE,      /* the reader has its contents, until the next call */
    PACKET_CORRUPT,
    PACKET_TOO_LARGE,
    PACKET_INTERRUPT, /* Ctrl-C */
    PACKET_REPEAT,    /* the other side asks for the last one again */
    PACKET_STRAY_BYTE
};

enum packet_result packets_read(struct packet_reader *reader, struct cursor *input);

/* Appends a whole packet. */
void packets_put(struct buffer *out, const struct buffer *contents);

/* For binary data in a packet. */
void packets_put_escaped(struct buffer *out, const void *bytes, size_t size);
void packets_take_escaped(struct cursor *cursor, struct buffer *out);

/* As the value of an attribute in XML. */
void packets_put_xml_text(struct buffer *out, const char *text);

/* Text in hex, for the caller to free. A zero byte in it sets `overrun`. */
char *take_hex_text(struct cursor *cursor);

/* The protocol has numbers of its own for signals. 0 stands for none, and for an unknown one. */
int packets_signal_to_gdb(int number);
int packets_signal_from_gdb(uint64_t number);

#endif
