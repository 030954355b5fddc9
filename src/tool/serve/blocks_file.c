#include "tool/serve/blocks_file.h"

#include "gdb/symfile/debugger_growth.h"
#include "tool/common/tool.h"
#include "tool/process/blocks.h"
#include "tool/process/symbol_file.h"
#include "util/hash.h"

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
    if (host_cpu->link_register)
        consider(found,
                 (thread->registers.words[host_cpu->link_register] & ~process->signature_bits) - 1);
    for (uint64_t at = thread_sp(thread) & ~(sizeof word - 1);
         at < thread_sp(thread) + SEARCHED_STACK && process_read(process, at, &word, sizeof word);
         at += sizeof word)
        consider(found, (word & ~process->signature_bits) - 1);
}

static int by_start(const void *a, const void *b)
{
    return compare_u64((*(const struct block *const *)a)->start,
                       (*(const struct block *const *)b)->start);
}

static const char *write_blocks(const char *path, void *list)
{
    return symbol_file_write(path, *(struct block_list *)list);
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
    struct block_list list = list_of(&found.records);
    const struct stored_file *file =
        found.records.count ? file_store_made(store, key, "generated-code", write_blocks, &list)
                            : NULL;
    FOR_EACH (record, &found.records)
        free((void *)*record);
    vector_free(&found.records);
    jitsym__map_free(&found.seen);
    return file ? file->path : NULL;
}

typedef VECTOR(const struct translation *) translation_vector;

static void collect(void *translations, const struct translation *translation)
{
    append((translation_vector *)translations, translation);
}

static int by_start_of_head(const void *a, const void *b)
{
    return compare_u64((*(const struct translation *const *)a)->head.start,
                       (*(const struct translation *const *)b)->head.start);
}

/* In the middle of a removal, the index still points to records that have been freed. */
static bool is_whole(const struct block *record)
{
    uint32_t covered = 0;
    for (uint32_t i = 0; i < record->scope_count; i++) {
        const struct scope *scope = &block_scopes(record)[i];
        if (!scope->depth && scope->start == covered)
            covered = scope->end;
    }
    return covered && covered == record->size;
}

static void finish_file(struct file_series *series, block_vector *records)
{
    if (records->count && !series->failure) {
        char *path = format_text("%s%zu", series->prefix, series->file_count++);
        series->failure = symbol_file_write(path, list_of(records));
        free(path);
    }
    FOR_EACH (record, records)
        free((void *)*record);
    vector_free(records);
}

void blocks_file_write_all(const struct library *library, bool has_no_entries,
                           struct file_series *series)
{
    translation_vector all = {0};
    FOR_EACH (context, &library->contexts)
        blocks_visit_all(*context, collect, &all);
    vector_sort(&all, by_start_of_head);

    block_vector records = {0};
    struct range last = {0};
    bool follows_entry = false;
    FOR_EACH (each, &all) {
        const struct translation *block = *each;
        if (!has_no_entries && block->context->outputs & JITSYM_GDB) {
            follows_entry = true;
            continue;
        }
        /* In the middle of a change, the index may hold a block twice. */
        struct block *record =
            block->head.start < last.end ? NULL : blocks_read_record(library, block);
        if (!record || !is_whole(record)) {
            free(record);
            continue;
        }
        /* A unit must not span code that an entry describes. */
        record->flags |= follows_entry ? BLOCK_STARTS_UNIT : 0;
        if (!last.end || follows_entry || !is_near(last, record))
            append(&series->run_starts, record->start);
        follows_entry = false;
        last = (struct range){record->start, block_end(record)};
        append(&records, record);
        if (records.count == BLOCKS_IN_FILE)
            finish_file(series, &records);
    }
    finish_file(series, &records);
    vector_free(&all);
}
