#include "perf/image/growing_image.h"

#include "dwarf/info.h"
#include "elf/cfi.h"
#include "perf/image/image_headers.h"
#include "util/host.h"

#include <errno.h>
#include <fcntl.h>

enum {
    SMALLEST_ROOM = 16 << 10,
    /*
     * .eh_frame_hdr is sorted, so a block among the others moves every row above it. Unless those
     * are few, such blocks wait until there is one of them for so many rows, and have no frame
     * meanwhile.
     */
    FEW_ROWS = 512,
    ROWS_FOR_A_BLOCK = 64,
    HEAD_SHARE_OF_ROWS = 5, /* a row has 8 bytes, and an FDE about 32 */
    END_MARK_SIZE = 4,      /* of zeros, which end .eh_frame and .debug_abbrev */
    ADDRESS_RANGE_AT = 16   /* in a unit's part of .debug_aranges */
};

/* What is about to be written behind the end of each part. */
struct additions {
    struct buffer parts[PART_COUNT];
};

static void free_additions(struct additions *additions)
{
    for (enum image_part part = 0; part < PART_COUNT; part++)
        buffer_free(&additions->parts[part]);
}

static uint64_t end_of_part(const struct growing_image *image, const struct additions *additions,
                            enum image_part part)
{
    return image->areas[part].size + additions->parts[part].size;
}

static bool describe_frame(const struct growing_image *image, struct additions *additions,
                           const struct block *block)
{
    const struct image_area *area = &image->areas[PART_FRAMES];
    struct buffer *out = &additions->parts[PART_FRAMES];
    size_t before = out->size;
    if (block->flags & BLOCK_UNKNOWN_FRAME || !area->room ||
        SEARCH_ROWS_OFFSET + (image->placements.count + 1) * sizeof(struct search_row) >
            area->offset)
        return false;
    jitsym__cfi_put_eh_fde(out, area->offset + area->size, area->offset,
                           &(struct frame_range){block_frame(block), 0, block->size, block->start});
    if (area->size + out->size + END_MARK_SIZE > area->room)
        out->size = before;
    return out->size != before;
}

static void describe_block(struct growing_image *image, struct additions *additions,
                           const struct block *block)
{
    struct image_placement placement;
    for (enum image_part part = 0; part < PART_COUNT; part++)
        placement.starts[part] = end_of_part(image, additions, part);
    struct buffer *parts = additions->parts;
    const struct image_area *areas = image->areas;
    const struct profiler_sections out = {
        &parts[PART_SYMBOLS],  &parts[PART_NAMES],     &parts[PART_INFO],
        &parts[PART_LINES],    &parts[PART_RANGES],    areas[PART_NAMES].size,
        areas[PART_INFO].size, areas[PART_LINES].size, &image->abbreviations};
    jitsym__profiler_file_put_block(&out, block, IMAGE_CODE_SECTION);
    placement.symbols_size =
        end_of_part(image, additions, PART_SYMBOLS) - placement.starts[PART_SYMBOLS];
    placement.has_frame = describe_frame(image, additions, block);
    vector_push(&image->placements, placement);
    if (!jitsym__map_set(&image->by_address, block->start, image->placements.count))
        image->placements.failed = true;
}

/* Adds the abbreviations that the blocks have brought. Returns 0 or -ENOMEM. */
static int finish_additions(const struct growing_image *image, struct additions *additions)
{
    const struct buffer *all = &image->abbreviations.bytes;
    size_t known = image->areas[PART_ABBREVIATIONS].size;
    if (all->size > known)
        put_bytes(&additions->parts[PART_ABBREVIATIONS], all->data + known, all->size - known);
    bool has_failed = image->placements.failed;
    for (enum image_part part = 0; part < PART_COUNT; part++)
        has_failed |= !buffer_reserve(&additions->parts[part], END_MARK_SIZE) ||
                      additions->parts[part].failed;
    return has_failed ? -ENOMEM : 0;
}

static int write_part(struct growing_image *image, struct held_file *file,
                      struct additions *additions, enum image_part part)
{
    struct buffer *added = &additions->parts[part];
    struct image_area *area = &image->areas[part];
    if (!added->size)
        return 0;
    uint64_t offset = area->offset + area->size;
    area->size += added->size;
    put_zeros(added, END_MARK_SIZE);
    return jitsym__held_file_write_within_limit(file, added->data, added->size, offset);
}

static const struct image_placement *placement_of(const struct growing_image *image,
                                                  const struct block *block)
{
    uint64_t found = jitsym__map_get(&image->by_address, block->start);
    return found ? &image->placements.items[found - 1] : NULL;
}

