/* The jitdump that we write on behalf of one process, from the objects that it gives to gdb. */
#ifndef JITSYM_TOOL_RECORD_OBJECT_DUMP_H
#define JITSYM_TOOL_RECORD_OBJECT_DUMP_H

#include "perf/held_file.h"
#include "perf/jitdump/dump_records.h"
#include "util/range_tree.h"

#include <sys/types.h>

struct dump_place {
    const char *folder;
    uint64_t max_file_size; /* 0: none */
    int list;               /* a file that gets each dump's path, with its terminator */
};

struct object_dump {
    const struct dump_place *place;
    struct held_file file; /* made when the first records are written */
    bool has_failed;
    struct buffer records; /* that are still to be written */
    struct record_stamp stamp;
    int64_t clock_offset;

    /* The live functions. A node of the first has its entry as its value. */
    struct range_tree by_address;
    struct range_tree by_entry; /* ranked by the functions' addresses */
};

/* A forked child starts with its parent's functions, which `inject` finds in the parent's dump. */
void begin_object_dump(struct object_dump *dump, const struct dump_place *place, pid_t pid,
                       const struct object_dump *parent);
void end_object_dump(struct object_dump *dump);

/* `entry` is the address of its object's entry on gdb's list. Functions that it overlaps end. */
void add_function_to_dump(struct object_dump *dump, uint64_t entry, const struct block *function,
                          const unsigned char *code);
void remove_entry_from_dump(struct object_dump *dump, uint64_t entry);

/* Writes what those two have gathered. After a failure, which it reports, it writes no more. */
void write_object_dump(struct object_dump *dump);

#endif
