#include "gdb/entry.h"

#include "elf/debugger_file.h"
#include "gdb/debugger.h"

#include <stdlib.h>

struct entry *jitsym__entry_new(struct block_list list)
{
    unsigned char storage[4096];
    struct buffer file = BUFFER_IN(storage);
    struct entry *entry = NULL;
    size_t file_offset = align_up(sizeof *entry + list.count * sizeof(void *), sizeof(uint64_t));
    if (jitsym__write_debugger_file(&file, list, jitsym__debugger_naming()) == 0)
        entry = malloc(file_offset + file.size);
    if (entry) {
        *entry = (struct entry){
            .link.symfile_addr = memcpy((char *)entry + file_offset, file.data, file.size),
            .link.symfile_size = file.size,
            .list = {(const struct block **)(entry + 1), list.count},
        };
        if (list.count)
            memcpy(entry + 1, list.blocks, list.count * sizeof(void *));
    }
    jitsym__buffer_free(&file);
    return entry;
}