static int row_is_from(const void *row, const void *address)
{
    return ((const struct search_row *)row)->code + (uint64_t)SEARCH_TABLE_OFFSET >=
           *(const uint64_t *)address;
}

static int write_rows_if_due(struct growing_image *image, const struct image_target *target)
{
    size_t first = vector_first_above(&image->rows, &image->lowest_unlisted, row_is_from);
    if (!image->unlisted_count ||
        image->rows.count - first > FEW_ROWS + image->unlisted_count * ROWS_FOR_A_BLOCK)
        return 0;
    image->rows.count = first;
    image->unlisted_count = 0;
    uint64_t frames = image->areas[PART_FRAMES].offset;
    struct index_cursor cursor = jitsym__index_seek(target->blocks, image->lowest_unlisted);
    for (const struct block *block; (block = jitsym__index_next(target->blocks, &cursor));) {
        const struct image_placement *placement = placement_of(image, block);
        if (placement->has_frame && block->start >= image->lowest_unlisted)
            vector_push(&image->rows,
                        (struct search_row){(int32_t)(block->start - SEARCH_TABLE_OFFSET),
                                            (int32_t)(frames + placement->starts[PART_FRAMES] -
                                                      SEARCH_TABLE_OFFSET)});
    }
    if (image->rows.failed || image->rows.count == first)
        return image->rows.failed ? -ENOMEM : 0;
    return jitsym__held_file_write_within_limit(
        target->file, image->rows.items + first,
        (image->rows.count - first) * sizeof *image->rows.items,
        SEARCH_ROWS_OFFSET + first * sizeof *image->rows.items);
}

static void note_unlisted(struct growing_image *image, uint64_t address)
{
    if (!image->unlisted_count++ || address < image->lowest_unlisted)
        image->lowest_unlisted = address;
}

static int write_headers(const struct growing_image *image, const struct image_target *target)
{
    struct image_headers headers;
    jitsym__image_headers_fill(&headers, image, target);
    return jitsym__held_file_write_within_limit(target->file, &headers, sizeof headers, 0);
}

static struct range tail_of(const struct growing_image *image)
{
    const struct image_area *last = &image->areas[PART_FRAMES - 1];
    return (struct range){image->areas->offset, last->offset + last->room};
}

int jitsym__growing_image_check_limits(const struct growing_image *image,
                                       const struct image_target *target)
{
    const struct range tail = tail_of(image);
    uint64_t end = tail.end ? tail.end : target->layout.code_offset + target->layout.code_size;
    uint64_t size = 0;
    for (enum image_part part = 0; part < PART_COUNT; part++)
        size += image->areas[part].size;
    /* DWARF's offsets have 32 bits. */
    return size > target->most_bytes || tail.end - tail.start > UINT32_MAX ||
                   end > jitsym__held_file_limit(target->file)
               ? -EFBIG
               : 0;
}

/* Clear of the old tail, which the file shows until the new one is whole. */
static int place_tail(struct growing_image *image, const struct image_target *target,
                      const struct additions *additions, struct range old)
{
    uint64_t size = 0;
    for (enum image_part part = 0; part < PART_FRAMES; part++) {
        image->areas[part].room = align_up(2 * additions->parts[part].size + 1, SMALLEST_ROOM);
        size += image->areas[part].room;
    }
    uint64_t offset = target->layout.code_offset + target->layout.code_size;
    if (offset < old.end && offset + size > old.start)
        offset = align_up(old.end, SMALLEST_PAGE);
    for (enum image_part part = 0; part < PART_FRAMES; part++) {
        image->areas[part].offset = offset;
        offset += image->areas[part].room;
    }
    return jitsym__growing_image_check_limits(image, target);
}

static void describe_all(struct growing_image *image, const struct image_target *target,
                         struct additions *additions)
{
    const struct profiler_layout *layout = &target->layout;
    if (target->has_frames && jitsym__host() &&
        layout->code_address + layout->code_size <= INT32_MAX) {
        uint64_t offset = align_up(layout->code_offset / HEAD_SHARE_OF_ROWS, sizeof(uint64_t));
        image->areas[PART_FRAMES] = (struct image_area){offset, 0, layout->code_offset - offset};
        jitsym__cfi_put_eh_cie(&additions->parts[PART_FRAMES]);
    }
    put_zeros(&additions->parts[PART_SYMBOLS], sizeof(ElfW(Sym)));
    put_u8(&additions->parts[PART_NAMES], 0);
    struct index_cursor cursor = {0};
    for (const struct block *block; (block = jitsym__index_next(target->blocks, &cursor));)
        describe_block(image, additions, block);
    image->has_many_symbols = image->placements.count > MOST_SYMTAB_BLOCKS;
    note_unlisted(image, 0);
}

