/*
 * `jitsym serve --for-gdb`, which only gdb's helper starts. It shows the helper's child gdb one
 * guest CPU of a process that the helper's own gdb has stopped, and changes nothing.
 *
 * parent_gdb.h has the form of the lines. The helper's request is
 *
 *   look LINK PID IS-LOCAL PROGRAM THREAD THREAD-POINTER FRAME-KIND PC [REGISTER VALUE]...
 *
 * PROGRAM is a number that changes when the process gets another program. The words from
 * FRAME-KIND on describe the frame of the block that the thread runs. The reply is one of these:
 *
 *   shown OWNER SPACE CPU CONNECTION-KEY LIBRARIES-KEY REMARK SOCKET FILE GDB-COMMAND...
 *   none WHY      the thread has no guest, which is no fault
 *   failed WHY
 *
 * The child must connect anew once the first key has changed, and read the list of libraries anew
 * once the second has.
 *
 * The helper's other request is for ELF files of the blocks that the library has no entries for:
 *
 *   describe LINK PID IS-LOCAL PROGRAM THREAD HAS-NO-ENTRIES BYTE-OF-PREFIX...
 *
 * The reply is `written FILE-COUNT RUN-START...` or `failed WHY`. blocks_file.h explains the words.
 */
#ifndef JITSYM_TOOL_SERVE_FOR_GDB_H
#define JITSYM_TOOL_SERVE_FOR_GDB_H

/* Takes further paths at which guests' files may be, up to a NULL. Exits when the helper has gone.
 */
void for_gdb_run(char *const *other_paths) __attribute__((noreturn));

#endif
