#!/bin/sh
# check-layers.sh [SRC]: fails if an include in the source points the wrong way.
# A folder may include those of a lower rank, and itself. Folders of one rank may not meet.
set -eu
cd "${1:-$(dirname "$0")/../src}"
grep -rn --include='*.[ch]' '^ *# *include *"' . | awk -F '[:"]' '
    BEGIN {
        split("util block elf guest output gdb,perf,unwind api tool", ranks, " ")
        for (rank in ranks)
            for (i = split(ranks[rank], names, ","); i; i--)
                rank_of[names[i]] = rank + 0
    }
    {
        split($1, from, "/")
        is_public = $4 == "jitsym.h"
        has_folder = split($4, to, "/") > 1 && $4 !~ /[.][.]/
        is_known = has_folder && from[2] in rank_of && to[1] in rank_of
        if (!is_public && !(is_known && (from[2] == to[1] || rank_of[to[1]] < rank_of[from[2]]))) {
            printf "%s:%d: %s/ may not include %s\n", substr($1, 3), $2, from[2], $4
            failed = 1
        }
    }
    END { exit failed || NR == 0 }'
