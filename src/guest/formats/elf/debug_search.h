/* Finds separate debug files on this machine, where gdb would look. Never on the network. */
#ifndef JITSYM_GUEST_FORMATS_ELF_DEBUG_SEARCH_H
#define JITSYM_GUEST_FORMATS_ELF_DEBUG_SEARCH_H

#include "guest/formats/elf/elf_file.h"
#include "guest/guest_options.h"

struct debug_search {
    const struct jitsym_guest *guest;
    const char *guest_name; /* for messages */
    const struct guest_options *options;
};

/* Each returns 0, -ENOENT or -ENOMEM. A file of another build is logged and passed over. */

/* By build id, then by .gnu_debuglink. */
int jitsym__debug_search_find(const struct elf_file *program, const struct debug_search *search,
                              struct elf_file *found);

/* What dwz moved out of the file, by .gnu_debugaltlink. */
int jitsym__debug_search_find_shared(const struct elf_file *debug,
                                     const struct debug_search *search, struct elf_file *found);

#endif
