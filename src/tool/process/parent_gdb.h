/*
 * The process that a gdb debugs, where its helper has started us. That gdb has the ptrace or the
 * core, so it reads for us, over the socket that is our standard input and output.
 *
 * Both sides send lines of words, with numbers and texts in hex. Ours are these:
 *
 *   read ADDRESS SIZE            answered by a line with a size, and then that many bytes
 *   read-as-guest ADDRESS SIZE   the same, but with no bytes where the process would take a fault
 *   vector NUMBER SIZE           the same for a vector register, by its DWARF number
 *   reply WORD...                ends a request of the helper's; see serve/for_gdb.h
 *
 * The helper shows any other line to its user. We exit as soon as the socket is closed.
 */
#ifndef JITSYM_TOOL_PROCESS_PARENT_GDB_H
#define JITSYM_TOOL_PROCESS_PARENT_GDB_H

#include "tool/common/hex.h"
#include "tool/process/process.h"

/* It has one thread, whose id and pointer the caller sets, and no areas. */
struct process *parent_gdb_open(void);

/* Waits for the helper's next line, which lasts until the process is read. */
struct cursor parent_gdb_take_line(void);

/* Adds the end of the line. */
void parent_gdb_send_line(const struct buffer *line);

static inline uint64_t take_hex_word(struct cursor *words)
{
    take_expected(words, " ");
    return take_hex_number(words);
}

static inline void put_hex_word(struct buffer *line, const char *text)
{
    put_u8(line, ' ');
    put_hex_bytes(line, text, strlen(text));
}

#endif
