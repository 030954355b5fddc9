#include "tool/report/translations.h"

#include "tool/common/progress.h"
#include "tool/inject/call_targets.h"
#include "tool/report/instructions.h"
#include "util/text.h"

static uint64_t time_of_load(const struct loaded_block *loaded)
{
    struct cursor prefix = loaded->dump->reader.rest;
    prefix.at = loaded->records.load + offsetof(struct jitdump_prefix, timestamp);
    return take_u64(&prefix);
}

static uint32_t function_of_piece(struct profile *profile, const struct dump_load *piece)
{
    uint32_t index = find_or_add_function(profile, piece->name, piece->function_length,
                                          key_with(piece->tail.identity, piece->module.id));
    struct report_row *function = &profile->functions.items[index];
    if (function->tally.translations)
        return index;
    struct cursor lines = piece->lines;
    const char *source = piece->line_count ? take_line(&lines).file : "";
    const char *file = *source ? last_part_of(source) : piece->module_name;
    function->file = file ? lasting_copy(profile, file, strlen(file)) : NULL;
    return index;
}

/* A function's first block is found without the table, in which a million would be slow. */
static uint32_t find_or_add_block(struct profile *profile, uint32_t function, uint32_t offset,
                                  uint64_t pc)
{
    struct report_row *owner = &profile->functions.items[function];
    if (!owner->has_blocks) {
        append(&profile->blocks, (struct report_row){0});
        owner->has_blocks = true;
        return owner->first_block = profile->blocks.count - 1;
    }
    const struct report_row *first = &profile->blocks.items[owner->first_block];
    if (first->guest_pc == pc && first->function_offset == offset)
        return owner->first_block;
    return find_or_add_row(&profile->blocks, key_with(key_with(key_with(0, function), offset), pc));
}

static uint32_t block_of_piece(struct profile *profile, const struct dump_load *piece)
{
    uint32_t offset = piece->tail.guest_offset;
    uint32_t function = function_of_piece(profile, piece);
    uint32_t index = find_or_add_block(profile, function, offset, piece->tail.guest_pc);
    struct report_row *block = &profile->blocks.items[index];
    if (!block->name)
        *block = (struct report_row){.name = profile->functions.items[function].name,
                                     .guest_pc = piece->tail.guest_pc,
                                     .function = function,
                                     .function_offset = offset,
                                     .translation = NO_ROW,
                                     .has_pc = piece->tail.flags & TAIL_HAS_GUEST_PC};
    return index;
}

static void count_translation(struct tally *tally, uint32_t host_bytes)
{
    tally->translations++;
    tally->host_bytes += host_bytes;
}

static void count_opcodes(struct profile *profile, const struct dump_load *load,
                          const struct translation *translation, host_run_vector *runs)
{
    list_host_runs(*load, translation, runs);
    FOR_EACH (run, runs) {
        struct report_row *opcode = opcode_of(profile, run);
        if (opcode) {
            opcode->tally.translations += !run->continues;
            opcode->tally.host_bytes += run->end - run->start;
        }
    }
}

/* False if the dump lacks the load that this one repeats. */
static bool share_translations(struct profile *profile, uint32_t index,
                               const struct dump_load *first_piece, uint64_t size)
{
    uint32_t block = block_of_piece(profile, first_piece);
    uint32_t latest = profile->blocks.items[block].translation;
    uint32_t earlier = latest == NO_ROW ? 0 : profile->translations.items[latest].load;
    if (latest == NO_ROW || load_of(profile, earlier).fields.code_size != size)
        return false;
    profile->spans[index] = profile->spans[earlier];
    return true;
}

static void count_load(struct profile *profile, uint32_t index, const struct dump_load *load,
                       const load_vector *pieces, host_run_vector *runs)
{
    if (load->tail.flags & TAIL_REPEATS &&
        share_translations(profile, index, pieces->items, load->fields.code_size))
        return;
    profile->spans[index] = (struct translation_span){profile->translations.count, pieces->count};
    FOR_EACH (piece, pieces) {
        uint32_t start = piece->code - load->code;
        uint32_t size = piece->fields.code_size;
        const struct translation translation = {time_of_load(loaded_block(&profile->dumps, index)),
                                                index, start, start + size,
                                                .block = block_of_piece(profile, piece)};
        struct report_row *block = &profile->blocks.items[translation.block];
        require_memory(profile->translations.count < NO_ROW);
        block->translation = profile->translations.count;
        append(&profile->translations, translation);
        count_translation(&block->tally, size);
        count_translation(&profile->functions.items[block->function].tally, size);
        if (bytes_left(&load->texts))
            count_opcodes(profile, load, &translation, runs);
    }
    profile->evidence.has_guest_pcs |= bytes_left(&load->instructions) > 0;
}

/* After its function, whose start a call or the guest's .eh_frame tells. The caller frees that. */
static char *name_unnamed_code(struct loaded_block loaded, struct dump_load *first_piece)
{
    if (!loaded.function_offset)
        loaded.function_offset = first_piece->module.function_offset;
    return name_after_function(&loaded, first_piece);
}

void count_translations(struct profile *profile, struct symbol_files *symbols)
{
    size_t count = profile->dumps.blocks.count;
    profile->spans = allocate(count + 1, sizeof *profile->spans);
    for (size_t i = 0; symbols->all.count && i < count; i++) {
        const struct dump_load load = load_of(profile, i);
        match_symbol_files(symbols, &load);
    }
    load_vector pieces = {0};
    host_run_vector runs = {0};
    for (size_t i = 0; i < count; i++) {
        show_progress("counting translations", i, count);
        const struct dump_load load = load_of(profile, i);
        if (load.tail.flags & TAIL_TOKEN || !load.fields.code_size)
            continue;
        pieces.count = 0;
        rename_load(symbols, &load, &pieces);
        char *name = name_unnamed_code(*loaded_block(&profile->dumps, i), pieces.items);
        count_load(profile, i, &load, &pieces, &runs);
        free(name);
    }
    profile->evidence.has_texts = profile->opcodes.count;
    vector_free(&pieces);
    vector_free(&runs);
}

static struct slice *slice_at(struct cache_history *cache, uint64_t time)
{
    uint64_t width = (cache->end_time - cache->start_time) / CHART_SLICES + 1;
    return &cache->slices[time > cache->start_time ? (time - cache->start_time) / width : 0];
}

void chart_cache(struct profile *profile)
{
    struct cache_history *cache = &profile->cache;
    FOR_EACH (time, &profile->dumps.flush_times)
        include_time(cache, *time);
    FOR_EACH (translation, &profile->translations)
        include_time(cache, translation->time);

    FOR_EACH (time, &profile->dumps.flush_times)
        slice_at(cache, *time)->flushes++;
    FOR_EACH (translation, &profile->translations) {
        uint32_t size = translation->end - translation->start;
        slice_at(cache, translation->time)->host_bytes += size;
        cache->host_bytes += size;
        cache->unsampled_bytes += translation->is_sampled ? 0 : size;
    }
    cache->flushes = profile->dumps.flush_times.count;
    cache->translations = profile->translations.count;
}
