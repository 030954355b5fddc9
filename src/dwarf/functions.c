#include "dwarf/unit_writer.h"

#include "block/anchor.h"
#include "dwarf/variables.h"
#include "dwarf/zones.h"
#include "util/bounds.h"
#include "util/signature.h"

enum {
    MOST_INDEXED_SCOPES = 32
};

/* The stretch whose DIEs are being written. */
struct subject {
    const struct unit_writer *writer;
    const struct block *block;
    const struct stretch *stretch;
    uint32_t origin;      /* the DIE that gives its functions the registers; 0: none */
    uint32_t name_offset; /* of block_name() in .debug_str; 0: it is not there */
};

static inline void put_range(struct die *die, uint64_t address, uint32_t size)
{
    die_address(die, DW_AT_low_pc, address);
    die_number(die, DW_AT_high_pc, size);
}

/* The origin comes first, or binutils would take its lack of a name for the name. */
__attribute__((always_inline)) static inline void
begin_function(struct die *die, const struct subject *subject, uint16_t tag,
               const struct scope *scope, bool with_offset)
{
    die_begin(die, subject->writer->info, tag, true);
    if (subject->origin)
        die_reference(die, DW_AT_abstract_origin, subject->origin);
    if (with_offset) {
        jitsym__naming_put_continuation(die_attribute(die, DW_AT_name, DW_FORM_string),
                                        subject->block, scope, subject->writer->naming);
        return;
    }
    struct function_names names = naming_names(subject->block, scope, subject->writer->naming);
    if (subject->name_offset && names.name == block_name(subject->block))
        put_u32(die_attribute(die, DW_AT_name, DW_FORM_strp), subject->name_offset);
    else
        die_string(die, DW_AT_name, names.name);
    if (*names.linkage)
        die_string(die, DW_AT_linkage_name, names.linkage);
}

/* `print fn()` would run the code without the emulator's state. */
static inline void end_uncallable(struct die *die, const struct unit_writer *writer)
{
    die_byte(die, DW_AT_calling_convention, DW_CC_nocall);
    die_end(die, writer->abbreviations);
}

