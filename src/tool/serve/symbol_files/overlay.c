#include "tool/serve/symbol_files/symbol_files.h"

const char *symbol_files_write_overlay(const char *path, const char *original,
                                       const uint32_t *overlays, size_t count, uint32_t wanted)
{
    (void)path, (void)original, (void)overlays, (void)count, (void)wanted;
    return "overlays cannot be split";
}
