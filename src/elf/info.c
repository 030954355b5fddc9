#include "elf/info.h"

#include "elf/abbrev.h"
#include "elf/encoding.h"
#include "elf/lines.h"
#include "elf/naming.h"
#include "elf/registers.h"

enum {
    BLOCKS_IN_UNIT = 256 /* gdb loads this size fastest */
};

struct unit_writer {
    struct buffer *out;
    struct line_writer lines;
    enum naming naming;
    size_t unit;
    const struct block_owner *registers_owner;
    uint32_t register_set;
};

static void put_range(struct buffer *out, const struct block *block, const struct scope *scope)
{
    unsigned char *at = buffer_room(out, sizeof(void *) + LEB128_MAX_SIZE);
    if (at)
        buffer_end_at(out, store_uleb(store_address(at, block->start + scope->start),
                                      scope->end - scope->start));
}

static void put_function_start(struct buffer *out, uint8_t abbrev, const struct block *block,
                               const struct scope *scope, bool with_offset, uint32_t origin)
{
    bool with_linkage = scope->linkage && !with_offset;
    put_u8(out, abbrev + (with_linkage ? WITH_LINKAGE : 0) + (origin ? WITH_ORIGIN : 0));
    if (origin)
        put_u32(out, origin);
    if (with_offset)
        jitsym__put_continuation_name(out, block, scope);
    else
        put_string(out, block_string(block, scope->name));
    if (with_linkage)
        put_string(out, block_string(block, scope->linkage));
    put_range(out, block, scope);
}

static void open_function(struct unit_writer *writer, const struct block *block,
                          const struct scope *scope, bool with_offset, uint32_t origin)
{
    put_function_start(writer->out, ABBREV_FUNCTION, block, scope, with_offset, origin);
    put_u8(writer->out, DW_CC_nocall); /* `print fn()` would run it without the emulator's state */
}

static bool in_deeper_scope(const struct stretch *stretch, size_t index, uint32_t offset)
{
    for (size_t i = index + 1;
         i <= stretch->inline_count && stretch->scope[i].depth > stretch->scope[index].depth; i++) {
        if (stretch->scope[i].start <= offset && offset < stretch->scope[i].end)
            return true;
    }
    return false;
}

/*
 * lldb moves a line breakpoint to the next line in every file that lacks its own, unless the
 * function there is declared more than one line later. So declare it just after its lowest line.
 */
static void put_declaration(struct unit_writer *writer, const struct block *block,
                            const struct stretch *stretch, size_t index)
{
    const struct scope *scope = &stretch->scope[index];
    const struct row *lowest = NULL;
    for (const struct row *row = stretch->rows; row < stretch->rows + stretch->row_count; row++) {
        if (row->line && row->offset >= scope->start && row->offset < scope->end &&
            (!lowest || (row->file == lowest->file && row->line < lowest->line)) &&
            !in_deeper_scope(stretch, index, row->offset))
            lowest = row;
    }
    put_uleb(writer->out,
             lowest ? jitsym__lines_file(&writer->lines, block_string(block, lowest->file)) : 0);
    put_uleb(writer->out, lowest ? lowest->line + UINT64_C(1) : 0);
}

/* Opens the function that `break` looks up, if that differs from the one shown. */
static bool open_outer_function(struct unit_writer *writer, const struct block *block,
                                const struct scope *scope)
{
    if (scope->flags & SCOPE_CONTINUES || shadows_host(block, scope)) {
        open_function(writer, block, scope, true, 0);
        return true;
    }
    const char *name = block_string(block, scope->name);
    size_t stem = scope->module && !scope->linkage ? jitsym__clone_stem_length(name) : 0;
    if (stem) {
        put_u8(writer->out, ABBREV_FUNCTION);
        put_bytes(writer->out, name, stem);
        put_u8(writer->out, 0);
        put_range(writer->out, block, scope);
        put_u8(writer->out, DW_CC_nocall);
    }
    return stem;
}

/* gdb finds an inlined function by name only if the unit has an abstract entry for it. */
static void put_inline_origins(struct buffer *out, const struct block *block,
                               const struct stretch *stretch)
{
    for (size_t i = 1; i <= stretch->inline_count; i++) {
        const struct scope *call = &stretch->scope[i];
        if (call->flags & SCOPE_CONTINUES)
            continue;
        put_u8(out, ABBREV_INLINE_ORIGIN);
        put_string(out, block_string(block, call->name));
        put_u8(out, DW_INL_inlined);
    }
}