static uint32_t file_number(const struct subject *subject, uint32_t file)
{
    const struct unit_writer *writer = subject->writer;
    return lines_file(&writer->state->files, subject->block, file, writer->info);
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
static void put_declaration_for_lldb(struct die *die, const struct subject *subject, size_t index)
{
    const struct stretch *stretch = subject->stretch;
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

/*
 * `rbreak` and `info functions` go by its place. Unless it is external, `break` finds any static
 * variable of that name first, and if that has a typedef's type, looks for that type's name
 * instead.
 */
static inline void put_declaration(struct die *die, const struct subject *subject)
{
    const struct scope_detail *detail = subject->stretch->detail;
    die_attribute(die, DW_AT_external, DW_FORM_flag_present);
    if (!detail->call_file)
        return;
    die_number(die, DW_AT_decl_file, file_number(subject, detail->call_file));
    die_number(die, DW_AT_decl_line, detail->line);
}

/* gdb's `break` finds no function that is nested in another. */
static void open_cover(const struct unit_writer *writer)
{
    struct die die;
    die_begin(&die, writer->info, DW_TAG_subprogram, true);
    die_literal(&die, DW_AT_name, COVER_FUNCTION);
    put_range(&die, (uintptr_t)jitsym__anchor, 1);
    end_uncallable(&die, writer);
}

/* At an entry point: opens the function that `break` looks up, unless it is the one shown. */
static bool open_breakable(const struct subject *subject, uint32_t start)
{
    const struct block *block = subject->block;
    const struct scope *scope = subject->stretch->scope;
    const struct scope_detail *detail = subject->stretch->detail;
    bool is_hidden = shadows_host(block, scope);
    if (!is_hidden && !detail->linkage && !detail->module)
        return false;
    const struct function_names names = naming_names(block, scope, NAMING_GDB);
    if (is_hidden && !subject->stretch->row_count) {
        open_cover(subject->writer); /* its ELF symbols serve, as it has no file to be named by */
        return true;
    }
    /* gcc gives a static C++ function no linkage name, and only its symbol has the parameters. */
    bool lacks_parameters = detail->linkage && !*names.linkage;
    size_t stem =
        detail->module && !*names.linkage ? jitsym__naming_clone_stem_length(names.name) : 0;
    if (!is_hidden && !lacks_parameters && !stem)
        return false;

    struct die die;
    die_begin(&die, subject->writer->info, DW_TAG_subprogram, true);
    struct buffer *out = die_attribute(&die, DW_AT_name, DW_FORM_string);
    put_text(out, is_hidden ? GUEST_SCOPE "::" : "");
    jitsym__text_put_printable_part(out, names.name, stem ? stem : strlen(names.name));
    put_u8(out, 0);
    if (lacks_parameters)
        die_string(&die, DW_AT_linkage_name, block_string(block, detail->linkage));
    put_declaration(&die, subject);
    put_range(&die, block->start + start, scope->end - start);
    end_uncallable(&die, subject->writer);
    return true;
}

/* Returns how many DIEs it has opened. */
static size_t open_function(const struct subject *subject, uint32_t start, uint32_t end,
                            bool is_entry_point)
{
    const struct unit_writer *writer = subject->writer;
    bool is_nested =
        writer->naming == NAMING_GDB && (!is_entry_point || open_breakable(subject, start));
    if (is_nested && !is_entry_point)
        open_cover(writer);

    struct die die;
    begin_function(&die, subject, DW_TAG_subprogram, subject->stretch->scope,
                   writer->naming != NAMING_GDB && !is_entry_point);
    put_range(&die, subject->block->start + start, end - start);
    if (writer->naming == NAMING_LLDB) {
        put_declaration_for_lldb(&die, subject, 0);
        die_end(&die, writer->abbreviations);
        return 1;
    }
    if (writer->naming == NAMING_GDB && !is_nested)
        put_declaration(&die, subject);
    end_uncallable(&die, writer);
    return 1 + is_nested;
}

static inline void close_dies(const struct unit_writer *writer, size_t count)
{
    while (count--)
        die_end_children(writer->info);
}

/* A class that is only declared gives gdb's index a scope, and gives expressions no name. */
static void open_index_scope(const struct unit_writer *writer, const char *name, size_t length)
{
    struct die die;
    die_begin(&die, writer->info, DW_TAG_structure_type, true);
    struct buffer *out = die_attribute(&die, DW_AT_name, DW_FORM_string);
    jitsym__text_put_printable_part(out, name, length);
    put_u8(out, 0);
    die_attribute(&die, DW_AT_declaration, DW_FORM_flag_present);
    die_end(&die, writer->abbreviations);
}

/*
 * gdb reads a unit only if its index has the name, scope by scope. An abstract DIE puts an
 * inlined function there, and one whose own DIE has all its scopes in its name.
 */
static void put_index_name(const struct subject *subject, const struct scope *scope)
{
    const char *name = naming_names(subject->block, scope, NAMING_GDB).name;
    size_t scope_count = 0;
    for (const char *rest;
         subject->stretch->scope->flags & SCOPE_CXX && scope_count < MOST_INDEXED_SCOPES &&
         (rest = jitsym__signature_without_scope(name));
         name = rest, scope_count++)
        open_index_scope(subject->writer, name, rest - strlen("::") - name);
    if (!scope->depth && !scope_count)
        return;
    struct die die;
    die_begin(&die, subject->writer->info, DW_TAG_subprogram, false);
    die_string(&die, DW_AT_name, name);
    die_byte(&die, DW_AT_inline, DW_INL_inlined);
    die_end(&die, subject->writer->abbreviations);
    close_dies(subject->writer, scope_count);
}

/* gdb breaks at the start of each inlined call's first range, so that range is put on the anchor.
 */
static void put_range_without_stop(struct die *die, const struct unit_writer *writer,
                                   uint64_t address, uint32_t size)
{
    put_u32(die_attribute(die, DW_AT_ranges, DW_FORM_sec_offset),
            writer->ranges_before + writer->ranges->size);
    const uintptr_t first = (uintptr_t)jitsym__anchor;
    /* The base address 0, the two ranges, and the end of the list. */
    const uintptr_t list[] = {UINTPTR_MAX, 0, first, first + 1, address, address + size, 0, 0};
    put_bytes(writer->ranges, list, sizeof list);
}

static void open_call(const struct subject *subject, size_t index)
{
    const struct unit_writer *writer = subject->writer;
    const struct scope *call = &subject->stretch->scope[index];
    uint64_t address = subject->block->start + call->start;
    bool continues = call->flags & SCOPE_CONTINUES;
    struct die die;
    begin_function(&die, subject, DW_TAG_inlined_subroutine, call,
                   continues && writer->naming == NAMING_LLDB);
    if (continues && writer->naming == NAMING_GDB)
        put_range_without_stop(&die, writer, address, call->end - call->start);
    else
        put_range(&die, address, call->end - call->start);
    die_number(&die, DW_AT_call_file,
               file_number(subject, subject->stretch->detail[index].call_file));
    die_number(&die, DW_AT_call_line, subject->stretch->detail[index].call_line);
    if (writer->naming == NAMING_LLDB)
        put_declaration_for_lldb(&die, subject, index);
    die_end(&die, writer->abbreviations);
}

static void put_own_variables(const struct subject *subject, const struct scope *scope)
{
    if (has_variables(subject->writer, subject->block))
        jitsym__variables_put_of_scope(subject->writer, subject->block, scope);
}

static void put_contents(const struct subject *subject, uint32_t start)
{
    const struct stretch *stretch = subject->stretch;
    struct zones zones = zones_begin(subject->writer, subject->block, stretch, start);
    uint32_t ends[LIMIT_INLINE_DEPTH + 1];
    size_t depth = 0;
    ends[0] = stretch->scope->end;
    put_own_variables(subject, stretch->scope);
    for (size_t i = 1; i <= stretch->inline_count + 1; i++) {
        bool is_call = i <= stretch->inline_count;
        for (; depth && (!is_call || depth >= stretch->scope[i].depth); depth--) {
            zones_put_up_to(&zones, ends[depth], depth);
            die_end_children(subject->writer->info);
        }
        zones_put_up_to(&zones, is_call ? stretch->scope[i].start : ends[0], depth);
        if (is_call) {
            open_call(subject, i);
            put_own_variables(subject, &stretch->scope[i]);
            ends[++depth] = stretch->scope[i].end;
        }
    }
}

static uint32_t origin_for(const struct unit_writer *writer, const struct block *block,
                           const struct stretch *stretch)
{
    const struct register_set *set = &writer->state->registers;
    if (has_register_zones(writer, block))
        return set->empty;
    /* An inlined call needs some origin, and one without registers serves too. */
    return has_registers(writer, block) || stretch->inline_count ? set->current : 0;
}

/* The whole of most blocks that their caller has named: one function, with nothing inside. */
static bool is_bare_function(const struct subject *subject)
{
    const struct block *block = subject->block;
    return subject->name_offset && subject->writer->naming == NAMING_GDB &&
           !(block->flags & BLOCK_HAS_DETAILS) && !block->entry_point && !block->variable_count &&
           !block->insn_count && !subject->stretch->scope->flags &&
           !shadows_host(block, subject->stretch->scope);
}

static void put_bare_function(const struct subject *subject)
{
    struct die die;
    die_begin(&die, subject->writer->info, DW_TAG_subprogram, false);
    if (subject->origin)
        die_reference(&die, DW_AT_abstract_origin, subject->origin);
    put_u32(die_attribute(&die, DW_AT_name, DW_FORM_strp), subject->name_offset);
    put_range(&die, subject->block->start, subject->block->size);
    die_attribute(&die, DW_AT_external, DW_FORM_flag_present);
    end_uncallable(&die, subject->writer);
}

void jitsym__functions_put(const struct unit_writer *writer, const struct block *block,
                           const struct stretch *stretch, uint32_t name_offset)
{
    const struct subject subject = {writer, block, stretch, origin_for(writer, block, stretch),
                                    name_offset};
    if (is_bare_function(&subject)) {
        put_bare_function(&subject);
        return;
    }
    const struct scope *scope = stretch->scope;
    for (size_t i = !block->insn_count; i <= stretch->inline_count && writer->naming == NAMING_GDB;
         i++) {
        if (scope_is_entered(&scope[i]))
            put_index_name(&subject, &scope[i]);
    }
    uint32_t start = writer->naming == NAMING_PERF ? scope->start : start_after_piece(block, scope);
    if (start != scope->start)
        close_dies(writer, open_function(&subject, scope->start, start, false));
    size_t opened =
        open_function(&subject, start, scope->end, is_entry_point_for(scope, writer->naming));
    if (stretch->inline_count || block->variable_count || needs_zones(writer, block))
        put_contents(&subject, start);
    close_dies(writer, opened);
}
