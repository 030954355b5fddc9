#include "elf/info.h"

#include "elf/registers.h"

/* The stretch whose entries are being written. */
struct subject {
    const struct unit_writer *writer;
    const struct block *block;
    struct stretch stretch;
    uint32_t origin; /* the entry that gives its functions the registers; 0: none */
};

static void put_range(struct die *die, const struct block *block, const struct scope *scope)
{
    die_address(die, DW_AT_low_pc, block->start + scope->start);
    die_number(die, DW_AT_high_pc, scope->end - scope->start);
}

/* The origin comes first, or binutils would take its lack of a name for the name. */
static inline void begin_function(struct die *die, const struct subject *subject, uint16_t tag,
                                  const struct scope *scope, bool with_offset)
{
    const struct block *block = subject->block;
    die_begin(die, subject->writer->info, tag, true);
    if (subject->origin)
        die_reference(die, DW_AT_abstract_origin, subject->origin);
    if (with_offset)
        jitsym__naming_put_continuation(die_attribute(die, DW_AT_name, DW_FORM_string), block,
                                        scope);
    else
        die_string(die, DW_AT_name, block_string(block, scope->name));
    if (scope->linkage && !with_offset)
        die_string(die, DW_AT_linkage_name, block_string(block, scope->linkage));
    put_range(die, block, scope);
}

/* `print fn()` would run the code without the emulator's state. */
static void end_uncallable(struct die *die, const struct unit_writer *writer)
{
    die_byte(die, DW_AT_calling_convention, DW_CC_nocall);
    jitsym__die_end(die, writer->abbreviations);
}

