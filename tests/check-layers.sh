#!/bin/sh
# check-layers.sh [SRC]: fails if an include in the source points the wrong way, or closes a circle.
set -eu
cd "${1:-$(dirname "$0")/../src}"

# Prints FILE:LINE:#include "HEADER" for each include of our own.
includes() {
    grep -rn --include='*.[ch]' '^ *# *include *"' . | sed 's,^\./,,'
}

# A folder may include itself and those to its left. Those that a comma joins may not meet.
# Where a folder's parts are ranked too, "." stands for the files that lie directly in it.
includes | awk -F '[:"]' '
    function rank(parent, order,    ranks, names, number, i) {
        is_ranked[parent] = 1
        for (number = split(order, ranks, " "); number; number--)
            for (i = split(ranks[number], names, ","); i; i--)
                rank_of[parent, names[i]] = number
    }
    function may_include(file, header,    from, to, from_count, to_count, parent, i, a, b) {
        from_count = split(file, from, "/")
        to_count = split(header, to, "/")
        parent = "src"
        for (i = 1; parent in is_ranked; i++) {
            a = i < from_count ? from[i] : "."
            b = i < to_count ? to[i] : "."
            if (!((parent, a) in rank_of && (parent, b) in rank_of))
                return 0
            if (a != b)
                return rank_of[parent, b] < rank_of[parent, a]
            parent = parent "/" a
        }
        return 1
    }
    BEGIN {
        rank("src", "util block elf dwarf guest output gdb,perf,unwind api tool")
        rank("src/gdb", "symfile list breakpoints update,link .")
        rank("src/perf", ". jitdump,image")
        rank("src/tool", "common dump,process inject,serve record,report,runtime .")
    }
    $4 != "jitsym.h" && ($4 ~ /[.][.]/ || !may_include($1, $4)) {
        printf "%s:%d: may not include %s\n", $1, $2, $4
        failed = 1
    }
    END { exit failed || NR == 0 }'

# A source file and its header count as one. tsort fails on a circle, and names the files in it.
includes | sed 's/\.[ch]:[^"]*"/ /; s/\(\.[ch]\)\{0,1\}".*//' | { tsort >/dev/null; } 2>&1
