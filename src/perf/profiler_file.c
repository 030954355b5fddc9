#include "perf/profiler_file.h"

#include "dwarf/info.h"
#include "elf/cfi.h"
#include "elf/writer.h"
#include "util/hash.h"

enum {
    HEAD_SEGMENT,
    CODE_SEGMENT,
    FRAME_SEGMENT,
    NOTE_SEGMENT,
    SEGMENT_COUNT
};

struct build_id_note {
    ElfW(Nhdr) header;
    char owner[sizeof ELF_NOTE_GNU];
    unsigned char id[BUILD_ID_SIZE];
};

enum {
    NOTE_OFFSET = sizeof(ElfW(Ehdr)) + SEGMENT_COUNT * sizeof(ElfW(Phdr)),
    LOWEST_CODE = 0x10000, /* perf 7 finds no lines below this address */
    FDE_BOUND = 56,        /* with its row of the search table */
    STEP_BOUND = 32
};

uint64_t jitsym__profiler_file_head_bound(struct block_list list)
{
    uint64_t size = SMALLEST_PAGE;
    for (size_t i = 0; i < list.count; i++)
        size += FDE_BOUND + STEP_BOUND * block_frame(list.blocks[i]).count;
    return size > LOWEST_CODE ? align_up(size, SMALLEST_PAGE) : LOWEST_CODE;
}

static bool is_same_constant_frame(struct frame a, struct frame b)
{
    return a.count == b.count &&
           (!a.count || (!a.steps[a.count - 1].host_offset &&
                         memcmp(a.steps, b.steps, a.count * sizeof *a.steps) == 0));
}

typedef VECTOR(struct frame_range) frame_range_vector;

static void list_frame_ranges(frame_range_vector *ranges, struct block_list list)
{
    struct frame_range open = {0};
    for (size_t i = 0; i < list.count; i++) {
        const struct block *block = list.blocks[i];
        bool known = !(block->flags & BLOCK_UNKNOWN_FRAME);
        if (known && open.size && is_same_constant_frame(open.frame, block_frame(block))) {
            open.size = block_end(block) - open.address;
            continue;
        }
        if (open.size)
            vector_push(ranges, open);
        open = (struct frame_range){block_frame(block), 0, known ? block->size : 0, block->start};
    }
    if (open.size)
        vector_push(ranges, open);
}

static void add_loaded_section(struct elf_writer *writer, size_t name, size_t start, size_t end)
{
    ElfW(Shdr) *header = jitsym__writer_add_section(
        writer, name, name == SECTION_NAME(build_id) ? SHT_NOTE : SHT_PROGBITS);
    header->sh_flags = SHF_ALLOC;
    header->sh_addr = header->sh_offset = start;
    header->sh_size = end - start;
    header->sh_addralign = sizeof(uint32_t);
}

static void put_note(struct elf_writer *writer)
{
    const struct build_id_note note = {
        {sizeof note.owner, sizeof note.id, NT_GNU_BUILD_ID}, ELF_NOTE_GNU, {0}};
    put_bytes(writer->out, &note, sizeof note);
    add_loaded_section(writer, SECTION_NAME(build_id), NOTE_OFFSET, NOTE_OFFSET + sizeof note);
    set_segment(writer, NOTE_SEGMENT,
                profiler_segment(PT_NOTE, PF_R, NOTE_OFFSET, NOTE_OFFSET, sizeof note));
}

void jitsym__profiler_file_identify(struct profiler_file *file, uint64_t hash)
{
    for (size_t at = 0; at < BUILD_ID_SIZE; at += sizeof(uint32_t)) {
        store_u32(file->build_id + at, hash >> 32);
        hash = hash_bytes(EMPTY_HASH, &hash, sizeof hash);
    }
    patch_bytes(&file->bytes, NOTE_OFFSET + offsetof(struct build_id_note, id), file->build_id,
                BUILD_ID_SIZE);
}

static bool put_frames(struct elf_writer *writer, struct block_list list,
                       const struct profiler_layout *layout)
{
    struct buffer *out = writer->out;
    frame_range_vector ranges = {0};
    list_frame_ranges(&ranges, list);
    put_padding(out, 0, sizeof(uint64_t));
    size_t start = out->size;
    size_t table_size = jitsym__cfi_put_eh_frame(out, start, ranges.items, ranges.count);
    out->failed |= ranges.failed;
    vector_free(&ranges);

    if (!table_size || out->size > layout->code_offset ||
        layout->code_address + layout->code_size > INT32_MAX) {
        out->size = start;
        return false;
    }
    size_t table = out->size - table_size;
    add_loaded_section(writer, SECTION_NAME(eh_frame), start, table);
    add_loaded_section(writer, SECTION_NAME(eh_frame_hdr), table, out->size);
    set_segment(writer, FRAME_SEGMENT,
                profiler_segment(PT_GNU_EH_FRAME, PF_R, table, table, table_size));
    return true;
}

