/* A jitdump, from its bytes to the ELF file that inject would write. */
#include "target.h"

#include "perf/profiler_file.h"
#include "tool/inject/load_record.h"

#include <stdlib.h>

static void describe(struct dump_load load, bool fold)
{
    for (struct jitsym_insn insn = before_instructions(&load); take_instruction(&load, &insn);) {
        if (insn.host_offset > load.fields.code_size)
            abort();
    }
    const struct load_style style = {fold, true, .sources = &(struct dump_sources){0}};
    struct block *block = record_from_load(load, &style);
    struct block_list list = {(const struct block *const *)&block, 1};
    block->start = jitsym__profiler_file_head_bound(list);
    struct profiler_file file;
    const struct profiler_layout layout = {block->start, block->start, block->size, fold};
    if (jitsym__profiler_file_write(&file, list, &layout) != 0 || !file.has_frames)
        abort();
    buffer_free(&file.bytes);
    free(block);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct dump_reader reader;
    begin_dump(&reader, (struct cursor){.at = data, .end = data + size});
    for (struct dump_record record; next_record(&reader, &record);) {
        struct source_part part;
        if (read_source_part(&record, &part) && part.text.end > data + size)
            abort();
        if (record.prefix.id == JIT_CODE_MOVE)
            read_move(&record);
        if (record.prefix.id != JIT_CODE_LOAD)
            continue;
        struct dump_load load = read_load(&reader, claim_load(&reader, &record));
        if (load.fields.code_size)
            describe(load, record.prefix.timestamp & 1);
    }
    return 0;
}