int jitsym__growing_image_rewrite(struct growing_image *image, const struct image_target *target)
{
    struct held_file *file = target->file;
    int error = jitsym__held_file_check(file);
    /* A file that was finished once has a tail of another kind, somewhere before its end. */
    const struct range old = image->areas->room ? tail_of(image) : (struct range){0, file->size};
    jitsym__growing_image_free(image);
    struct additions additions = {0};
    describe_all(image, target, &additions);
    if (!error)
        error = finish_additions(image, &additions);
    if (!error)
        error = place_tail(image, target, &additions, old);
    for (enum image_part part = 0; !error && part < PART_FRAMES; part++)
        error = write_part(image, file, &additions, part);
    /* The frames have only one place, so the file shows none while they change. */
    if (!error)
        error = write_headers(image, target);
    if (!error)
        error = write_part(image, file, &additions, PART_FRAMES);
    if (!error)
        error = write_rows_if_due(image, target);
    if (!error)
        error = write_headers(image, target);
    if (!error && old.start)
        fallocate(file->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)old.start,
                  (off_t)(old.end - old.start));
    free_additions(&additions);
    return error;
}

static bool has_room_for(const struct growing_image *image, const struct additions *additions)
{
    for (enum image_part part = 0; part < PART_FRAMES; part++) {
        if (end_of_part(image, additions, part) + END_MARK_SIZE > image->areas[part].room)
            return false;
    }
    return true;
}

static int append_block(struct growing_image *image, const struct image_target *target,
                        const struct block *block)
{
    struct additions additions = {0};
    describe_block(image, &additions, block);
    note_unlisted(image, block->start);
    int error = finish_additions(image, &additions);
    bool fits = has_room_for(image, &additions);
    for (enum image_part part = 0; !error && fits && part < PART_COUNT; part++)
        error = write_part(image, target->file, &additions, part);
    free_additions(&additions);
    if (error || !fits)
        return error ? error : jitsym__growing_image_rewrite(image, target);
    error = write_rows_if_due(image, target);
    return error ? error : write_headers(image, target);
}

int jitsym__growing_image_add(struct growing_image *image, const struct image_target *target,
                              const struct block *block, const void *code)
{
    const struct profiler_layout *layout = &target->layout;
    uint64_t offset = layout->code_offset + (block->start - layout->code_address);
    int error = image->areas->room ? append_block(image, target, block)
                                   : jitsym__growing_image_rewrite(image, target);
    /* Last, since a file that was finished once had its tail here. The block has not run yet. */
    return error || !target->has_code
               ? error
               : jitsym__held_file_write_within_limit(target->file, code, block->size, offset);
}

static int overwrite_part(const struct growing_image *image, struct held_file *file,
                          const struct image_placement *placement, enum image_part part,
                          size_t inset, const void *bytes, size_t size)
{
    return jitsym__held_file_write_within_limit(
        file, bytes, size, image->areas[part].offset + placement->starts[part] + inset);
}

int jitsym__growing_image_blank(struct growing_image *image, struct held_file *file,
                                const struct block *block)
{
    static const ElfW(Sym) no_symbol;
    /* Readers stop at a unit that is gone, so it moves to an address that has no code. */
    static const uintptr_t start_and_end[] = {1, 2};
    const struct image_placement *placement = placement_of(image, block);
    if (!placement)
        return 0;
    jitsym__map_remove(&image->by_address, block->start);
    note_unlisted(image, block->start);
    int error = overwrite_part(image, file, placement, PART_INFO, UNIT_START, start_and_end,
                               sizeof start_and_end);
    if (!error)
        error = overwrite_part(image, file, placement, PART_RANGES, ADDRESS_RANGE_AT, start_and_end,
                               sizeof start_and_end);
    for (size_t at = 0; !error && at < placement->symbols_size; at += sizeof no_symbol)
        error =
            overwrite_part(image, file, placement, PART_SYMBOLS, at, &no_symbol, sizeof no_symbol);
    if (!error && placement->has_frame)
        error = overwrite_part(image, file, placement, PART_FRAMES, EH_FDE_CODE_SIZE,
                               &(uint32_t){0}, sizeof(uint32_t));
    return error;
}

void jitsym__growing_image_free(struct growing_image *image)
{
    abbreviations_free(&image->abbreviations);
    vector_free(&image->placements);
    jitsym__map_free(&image->by_address);
    vector_free(&image->rows);
    *image = (struct growing_image){0};
}
