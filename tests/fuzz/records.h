/* For the fuzzers whose input becomes records. */
#ifndef JITSYM_TESTS_FUZZ_RECORDS_H
#define JITSYM_TESTS_FUZZ_RECORDS_H

#include "gdb/symfile/debugger_growth.h"

#include <stdlib.h>

static inline void check_record(const struct block *block)
{
    uint32_t end = 0;
    for (struct stretch stretch = {0}; next_stretch(block, &stretch); end = stretch.scope->end) {
        if (stretch.scope->start != end)
            abort();
        for (size_t i = 1; i <= stretch.inline_count; i++) {
            const struct scope *call = &stretch.scope[i];
            if (call->start < end || call->end > stretch.scope->end ||
                call->depth > call[-1].depth + 1)
                abort();
        }
    }
    if (end != block->size)
        abort();
}

/* Aborts unless each record is in order, and a file for gdb can be made of them. */
static inline void check_and_describe(struct block_list list)
{
    struct debugger_file file = {0};
    struct debugger_batch batch = {0};
    for (size_t i = 0; i < list.count; i++)
        check_record(list.blocks[i]);
    if (list.count &&
        jitsym__debugger_growth_make_file(&file, list, (struct file_room){0}, &batch) != 0)
        abort();
    jitsym__debugger_batch_free(&batch);
    jitsym__debugger_file_free(&file);
}

#endif
