/*
 * `jitsym gdb --for-helper`, which only gdb's helper starts. It turns the perf maps and jitdumps of
 * a runtime that tells gdb nothing into symbol files, and keeps those up to date. Its arguments are
 *
 *   PREFIX MEMORY [KIND IS-LATER DESCRIPTOR PATH]...
 *
 * The symbol files' paths begin with PREFIX. MEMORY is a descriptor of the process's memory, or -1
 * if gdb is to read that. KIND is `map` or `dump`, and runtime_file.h explains IS-LATER.
 *
 * process/parent_gdb.h has the form of the lines. The helper's requests are these, where a set is a
 * count and that many pairs of START and END:
 *
 *   read EXECUTABLE-SET GDB-SET [START END ORIGINAL]...
 *       Reads on in the files. GDB-SET is the code of gdb's own files, and the triples are further
 *       mappings of such code. The reply is `asking ADDRESS...`, with the entries that start in
 *       GDB-SET and were not asked about before. After `rewritten`, the helper must start us anew.
 *   show MAY-HAVE-RUN ADDRESS...
 *       Takes those of the asked addresses at which gdb has a symbol of its own. The reply is
 *       `files [NUMBER START END]...`, with the symbol files that gdb should have now.
 *   withdraw ADDRESS...
 *       Says that the code there has been overwritten. The reply is `withdrawn`.
 *   at ADDRESS
 *       The reply is `code START END HAS-FRAME`, or `none`.
 *   place ADDRESS
 *       The reply is `place LINE NAME FILE`, or `none`.
 */
#ifndef JITSYM_TOOL_RUNTIME_FOR_HELPER_H
#define JITSYM_TOOL_RUNTIME_FOR_HELPER_H

/* Takes the arguments above, up to a NULL. Exits when the helper has gone. */
void for_helper_run(char *const *words) __attribute__((noreturn));

#endif