static bool is_same_function(const struct block *a, const struct block *b)
{
    return block_function(a)->identity == block_function(b)->identity &&
           strcmp(block_name(a), block_name(b)) == 0;
}

static void put_function(struct buffer *out, struct buffer *names, ElfW(Sym) symbol,
                         const struct block *block, const struct scope *scope, uint64_t end)
{
    symbol.st_name += names->size;
    symbol.st_info = ELF32_ST_INFO(STB_LOCAL, STT_FUNC);
    symbol.st_value = block->start + scope->start;
    symbol.st_size = end - symbol.st_value;
    put_bytes(out, &symbol, sizeof symbol);
    jitsym__naming_put_symbol(names, block, scope, NAMING_PERF);
}

/* Marks a block in `perf annotate`. Hidden, or perf would give it a row. */
static void put_label(struct buffer *out, struct buffer *names, ElfW(Sym) symbol,
                      const struct block *block)
{
    symbol.st_name = names->size;
    symbol.st_other = STV_HIDDEN;
    symbol.st_value = block->start;
    put_bytes(out, &symbol, sizeof symbol);
    put_text(names, ".block");
    jitsym__block_put_scope_offset(names, block, block_scopes(block));
    put_u8(names, 0);
}

static void put_symbols(struct elf_writer *writer, ElfW(Word) type, struct block_list list,
                        size_t code_index, bool fold)
{
    struct buffer *out = writer->out;
    struct buffer names = {0};
    size_t table = jitsym__writer_begin_symbols(writer, &names);

    const ElfW(Sym) in_code = {.st_shndx = code_index};
    for (size_t first = 0, end; first < list.count; first = end) {
        const struct block *block = list.blocks[first];
        for (end = first + 1; fold && end < list.count && is_same_function(block, list.blocks[end]);
             end++) {
            if (type == SHT_SYMTAB)
                put_label(out, &names, in_code, list.blocks[end]);
        }
        for (struct stretch stretch = {0}; next_stretch(block, &stretch);)
            put_function(out, &names, in_code, block, stretch.scope,
                         fold ? block_end(list.blocks[end - 1])
                              : block->start + stretch.scope->end);
    }
    jitsym__writer_end_symbols(writer, type, table, &names);
}

static void put_lone_symbol(struct elf_writer *writer, const struct block *block, size_t code_index)
{
    struct buffer names = {0};
    size_t table = jitsym__writer_begin_symbols(writer, &names);
    put_label(writer->out, &names, (ElfW(Sym)){.st_shndx = code_index}, block);
    jitsym__writer_end_symbols(writer, SHT_SYMTAB, table, &names);
}

static void put_unit(const struct unit_writer *writer, const struct profiler_sections *out,
                     struct block_list run)
{
    struct buffer *info = out->info;
    struct buffer *lines = out->lines;
    jitsym__info_begin_unit(writer, run);
    for (size_t i = 0; i < run.count; i++) {
        jitsym__info_put_shared(writer, run.blocks[i]);
        jitsym__info_put_block(writer, run.blocks[i], 0);
    }
    die_end_children(info);
    end_length(info, writer->origin + UNIT_LENGTH + sizeof(uint32_t));
    patch_u32(info, writer->origin + UNIT_LINES, out->lines_before + lines->size);

    const struct buffer *files = &writer->state->files.table;
    unsigned char header[LINE_HEADER_SIZE];
    jitsym__lines_store_header(header, files->size,
                               sizeof header + files->size + 1 + writer->program->size);
    put_bytes(lines, header, sizeof header);
    put_buffer(lines, files);
    put_u8(lines, 0);
    put_buffer(lines, writer->program);
}

/* Without these, libdw before 0.191 finds no unit for an address. */
static void put_address_range(struct buffer *out, uint32_t unit, struct block_list run)
{
    const uint16_t version = 2;
    const uintptr_t range_and_end[] = {list_start(run), list_end(run) - list_start(run), 0, 0};
    size_t start = out->size;
    put_u32(out, 0); /* length */
    put_u16(out, version);
    put_u32(out, unit);
    put_u8(out, sizeof(void *));
    put_u8(out, 0); /* no segments */
    put_padding(out, start, 2 * sizeof(void *));
    put_bytes(out, range_and_end, sizeof range_and_end);
    end_length(out, start + sizeof(uint32_t));
}