static void put_inlined_calls(struct unit_writer *writer, const struct block *block,
                              const struct stretch *stretch, uint32_t origin)
{
    struct buffer *out = writer->out;
    size_t depth = 0;
    for (size_t i = 1; i <= stretch->inline_count; i++) {
        const struct scope *call = &stretch->scope[i];
        put_zeros(out, depth + 1 - call->depth);
        depth = call->depth;

        /* Any call of the plain name would count as an entry. */
        bool with_offset = call->flags & SCOPE_CONTINUES && writer->naming != NAMING_PERF;
        bool declared = writer->naming == NAMING_LLDB;
        put_function_start(out, declared ? ABBREV_DECLARED_CALL : ABBREV_INLINED_CALL, block, call,
                           with_offset, origin);
        put_uleb(out, jitsym__lines_file(&writer->lines, block_string(block, call->call_file)));
        put_uleb(out, call->call_line);
        if (declared)
            put_declaration(writer, block, stretch, i);
    }
    put_zeros(out, depth);
}

static uint32_t register_set_for(struct unit_writer *writer, const struct block *block, bool needed)
{
    if (!needed && (!block->owner->register_count || writer->naming == NAMING_PERF))
        return 0;
    if (writer->registers_owner != block->owner) {
        writer->registers_owner = block->owner;
        writer->register_set = jitsym__put_register_set(writer->out, writer->unit, block->owner);
    }
    return writer->register_set;
}

static void put_stretch(struct unit_writer *writer, const struct block *block,
                        const struct stretch *stretch)
{
    /* An inlined call needs some origin, and one without registers serves too. */
    uint32_t origin = register_set_for(writer, block, stretch->inline_count);
    if (writer->naming == NAMING_GDB)
        put_inline_origins(writer->out, block, stretch);

    struct scope pieces[2] = {*stretch->scope};
    size_t count =
        writer->naming == NAMING_PERF ? 1 : split_at_entry(block, stretch->scope, pieces);
    for (size_t i = 0; i < count; i++) {
        const struct scope *piece = &pieces[i];
        bool nested = writer->naming == NAMING_GDB && open_outer_function(writer, block, piece);
        if (writer->naming == NAMING_LLDB) {
            put_function_start(writer->out, ABBREV_DECLARED_FUNCTION, block, piece,
                               piece->flags & SCOPE_CONTINUES, origin);
            put_declaration(writer, block, stretch, 0);
        } else {
            bool with_offset = writer->naming == NAMING_PERF && piece->flags & SCOPE_CONTINUES;
            open_function(writer, block, piece, with_offset, origin);
        }
        if (i + 1 == count)
            put_inlined_calls(writer, block, stretch, origin);
        put_u8(writer->out, 0);
        if (nested)
            put_u8(writer->out, 0);
    }
}

static struct unit_head describe_unit(struct block_list list)
{
    struct unit_head head = {
        .language = DW_LANG_C99, .start = list_start(list), .end = list_end(list)};
    for (size_t i = 0; i < list.count; i++) {
        const struct block *block = list.blocks[i];
        if (block_scopes(block)->flags & SCOPE_CXX)
            head.language = DW_LANG_C_plus_plus;
        if (!head.name && block->row_count)
            head.name = block_string(block, block_rows(block)->file);
    }
    if (!head.name)
        head.name = "<generated>";
    return head;
}

static void put_unit(struct buffer *info, struct buffer *lines, struct block_list list,
                     enum naming naming)
{
    struct unit_head head = describe_unit(list);
    head.lines_offset = lines->size;

    struct unit_writer writer; /* its arrays stay unset, for speed */
    writer.out = info;
    writer.naming = naming;
    writer.registers_owner = NULL;
    writer.unit = jitsym__begin_unit(info, &head);
    jitsym__lines_begin(&writer.lines);
    for (size_t i = 0; i < list.count; i++) {
        const struct block *block = list.blocks[i];
        for (struct stretch stretch = {0}; next_stretch(block, &stretch);) {
            jitsym__lines_add(&writer.lines, block, &stretch);
            put_stretch(&writer, block, &stretch);
        }
    }
    jitsym__end_unit(info, writer.unit);
    jitsym__lines_finish(&writer.lines, lines);
}

void jitsym__put_debug_sections(struct elf_writer *writer, struct block_list list,
                                enum naming naming)
{
    unsigned char lines_storage[4096];
    struct buffer lines = BUFFER_IN(lines_storage);
    size_t info = writer->out->size;
    while (list.count)
        put_unit(writer->out, &lines, take_run(&list, BLOCKS_IN_UNIT), naming);
    jitsym__elf_end_section(writer, SECTION_NAME(debug_info), SHT_PROGBITS, info);
    jitsym__elf_put_section(writer, SECTION_NAME(debug_line), SHT_PROGBITS, &lines);
    jitsym__put_abbrev_section(writer);
}
