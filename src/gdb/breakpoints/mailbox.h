/*
 * How breakpoints in generated code work under gdb. (`jitsym debug` uses none of this: its server
 * writes its own traps. See output/server_notices.h.)
 *
 * gdb sets the breakpoints itself. It looks a function or a line up in the symbol files that it has
 * read, and writes a trap instruction at each address that it finds, which it calls a location. Our
 * symbol files are the entries on its JIT list, and to announce one is to make gdb read it. Four
 * things would go wrong if the library did no more than announce each block.
 *
 * 1. Code that is not translated yet, or was flushed, has no address. gdb would move its breakpoint
 *    to another line, or disable it. So such code is also described on an anchor, which is memory
 *    that never runs (block/anchor.h). A catalog does that for all of a guest's file (catalogs.h),
 *    a declaration for a function that the JIT has named in advance (api/declare.c), and a stand-in
 *    for a removed block that held a breakpoint and is in no catalog (standin.h).
 *
 * 2. Each announcement stops the process, which is far too slow for every block. So while the
 *    process runs, the helper, which is the Python package that `jitsym gdb` loads, has the library
 *    filter them (helper.h). Only a block that could hold a breakpoint is announced. The library
 *    learns which those are from gdb's traps in the catalogs, and from patterns that the helper
 *    makes of the breakpoints' text (wanted.h, patterns.py). The other entries stay quiet, and at a
 *    stop the helper loads copies of them as ordinary symbol files (session.py).
 *
 * 3. gdb finds too many locations, or none. It finds more in the blocks than it would in the
 *    guest's own file, and the helper disables those (pruner.py). It knows nothing of guest PCs, so
 *    for `jitsym break` there is a label at each translation of the PC, and one on the anchor
 *    (sites.h, sites.py).
 *
 * 4. gdb remembers the byte under each trap and writes it back later, even if the emulator has put
 *    other code there since. For a block that is replaced or moved, the library undoes that damage
 *    (repair.h). For a patch, the helper corrects what gdb remembers (patches.h, guard.py). Without
 *    the helper, the library makes gdb take its traps out for the moment (lifting.h).
 *
 * The Python files are in src/python/jitsym/breakpoints/. The helper never calls a function in the
 * process. The two sides talk only through the mailbox below: the helper writes the request while
 * the process is stopped, and reads the report at each stop and each announcement.
 */
#ifndef JITSYM_GDB_BREAKPOINTS_MAILBOX_H
#define JITSYM_GDB_BREAKPOINTS_MAILBOX_H

#include "block/change.h"
#include "util/host.h"

enum {
    MOST_PATTERNS = 256,
    MOST_WATCHED_PCS = 64
};

/* What one breakpoint could match. */
struct pattern {
    uint32_t line;    /* 0: `text` is a word of a function's name, not a file */
    uint32_t nearest; /* the lowest line seen so far at or after it */
    char text[248];
};

/* What the helper asks of the library. */
struct helper_request {
    /*
     * `armed`: the helper will answer a report. `filtering`: entries may stay quiet. Both are set
     * only while the process runs, so that neither is left behind by a detach.
     */
    uint32_t armed, filtering;
    uint32_t wants_gdb_output; /* see api/gdb_on_demand.h; the library clears it */
    uint32_t pattern_count, watched_count, watched_serial;
    uint32_t evaluates_at_hits; /* some breakpoint has a condition, or is a dprintf */
    /*
     * Some breakpoint has no pattern that describes it. Some breakpoint writes no trap into the
     * catalogs, as with `hbreak`.
     */
    uint32_t has_unmatchable, leaves_no_trap;
    uint32_t has_addresses;             /* some breakpoint is at a host address */
    uint64_t copied_serial;             /* gdb has a copy of each quiet entry up to this one */
    uint64_t sites_start, sites_end;    /* the range of the sites that the helper has written */
    uint64_t watched[MOST_WATCHED_PCS]; /* guest PCs, for `jitsym break` */
    struct pattern patterns[MOST_PATTERNS];
};

/* What the library tells the helper. */
struct helper_report {
    uint32_t any_quiet;
    uint32_t is_switching; /* the gdb output is coming on, and its entries still lack blocks */
    /*
     * How many blocks no catalog has covered, and how many of those were announced only because a
     * breakpoint has no pattern.
     */
    uint32_t uncatalogued_count, unmatched_count;
    /* During an announcement: the helper must write a block's sites, or drop some of its own. */
    const struct block *site_added;
    const struct change *sites_removed;
    /* During an announcement: a patch that the helper is to write. It then clears this. */
    const struct patch *patch;
    /* Constants that are known only at run time. The hook may be another JIT's. */
    void (*hook)(void);
    const struct host *host;
    /* jitsym__anchor, on which each `jitsym break` always has a location. */
    void *anchor;
    const void *empty_file; /* the model for the helper's own ELF files */
};

struct mailbox {
    struct helper_request request;
    struct helper_report report;
};

extern struct mailbox jitsym__mailbox;

/* Fills in the report's constants. Needs LOCK_OUTPUTS. */
void jitsym__mailbox_open(void (*hook)(void));

#endif
