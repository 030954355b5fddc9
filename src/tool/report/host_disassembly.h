/* Host code as text, by objdump. */
#ifndef JITSYM_TOOL_REPORT_HOST_DISASSEMBLY_H
#define JITSYM_TOOL_REPORT_HOST_DISASSEMBLY_H

#include "tool/common/tool.h"
#include "tool/dump/dump_reader.h"

/* It starts with an instruction. Pieces may have the same addresses, as after a flush. */
struct host_piece {
    uint64_t address;
    const unsigned char *code;
    uint32_t size;
    word_vector lines; /* the result, one for each instruction */
};

/* For the host that wrote that dump. Returns NULL, or a line that says why there is no text. */
char *disassemble_host_pieces(const struct dump_reader *dump, struct host_piece *pieces,
                              size_t count);

#endif
