#include "tool/process/symbol_file.h"

#include "gdb/symfile/debugger_growth.h"
#include "tool/common/tool.h"

#include <errno.h>
#include <stdio.h>

const char *symbol_file_write(const char *path, struct block_list list)
{
    struct debugger_file elf = {0};
    struct debugger_batch batch = {0};
    require_memory(jitsym__debugger_growth_make_file(&elf, list, (struct file_room){0}, &batch) ==
                   0);
    FILE *file = fopen(path, "wxe");
    bool is_written = file && fwrite(elf.elf.bytes, elf.elf.size, 1, file) == 1;
    const char *cause = file && fclose(file) == 0 && is_written ? NULL : strerror(errno);
    jitsym__debugger_batch_free(&batch);
    jitsym__debugger_file_free(&elf);
    return cause;
}
