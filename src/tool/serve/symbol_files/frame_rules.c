#include "tool/serve/symbol_files/symbol_files.h"

bool symbol_files_has_frame_rules(const struct elf_identity *identity)
{
    (void)identity;
    return false;
}

const char *symbol_files_write_frame_rules(const char *path, const struct elf_identity *identity,
                                           const named_range_vector *names,
                                           struct code_reader reader)
{
    (void)path, (void)identity, (void)names, (void)reader;
    return "this architecture's code cannot be analysed";
}
