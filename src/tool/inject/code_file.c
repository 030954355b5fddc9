#include "tool/inject/code_file.h"

#include "elf/profiler_file.h"
#include "tool/files.h"
#include "tool/inject/load_record.h"
#include "tool/progress.h"
#include "tool/tool.h"
#include "util/hash.h"

#include <inttypes.h>

struct placed_block {
    struct loaded_block *loaded;
    struct block *record;
    const unsigned char *code;
};

typedef VECTOR(struct placed_block) placed_vector;

static struct function_key key_of(const struct block *record)
{
    return (struct function_key){block_name(record), strlen(block_name(record)),
                                 block_scopes(record)->identity};
}

/* In the guest's order, so that `perf annotate` reads like the function. */
static int by_function_and_offset(const void *left, const void *right)
{
    const struct placed_block *a = left;
    const struct placed_block *b = right;
    int order = compare_functions(key_of(a->record), key_of(b->record));
    if (!order)
        order = compare_u64(block_scopes(a->record)->guest_offset,
                            block_scopes(b->record)->guest_offset);
    return order ? order : compare_u64((uintptr_t)a->loaded, (uintptr_t)b->loaded);
}

static void collect(const struct dumps *dumps, bool by_block, placed_vector *placed)
{
    size_t count = dumps->blocks.count;
    for (size_t i = 0; i < count; i++) {
        struct loaded_block *loaded = loaded_block(dumps, i);
        if (!loaded->address)
            continue;
        show_progress("describing sampled blocks", i, count);
        struct dump_load load = read_load(loaded->reader, loaded->records);
        struct placed_block block = {loaded, record_from_load(load, !by_block), load.code};
        append(placed, block);
    }
    vector_sort(placed, by_function_and_offset);
}

static void write_hashed(const void *bytes, size_t size, FILE *out, uint64_t *hash)
{
    *hash = hash_bytes(*hash, bytes, size);
    fwrite(bytes, 1, size, out);
}

static char *save(const struct profiler_file *elf, const struct placed_block *blocks, size_t count,
                  const char *folder)
{
    struct output output = begin_output(folder);
    uint64_t hash = EMPTY_HASH;
    write_hashed(elf->bytes.data, elf->head_size, output.stream, &hash);
    fseeko(output.stream, (off_t)blocks->record->start, SEEK_SET);
    for (size_t i = 0; i < count; i++)
        write_hashed(blocks[i].code, blocks[i].record->size, output.stream, &hash);
    fseeko(output.stream, (off_t)elf->tail_offset, SEEK_SET);
    write_hashed(elf->bytes.data + elf->head_size, elf->bytes.size - elf->head_size, output.stream,
                 &hash);

    char *path = format_text("%s/jit-code-%016" PRIx64 ".so", folder, hash);
    commit_output(&output, path);
    return path;
}

struct code_file write_code_file(struct dumps *dumps, const char *folder, bool by_block)
{
    placed_vector placed = {0};
    collect(dumps, by_block, &placed);
    struct placed_block *blocks = placed.items;
    size_t count = placed.count;
    if (!count)
        return (struct code_file){0};

    const struct block **records = allocate(count, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        records[i] = blocks[i].record;
    struct block_list list = {records, count};
    uint64_t start = jitsym__profiler_file_head_bound(list);
    uint64_t end = start;
    for (size_t i = 0; i < count; i++) {
        blocks[i].loaded->address = blocks[i].record->start = end;
        end += blocks[i].record->size;
        if (end > INT32_MAX)
            die(EXIT_BAD_INPUT, "the sampled blocks are past the limit of 2 GB; record less");
    }

    struct profiler_file elf;
    const struct profiler_layout layout = {start, start, end - start, .fold = !by_block};
    require_memory(jitsym__profiler_file_write(&elf, list, &layout) == 0);
    struct code_file file = {save(&elf, blocks, count, folder), align_up(end + 1, SMALLEST_PAGE)};

    buffer_free(&elf.bytes);
    for (size_t i = 0; i < count; i++)
        free(blocks[i].record);
    free(records);
    vector_free(&placed);
    return file;
}
