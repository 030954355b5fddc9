/* Finds the section of the program, or of one of its libraries, that holds an address. */
#ifndef JITSYM_GDB_PROGRAM_SECTION_H
#define JITSYM_GDB_PROGRAM_SECTION_H

#include "util/ranges.h"

struct program_section {
    struct range range;
    char name[32];      /* empty if the file cannot be read; the range is then the whole file's */
    bool follows_a_gap; /* the byte before it is in no section */
};

/*
 * Returns false, and quickly, for an address that is in no loaded file. Before glibc 2.35 it always
 * does, since only later versions have a look-up that takes no lock.
 */
bool jitsym__program_section_find(uint64_t address, struct program_section *section);

#endif
