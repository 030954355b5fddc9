#!/bin/sh
# amalgamate.sh FILE... -- LIBDW-FILE...: prints the whole library as one C file. It runs in the top
# folder, and passes over headers, since each is written out where it is first included.
set -eu
cat <<'END'
/*
 * libjitsym in one file, made by `make amalgamation`. It needs no flags, and jitsym.h beside it.
 * For ELF guests, define JITSYM_WITH_LIBDW and link with -ldw -lelf -lz. For their MiniDebugInfo,
 * also define JITSYM_WITH_LZMA and link with -llzma.
 *
END
sed 's/^./ &/; s/^/ */' COPYING
cat <<'END'
 */
#if defined(__linux__) && !defined(JITSYM_DISABLE)
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
#ifdef JITSYM_WITH_LIBDW
#include <dwarf.h>
#endif
#endif

#include "jitsym.h"

#ifndef JITSYM_DISABLE
#pragma GCC diagnostic ignored "-Wunused-function" /* inline ones, from the headers */
#pragma GCC visibility push(hidden)
END
awk '
function write_out(path,    line, name, status, is_conditional) {
    printf "\n/* %s */\n", path
    while ((status = (getline line <path)) > 0) {
        is_conditional = is_conditional || line ~ /^#if(def)? /
        name = line
        if (!sub(/^#include ["<]/, "", name)) {
            print line
            continue
        }
        sub(/[">].*/, "", name)
        if (name == "jitsym.h" || is_written[name])
            continue
        is_written[name] = !is_conditional
        if (line ~ /^#include "/)
            write_out("src/" name)
        else # What the system declares is not ours to hide.
            printf "#pragma GCC visibility pop\n%s\n#pragma GCC visibility push(hidden)\n", line
    }
    if (status < 0) {
        print "amalgamate.sh: cannot read " path >"/dev/stderr"
        exit 1
    }
    close(path)
}

BEGIN {
    for (i = 1; i < ARGC; i++) {
        if (ARGV[i] ~ /\.c$/)
            write_out(ARGV[i])
        if (ARGV[i] == "--") {
            print "\n#ifndef JITSYM_WITH_LIBDW"
            write_out("src/guest/formats/no_libdw_guests.c")
            print "#else"
        }
    }
}' "$@"
cat <<'END'
#endif /* JITSYM_WITH_LIBDW */

#pragma GCC visibility pop
#endif /* JITSYM_DISABLE */
END
