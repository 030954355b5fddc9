#include "tool/inject/code_file.h"

#include "perf/profiler_file.h"
#include "tool/common/progress.h"
#include "tool/common/safe_files.h"
#include "tool/common/tool.h"
#include "tool/inject/call_targets.h"
#include "tool/inject/load_record.h"
#include "tool/inject/namesakes.h"
#include "tool/inject/same_code.h"
#include "util/hash.h"

#include <inttypes.h>

enum {
    /* A block is compared with so many others, so that code which keeps changing stays cheap. */
    MOST_VERSIONS_COMPARED = 32
};

/* A sampled block, or with --symbols the part of it that one function has. */
struct placed_piece {
    uint32_t offset, address;
    uint32_t shown_as; /* the piece whose code stands for it: itself, or an equal translation */
};

struct placed_block {
    struct block *record;
    struct host_code code;
    uint32_t machine;
    size_t piece;
    char *module; /* its file's name; NULL, with an id of 0, for the common file */
    uint64_t module_id;
};

typedef VECTOR(struct placed_block) placed_vector;

static struct function_key key_of(const struct block *record)
{
    return (struct function_key){block_name(record), strlen(block_name(record)),
                                 block_function(record)->identity};
}

/* In the guest's order, so that `perf annotate` reads like the function. */
static int by_function_and_offset(const void *left, const void *right)
{
    const struct placed_block *a = left;
    const struct placed_block *b = right;
    int order = compare_u64(a->module_id, b->module_id);
    if (!order)
        order = compare_functions(key_of(a->record), key_of(b->record));
    if (!order)
        order = compare_u64(block_function(a->record)->guest_offset,
                            block_function(b->record)->guest_offset);
    return order ? order : compare_u64(a->piece, b->piece);
}

static void add_pieces(struct code_files *files, struct loaded_block *loaded, placed_vector *placed,
                       namesake_vector *namesakes)
{
    const struct dump_load load = read_load(&loaded->dump->reader, loaded->records);
    const struct load_style style = {!files->by_block, files->by_module, &loaded->dump->sources,
                                     .place = loaded->records.load};
    load_vector pieces = {0};
    rename_load(&files->symbols, &load, &pieces);
    loaded->first_piece = files->pieces.count;
    loaded->piece_count = pieces.count;
    FOR_EACH (piece, &pieces) {
        bool is_grouped = !files->by_block && piece->code == load.code;
        char *name = is_grouped ? name_after_function(loaded, piece) : NULL;
        bool has_own_file = files->by_module && piece->module_name;
        const struct placed_block block = {
            record_from_load(*piece, &style),
            {piece->code, piece->fields.code_addr},
            loaded->dump->reader.header.elf_mach,
            files->pieces.count,
            has_own_file ? format_text("guest-%s", piece->module_name) : NULL,
            has_own_file ? hash_text(piece->module.id, piece->module_name) | 1 : 0};
        append(placed, block);
        append(&files->pieces, (struct placed_piece){piece->code - load.code, 0, block.piece});
        add_possible_namesake(namesakes, block.record, piece);
        free(name);
    }
    vector_free(&pieces);
}

static void collect(struct code_files *files, const struct dumps *dumps, placed_vector *placed)
{
    size_t count = dumps->blocks.count;
    for (size_t i = 0; files->symbols.all.count && i < count; i++) {
        const struct loaded_block *loaded = loaded_block(dumps, i);
        if (loaded->piece_count) {
            const struct dump_load load = read_load(&loaded->dump->reader, loaded->records);
            match_symbol_files(&files->symbols, &load);
        }
    }
    namesake_vector namesakes = {0};
    for (size_t i = 0; i < count; i++) {
        if (!loaded_block(dumps, i)->piece_count)
            continue;
        show_progress("describing sampled blocks", i, count);
        add_pieces(files, loaded_block(dumps, i), placed, &namesakes);
    }
    tell_namesakes_apart(&namesakes);
}

/* Of all that the files say about a block, but for its code. */
static uint64_t hash_description(const struct placed_block *block)
{
    const struct block *record = block->record;
    uint64_t hash = hash_bytes(block->module_id, &block->machine, sizeof block->machine);
    hash = hash_bytes(hash, &record->size, sizeof record->size);
    return hash_bytes(hash_bytes(hash, &record->flags, sizeof record->flags), record + 1,
                      jitsym__block_record_size(record) - sizeof *record);
}

