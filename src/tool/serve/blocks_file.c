#include "tool/serve/file_store.h"

#include "gdb/symfile/debugger_growth.h"
#include "tool/common/tool.h"
#include "tool/process/blocks.h"
#include "util/hash.h"

#include <errno.h>
#include <stdio.h>

enum {
    SEARCHED_STACK = 8 << 20
};

struct found_blocks {
    const struct library *library;
    struct map seen;
    block_vector records;
};

static void consider(struct found_blocks *found, uint64_t address)
{
    const struct translation *block = blocks_at(found->library, address);
    if (!block || block->context->outputs & JITSYM_GDB || found->records.count == BLOCKS_IN_FILE ||
        jitsym__map_get(&found->seen, block->record))
        return;
    require_memory(jitsym__map_set(&found->seen, block->record, 1));
    const struct block *record = blocks_read_record(found->library, block);
    if (record)
        append(&found->records, record);
}

/* Any word that points into a block may be a return address, and one block too many does no harm.
 */
static void search_thread(struct found_blocks *found, const struct thread *thread)
{
    struct process *process = found->library->process;
    uint64_t word;
    consider(found, thread_pc(thread));
    for (uint64_t at = thread_sp(thread) & ~(sizeof word - 1);
         at < thread_sp(thread) + SEARCHED_STACK && process_read(process, at, &word, sizeof word);
         at += sizeof word)
        consider(found, word - 1);
}

static int by_start(const void *a, const void *b)
{
    return compare_u64((*(const struct block *const *)a)->start,
                       (*(const struct block *const *)b)->start);
}

static const char *write_blocks(const char *path, void *records)
{
    struct debugger_file elf = {0};
    struct debugger_batch batch = {0};
    require_memory(jitsym__debugger_growth_make_file(&elf, list_of(records), (struct file_room){0},
                                                     &batch) == 0);
    FILE *file = fopen(path, "wxe");
    bool is_written = file && fwrite(elf.elf.bytes, elf.elf.size, 1, file) == 1;
    const char *cause = file && fclose(file) == 0 && is_written ? NULL : strerror(errno);
    jitsym__debugger_batch_free(&batch);
    jitsym__debugger_file_free(&elf);
    return cause;
}

const char *blocks_file_make(const struct library *library, struct file_store *store)
{
    struct found_blocks found = {.library = library};
    FOR_EACH (thread, &library->process->threads)
        search_thread(&found, *thread);
    vector_sort(&found.records, by_start);
    uint64_t key = EMPTY_HASH;
    FOR_EACH (record, &found.records)
        key = hash_bytes(key, *record, jitsym__block_record_size(*record));
    const struct stored_file *file =
        found.records.count
            ? file_store_made(store, key, "generated-code", write_blocks, &found.records)
            : NULL;
    FOR_EACH (record, &found.records)
        free((void *)*record);
    vector_free(&found.records);
    jitsym__map_free(&found.seen);
    return file ? file->path : NULL;
}