static uint32_t file_number(const struct subject *subject, uint32_t file)
{
    const struct unit_writer *writer = subject->writer;
    return jitsym__lines_file(&writer->state->files, block_string(subject->block, file),
                              writer->info);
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
static void put_declaration(struct die *die, const struct subject *subject, size_t index)
{
    const struct stretch *stretch = &subject->stretch;
    const struct scope *scope = &stretch->scope[index];
    const struct row *lowest = NULL;
    for (const struct row *row = stretch->rows; row < stretch->rows + stretch->row_count; row++) {
        if (row->line && row->offset >= scope->start && row->offset < scope->end &&
            (!lowest || (row->file == lowest->file && row->line < lowest->line)) &&
            !in_deeper_scope(stretch, index, row->offset))
            lowest = row;
    }
    die_number(die, DW_AT_decl_file, lowest ? file_number(subject, lowest->file) : 0);
    die_number(die, DW_AT_decl_line, lowest ? lowest->line + UINT64_C(1) : 0);
}

/* Opens the function that `break` looks up, if that differs from the one shown. */
static bool open_outer_function(const struct subject *subject, const struct scope *scope)
{
    const struct block *block = subject->block;
    const char *name = block_string(block, scope->name);
    bool with_offset = scope->flags & SCOPE_CONTINUES || shadows_host(block, scope);
    size_t stem = !with_offset && scope->module && !scope->linkage
                      ? jitsym__naming_clone_stem_length(name)
                      : 0;
    if (!with_offset && !stem)
        return false;

    struct die die;
    die_begin(&die, subject->writer->info, DW_TAG_subprogram, true);
    struct buffer *out = die_attribute(&die, DW_AT_name, DW_FORM_string);
    if (with_offset) {
        jitsym__naming_put_continuation(out, block, scope);
    } else {
        put_bytes(out, name, stem);
        put_u8(out, 0);
    }
    put_range(&die, block, scope);
    end_uncallable(&die, subject->writer);
    return true;
}

static void open_function(const struct subject *subject, const struct scope *scope)
{
    enum naming naming = subject->writer->naming;
    struct die die;
    begin_function(&die, subject, DW_TAG_subprogram, scope,
                   naming != NAMING_GDB && scope->flags & SCOPE_CONTINUES);
    if (naming == NAMING_LLDB) {
        put_declaration(&die, subject, 0);
        jitsym__die_end(&die, subject->writer->abbreviations);
    } else {
        end_uncallable(&die, subject->writer);
    }
}

/* gdb finds an inlined function by name only if the unit has an abstract entry for it. */
static void put_inline_origins(const struct subject *subject)
{
    for (size_t i = 1; i <= subject->stretch.inline_count; i++) {
        const struct scope *call = &subject->stretch.scope[i];
        if (call->flags & SCOPE_CONTINUES)
            continue;
        struct die die;
        die_begin(&die, subject->writer->info, DW_TAG_subprogram, false);
        die_string(&die, DW_AT_name, block_string(subject->block, call->name));
        die_byte(&die, DW_AT_inline, DW_INL_inlined);
        jitsym__die_end(&die, subject->writer->abbreviations);
    }
}

static void put_inlined_calls(const struct subject *subject)
{
    const struct unit_writer *writer = subject->writer;
    size_t depth = 0;
    for (size_t i = 1; i <= subject->stretch.inline_count; i++) {
        const struct scope *call = &subject->stretch.scope[i];
        for (; depth >= call->depth; depth--)
            die_end_children(writer->info);
        depth++;

        /* Any call of the plain name would count as an entry. */
        struct die die;
        begin_function(&die, subject, DW_TAG_inlined_subroutine, call,
                       call->flags & SCOPE_CONTINUES && writer->naming != NAMING_PERF);
        die_number(&die, DW_AT_call_file, file_number(subject, call->call_file));
        die_number(&die, DW_AT_call_line, call->call_line);
        if (writer->naming == NAMING_LLDB)
            put_declaration(&die, subject, i);
        jitsym__die_end(&die, writer->abbreviations);
    }
    for (; depth; depth--)
        die_end_children(writer->info);
}

static void put_stretch(const struct subject *subject)
{
    const struct unit_writer *writer = subject->writer;
    if (writer->naming == NAMING_GDB)
        put_inline_origins(subject);

    struct scope pieces[2] = {*subject->stretch.scope};
    size_t count = writer->naming == NAMING_PERF
                       ? 1
                       : split_at_entry(subject->block, subject->stretch.scope, pieces);
    for (size_t i = 0; i < count; i++) {
        bool nested = writer->naming == NAMING_GDB && open_outer_function(subject, &pieces[i]);
        open_function(subject, &pieces[i]);
        if (i + 1 == count)
            put_inlined_calls(subject);
        die_end_children(writer->info);
        if (nested)
            die_end_children(writer->info);
    }
}

static bool has_registers(const struct unit_writer *writer, const struct block *block)
{
    return block->owner->register_count && writer->naming != NAMING_PERF;
}

void jitsym__info_put_shared(const struct unit_writer *writer, const struct block *block)
{
    /* An inlined call needs some origin, and one without registers serves too. */
    if (writer->state->registers.owner == block->owner ||
        (!has_registers(writer, block) && block->scope_count == 1))
        return;
    writer->state->registers = (struct register_set){
        block->owner,
        jitsym__registers_put(writer->info, writer->abbreviations, writer->origin, block->owner)};
}

void jitsym__info_put_block(const struct unit_writer *writer, const struct block *block)
{
    for (struct subject subject = {writer, block, {0}, 0}; next_stretch(block, &subject.stretch);) {
        bool has_origin = has_registers(writer, block) || subject.stretch.inline_count;
        subject.origin = has_origin ? writer->state->registers.offset : 0;
        jitsym__lines_put_rows(writer->program, &writer->state->files, block, &subject.stretch);
        put_stretch(&subject);
    }
}

void jitsym__info_begin_unit(const struct unit_writer *writer, struct block_list list)
{
    const char *name = "";
    uint8_t language = DW_LANG_C99;
    for (size_t i = 0; i < list.count; i++) {
        const struct block *block = list.blocks[i];
        if (block_scopes(block)->flags & SCOPE_CXX)
            language = DW_LANG_C_plus_plus;
        if (!*name && block->row_count)
            name = block_string(block, block_rows(block)->file);
    }

    put_u32(writer->info, 0); /* length */
    put_u16(writer->info, DWARF_VERSION);
    put_u32(writer->info, 0); /* every unit shares the one table of abbreviations */
    put_u8(writer->info, sizeof(void *));

    /* As one of a file's first entries, it has a code of one byte. */
    struct die die;
    die_begin(&die, writer->info, DW_TAG_compile_unit, true);
    die_byte(&die, DW_AT_language, language);
    die_address(&die, DW_AT_low_pc, list_start(list));
    die_address(&die, DW_AT_high_pc, list_end(list));
    put_u32(die_attribute(&die, DW_AT_stmt_list, DW_FORM_sec_offset), 0);
    die_string(&die, DW_AT_name, *name ? name : "<generated>");
    jitsym__die_end(&die, writer->abbreviations);
}