static void put_run(const struct profiler_sections *out, struct block_list run)
{
    put_address_range(out->ranges, out->info_before + out->info->size, run);
    struct unit_state state = {0};
    struct buffer program = {0};
    put_unit(&(struct unit_writer){out->info, &program, out->info->size, out->abbreviations, &state,
                                   .naming = NAMING_PERF},
             out, run);
    buffer_free(&state.files.table);
    buffer_free(&program);
}

void jitsym__profiler_file_put_block(const struct profiler_sections *out, const struct block *block,
                                     size_t code_section)
{
    for (struct stretch stretch = {0}; next_stretch(block, &stretch);)
        put_function(out->symbols, out->names,
                     (ElfW(Sym)){.st_name = out->names_before, .st_shndx = code_section}, block,
                     stretch.scope, block->start + stretch.scope->end);
    put_run(out, (struct block_list){&block, 1});
}

static void put_debug_sections(struct elf_writer *writer, struct block_list list)
{
    struct abbreviations abbreviations = {0};
    struct buffer lines = {0};
    struct buffer ranges = {0};
    size_t info = writer->out->size;
    const struct profiler_sections out = {.info = writer->out,
                                          .lines = &lines,
                                          .ranges = &ranges,
                                          .info_before = -info,
                                          .abbreviations = &abbreviations};
    while (list.count)
        put_run(&out, take_run(&list, BLOCKS_IN_UNIT));
    jitsym__writer_end_section(writer, SECTION_NAME(debug_info), SHT_PROGBITS, info);
    jitsym__writer_put_section(writer, SECTION_NAME(debug_line), SHT_PROGBITS, &lines);
    jitsym__writer_put_section(writer, SECTION_NAME(debug_aranges), SHT_PROGBITS, &ranges);
    put_u8(&abbreviations.bytes, 0);
    jitsym__writer_put_section(writer, SECTION_NAME(debug_abbrev), SHT_PROGBITS,
                               &abbreviations.bytes);
    abbreviations_free(&abbreviations);
}

/* Returns its section. */
static size_t add_code(struct elf_writer *writer, const struct profiler_layout *layout)
{
    set_segment(writer, CODE_SEGMENT,
                profiler_segment(PT_LOAD, PF_R | PF_X, layout->code_offset, layout->code_address,
                                 layout->code_size));
    ElfW(Shdr) *header = jitsym__writer_add_section(writer, SECTION_NAME(text), SHT_PROGBITS);
    header->sh_flags = SHF_ALLOC | SHF_EXECINSTR;
    header->sh_addr = layout->code_address;
    header->sh_offset = layout->code_offset;
    header->sh_size = layout->code_size;
    return next_section(writer) - 1;
}

int jitsym__profiler_file_write(struct profiler_file *file, struct block_list list,
                                const struct profiler_layout *layout)
{
    *file = (struct profiler_file){0};
    struct elf_writer writer;
    jitsym__writer_begin(&writer, &file->bytes, ET_DYN, SEGMENT_COUNT);
    put_note(&writer);
    file->has_frames = put_frames(&writer, list, layout);
    put_padding(&file->bytes, 0, sizeof(uint64_t));
    file->head_size = file->bytes.size;
    file->tail_offset = align_up(layout->code_offset + layout->code_size, sizeof(uint64_t));
    writer.skipped = file->tail_offset - file->head_size;

    set_segment(&writer, HEAD_SEGMENT, profiler_segment(PT_LOAD, PF_R, 0, 0, file->head_size));
    size_t code = add_code(&writer, layout);
    if (list.count <= MOST_SYMTAB_BLOCKS) {
        put_symbols(&writer, SHT_SYMTAB, list, code, layout->fold);
    } else {
        /* With no .symtab at all, addr2line would turn to .dynsym. */
        put_symbols(&writer, SHT_DYNSYM, list, code, layout->fold);
        put_lone_symbol(&writer, list.blocks[0], code);
    }
    if (list.count)
        put_debug_sections(&writer, list);
    return jitsym__writer_finish(&writer);
}

void jitsym__profiler_file_write_placeholder(struct buffer *out)
{
    struct elf_writer writer;
    jitsym__writer_begin(&writer, out, ET_DYN, 1);
}