/* Keeps one of each set of equal translations, which flushes, patches and forks all make. */
static void merge_equal_blocks(struct code_files *files, placed_vector *placed)
{
    /* These three lead to kept blocks, by their index plus 1. */
    struct map by_bytes = {0};
    struct map latest_version = {0};
    uint32_t *version_before = allocate(placed->count + 1, sizeof *version_before);
    size_t kept = 0;
    FOR_EACH (block, placed) {
        size_t size = block->record->size;
        uint64_t description = hash_description(block);
        uint64_t bytes = hash_bytes(description, block->code.bytes, size);
        size_t latest = jitsym__map_get(&latest_version, description);
        size_t equal = jitsym__map_get(&by_bytes, bytes);
        for (size_t other = latest, tries = 0; !equal && other && tries < MOST_VERSIONS_COMPARED;
             other = version_before[other], tries++) {
            const struct placed_block *version = &placed->items[other - 1];
            if (version->record->size == size &&
                is_same_code(block->machine, version->code, block->code, size))
                equal = other;
        }
        if (equal && placed->items[equal - 1].record->size == size) {
            files->pieces.items[block->piece].shown_as = placed->items[equal - 1].piece;
            free(block->record);
            free(block->module);
            continue;
        }
        placed->items[kept++] = *block;
        version_before[kept] = latest;
        require_memory(jitsym__map_set(&by_bytes, bytes, kept) &&
                       jitsym__map_set(&latest_version, description, kept));
    }
    placed->count = kept;
    jitsym__map_free(&by_bytes);
    jitsym__map_free(&latest_version);
    free(version_before);
}

static void write_hashed(const void *bytes, size_t size, FILE *out, uint64_t *hash)
{
    *hash = hash_bytes(*hash, bytes, size);
    fwrite(bytes, 1, size, out);
}

/* The head comes last, since its build id is made of all the rest. */
static char *save(struct profiler_file *elf, const struct placed_block *blocks, size_t count,
                  const char *folder)
{
    struct output_file output = begin_output(folder);
    uint64_t hash = hash_bytes(EMPTY_HASH, elf->bytes.data, elf->head_size);
    fseeko(output.stream, (off_t)blocks->record->start, SEEK_SET);
    for (size_t i = 0; i < count; i++)
        write_hashed(blocks[i].code.bytes, blocks[i].record->size, output.stream, &hash);
    fseeko(output.stream, (off_t)elf->tail_offset, SEEK_SET);
    write_hashed(elf->bytes.data + elf->head_size, elf->bytes.size - elf->head_size, output.stream,
                 &hash);
    hash = hash_text(hash, blocks->module ? blocks->module : "");
    jitsym__profiler_file_identify(elf, hash);
    fseeko(output.stream, 0, SEEK_SET);
    fwrite(elf->bytes.data, 1, elf->head_size, output.stream);

    char *path = blocks->module ? path_in_own_folder(folder, "jit-code", hash, blocks->module)
                                : path_of_own_file(folder, "jit-code", hash, ".so");
    commit_output(&output, path);
    return path;
}

static void write_code_file(struct code_files *files, const struct placed_block *blocks,
                            size_t count)
{
    const struct block **records = allocate(count, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        records[i] = blocks[i].record;
    struct block_list list = {records, count};
    uint64_t start = jitsym__profiler_file_head_bound(list);
    uint64_t end = start;
    for (size_t i = 0; i < count; i++) {
        blocks[i].record->start = end;
        files->pieces.items[blocks[i].piece].address = files->size + end;
        end += blocks[i].record->size;
        if (files->size + end > INT32_MAX)
            die(EXIT_BAD_INPUT, "the sampled blocks are past the limit of 2 GB; record less");
    }

    struct profiler_file elf;
    const struct profiler_layout layout = {start, start, end - start, .fold = !files->by_block};
    require_memory(jitsym__profiler_file_write(&elf, list, &layout) == 0);
    struct code_file file = {save(&elf, blocks, count, files->folder),
                             files->size,
                             align_up(end + 1, SMALLEST_PAGE),
                             {0}};
    memcpy(file.build_id, elf.build_id, sizeof file.build_id);
    append(&files->all, file);
    files->size += file.size;
    buffer_free(&elf.bytes);
    free(records);
}

void write_code_files(struct code_files *files, struct dumps *dumps)
{
    placed_vector placed = {0};
    collect(files, dumps, &placed);
    merge_equal_blocks(files, &placed);
    vector_sort(&placed, by_function_and_offset);
    const struct placed_block *blocks = placed.items;
    for (size_t first = 0, end = 0; first < placed.count; first = end) {
        while (end < placed.count && blocks[end].module_id == blocks[first].module_id)
            end++;
        write_code_file(files, blocks + first, end - first);
    }
    FOR_EACH (block, &placed) {
        free(block->record);
        free(block->module);
    }
    vector_free(&placed);
}

static int by_offset(const void *left, const void *right)
{
    return compare_u64(((const struct placed_piece *)left)->offset,
                       ((const struct placed_piece *)right)->offset);
}

uint64_t address_in_files(const struct code_files *files, const struct loaded_block *block,
                          uint64_t offset)
{
    const VECTOR(struct placed_piece)
        own = {.items = files->pieces.items + block->first_piece, .count = block->piece_count};
    const struct placed_piece key = {.offset = offset};
    const struct placed_piece *piece = vector_last_not_above(&own, &key, by_offset);
    return files->pieces.items[piece->shown_as].address + offset - piece->offset;
}
