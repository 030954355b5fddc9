#include "elf/cfi.h"

#include "elf/encoding.h"
#include "util/bounds.h"
#include "util/host.h"

#include <elf.h>

enum {
    FRAME_REGISTERS = 96,
    MOST_REMEMBERED = 8,
    LONGEST_AUGMENTATION = 7,
    NOT_SAVED = 1, /* no register is saved at an odd offset */
    POINTER_FORMAT_MASK = 0x0f,
    POINTER_FROM_TEXT = 0x20, /* DW_EH_PE_textrel, which LuaJIT uses */
    /* DW_CFA_AARCH64_negate_ra_state and its form with the PC, which older headers lack. */
    CFA_TOGGLE_SIGNED = 0x2d,
    CFA_TOGGLE_SIGNED_WITH_PC = 0x2c
};

/* A signal's frame; and on AArch64, the second key for signatures, and a stack with memory tags. */
static const char letters_without_data[] = "SBG";

static const char entry_cut_short[] = "ends in the middle of an entry";

struct cie {
    uint64_t code_alignment, data_alignment, return_column;
    uint8_t pointer_encoding;
    bool has_augmentation_data;
    struct cursor program;
};

struct fde {
    struct cie cie;
    uint64_t start, size;
    struct cursor program;
};

struct cfi_entry {
    struct cursor rest; /* after its length and its id; overrun if it is cut short */
    bool is_cie, is_end;
    uint64_t cie_offset; /* of an FDE */
};

struct frame_rules {
    int32_t cfa_register, cfa_offset;
    int32_t saved[FRAME_REGISTERS];
};

struct interpreter {
    const struct cie *cie;
    step_vector *steps;
    uint64_t position, skipped; /* in the FDE's code, of which so much lies before the block */
    struct frame_rules rules, initial, remembered[MOST_REMEMBERED];
    size_t remembered_count;
};

static uint64_t take_uleb(struct cursor *cursor)
{
    return take_leb128(cursor, false);
}

/* Any other base than these two gives no address that we could match. */
static uint64_t take_cfi_pointer(const struct cfi_table *table, struct cursor *cursor,
                                 uint8_t encoding)
{
    uint8_t kind = encoding & ~POINTER_FORMAT_MASK;
    uint64_t base = kind == DW_EH_PE_pcrel      ? table->address + (cursor->at - table->entries.at)
                    : kind == POINTER_FROM_TEXT ? table->text_address
                                                : 0;
    switch (encoding & POINTER_FORMAT_MASK) {
    case DW_EH_PE_absptr:
        return base + (sizeof(void *) == 8 ? take_u64(cursor) : take_u32(cursor));
    case DW_EH_PE_udata4:
        return base + take_u32(cursor);
    case DW_EH_PE_sdata4:
        return base + (int32_t)take_u32(cursor);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return base + take_u64(cursor);
    default:
        take_bytes(cursor, UINT64_MAX);
        return 0;
    }
}

static const char *read_augmentation(const struct cfi_table *table, struct cie *cie,
                                     const char *letters, struct cursor *entry)
{
    cie->has_augmentation_data = *letters == 'z';
    if (!cie->has_augmentation_data)
        return *letters ? "has an unknown augmentation" : NULL;
    struct cursor data = take_part(entry, take_uleb(entry));
    while (*++letters) {
        if (*letters == 'R')
            cie->pointer_encoding = take_u8(&data);
        else if (*letters == 'P')
            take_cfi_pointer(table, &data, take_u8(&data));
        else if (*letters == 'L')
            take_u8(&data);
        else if (!strchr(letters_without_data, *letters))
            return "has an unknown augmentation";
    }
    return data.overrun ? "has an augmentation that cannot be read" : NULL;
}

static struct cfi_entry take_cfi_entry(const struct cfi_table *table, struct cursor *entries)
{
    uint64_t length = take_u32(entries);
    bool is_dwarf64 = length == UINT32_MAX && table->is_debug_frame;
    if (is_dwarf64)
        length = take_u64(entries);
    uint64_t id_offset = entries->at - table->entries.at;
    struct cursor rest = take_part(entries, length);
    uint64_t id = is_dwarf64 ? take_u64(&rest) : take_u32(&rest);
    if (table->is_debug_frame)
        return (struct cfi_entry){rest, id == (is_dwarf64 ? UINT64_MAX : UINT32_MAX), !length, id};
    return (struct cfi_entry){rest, !id, !length, id_offset - id};
}

static struct cfi_entry cfi_entry_at(const struct cfi_table *table, uint64_t offset)
{
    struct cursor entries = table->entries;
    take_bytes(&entries, offset);
    return take_cfi_entry(table, &entries);
}

static const char *read_cie(const struct cfi_table *table, struct cie *cie, uint64_t offset)
{
    const struct cfi_entry found = cfi_entry_at(table, offset);
    struct cursor entry = found.rest;
    if (!found.is_cie || entry.overrun)
        return "has an FDE without its CIE; it must begin with a CIE, as .eh_frame does";
    uint8_t version = take_u8(&entry);
    bool has_sizes = version == 4 && table->is_debug_frame;
    if (version != 1 && version != 3 && !has_sizes)
        return "has a CIE of neither version 1 nor 3";
    char letters[LONGEST_AUGMENTATION + 1] = "";
    for (size_t i = 0; i < LONGEST_AUGMENTATION && (letters[i] = (char)take_u8(&entry));)
        i++;
    if (has_sizes)
        take_u16(&entry); /* of an address and of a segment, which are the host's */
    *cie = (struct cie){.code_alignment = take_uleb(&entry)};
    cie->data_alignment = take_leb128(&entry, true);
    cie->return_column = version == 1 ? take_u8(&entry) : take_uleb(&entry);
    const char *fault = read_augmentation(table, cie, letters, &entry);
    cie->program = entry;
    return fault || !entry.overrun ? fault : entry_cut_short;
}

static const char *read_fde(const struct cfi_table *table, struct fde *fde, struct cfi_entry found)
{
    struct cursor entry = found.rest;
    if (entry.overrun)
        return entry_cut_short;
    const char *fault = read_cie(table, &fde->cie, found.cie_offset);
    if (fault)
        return fault;
    fde->start = (uintptr_t)take_cfi_pointer(table, &entry, fde->cie.pointer_encoding);
    fde->size = take_cfi_pointer(table, &entry, fde->cie.pointer_encoding & POINTER_FORMAT_MASK);
    if (fde->cie.has_augmentation_data)
        take_bytes(&entry, take_uleb(&entry));
    fde->program = entry;
    return entry.overrun ? "has an FDE that is too short, or an unknown kind of pointer" : NULL;
}

/* Passes over CIEs. False at the end of the table. */
static bool take_next_fde(const struct cfi_table *table, struct cursor *entries,
                          struct cfi_entry *entry, size_t *offset)
{
    do {
        *offset = entries->at - table->entries.at;
        *entry = take_cfi_entry(table, entries);
    } while (entry->is_cie && !entry->rest.overrun);
    return !entry->is_end;
}

static const char *find_covering_fde(const struct cfi_table *table, struct fde *fde,
                                     uint64_t address)
{
    size_t count = 0;
    size_t offset;
    struct cfi_entry entry;
    for (struct cursor rest = table->entries; take_next_fde(table, &rest, &entry, &offset);) {
        const char *fault = read_fde(table, fde, entry);
        if (fault || address - fde->start < fde->size)
            return fault;
        count++;
    }
    fde->start = address;
    if (count != 1)
        return count ? "has several FDEs, and none covers the block" : "has no FDE";
    return NULL;
}

static void add_rule(struct interpreter *run, uint16_t rule, uint16_t reg, int32_t offset)
{
    uint32_t host_offset = run->position > run->skipped ? run->position - run->skipped : 0;
    vector_push(run->steps, (struct jitsym_frame_step){host_offset, rule, reg, offset});
}

static const char *set_cfa(struct interpreter *run, uint64_t reg, uint64_t offset)
{
    if (reg >= FRAME_REGISTERS || offset > INT32_MAX)
        return "puts the CFA below its register, too far above it, or in an unknown one";
    if (run->rules.cfa_register != (int32_t)reg || run->rules.cfa_offset != (int32_t)offset)
        add_rule(run, JITSYM_FRAME_CFA, run->rules.cfa_register = reg,
                 run->rules.cfa_offset = offset);
    return NULL;
}

static const char *set_place(struct interpreter *run, uint64_t reg, int32_t place)
{
    if (reg >= FRAME_REGISTERS)
        return "has a rule for an unknown register";
    if (run->rules.saved[reg] != place && place == NOT_SAVED)
        add_rule(run, JITSYM_FRAME_RESTORED, reg, 0);
    else if (run->rules.saved[reg] != place)
        add_rule(run, JITSYM_FRAME_SAVED, reg, place);
    run->rules.saved[reg] = place;
    return NULL;
}

static const char *save_register(struct interpreter *run, uint64_t reg, uint64_t factored)
{
    int64_t place = (int64_t)(factored * run->cie->data_alignment);
    if (place != (int32_t)place || place % (int)sizeof(void *))
        return "saves a register too far away, or not at a multiple of a word";
    return set_place(run, reg, place);
}

static const char *remember_rules(struct interpreter *run)
{
    if (run->remembered_count == MOST_REMEMBERED)
        return "remembers more than 8 states at once";
    run->remembered[run->remembered_count++] = run->rules;
    return NULL;
}

static const char *restore_rules(struct interpreter *run)
{
    if (!run->remembered_count)
        return "restores a state that it has not remembered";
    const struct frame_rules *rules = &run->remembered[--run->remembered_count];
    for (size_t reg = 0; reg < FRAME_REGISTERS; reg++)
        set_place(run, reg, rules->saved[reg]);
    return set_cfa(run, rules->cfa_register, rules->cfa_offset);
}

static const char *advance(struct interpreter *run, uint64_t factored)
{
    uint64_t bytes;
    if (__builtin_mul_overflow(factored, run->cie->code_alignment, &bytes) ||
        __builtin_add_overflow(run->position, bytes, &run->position))
        return "advances past the end of memory";
    return NULL;
}

/* For the instructions whose first operand is a number. */
static const char *run_with_operand(struct interpreter *run, uint8_t opcode, uint64_t operand,
                                    struct cursor *program)
{
    switch (opcode) {
    case DW_CFA_advance_loc:
        return advance(run, operand);
    case DW_CFA_offset:
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        return save_register(run, operand,
                             take_leb128(program, opcode == DW_CFA_offset_extended_sf));
    case DW_CFA_restore:
    case DW_CFA_restore_extended:
        return set_place(run, operand, run->initial.saved[operand % FRAME_REGISTERS]);
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        return operand == run->cie->return_column && opcode == DW_CFA_undefined
                   ? "has no return address; use JITSYM_BLOCK_UNKNOWN_FRAME"
                   : set_place(run, operand, NOT_SAVED);
    case DW_CFA_def_cfa:
        return set_cfa(run, operand, take_uleb(program));
    case DW_CFA_def_cfa_sf:
        return set_cfa(run, operand, take_leb128(program, true) * run->cie->data_alignment);
    case DW_CFA_def_cfa_register:
        return set_cfa(run, operand, run->rules.cfa_offset);
    case DW_CFA_def_cfa_offset:
        return set_cfa(run, run->rules.cfa_register, operand);
    case DW_CFA_GNU_args_size: /* only for landing pads */
        return NULL;
    default:
        return "has a rule that frame steps cannot say, such as an expression";
    }
}

static const char *run_instruction(struct interpreter *run, struct cursor *program)
{
    uint8_t opcode = take_u8(program);
    /* Steps need not say where a return address is signed, since every output takes that off. */
    if ((opcode == CFA_TOGGLE_SIGNED || opcode == CFA_TOGGLE_SIGNED_WITH_PC) &&
        jitsym__host_machine() == EM_AARCH64)
        return NULL;
    if (opcode >= DW_CFA_advance_loc)
        return run_with_operand(run, opcode & ~DW_CFA_OPERAND_MASK, opcode & DW_CFA_OPERAND_MASK,
                                program);
    switch (opcode) {
    case DW_CFA_nop:
        return NULL;
    case DW_CFA_advance_loc1:
        return advance(run, take_u8(program));
    case DW_CFA_advance_loc2:
        return advance(run, take_u16(program));
    case DW_CFA_advance_loc4:
        return advance(run, take_u32(program));
    case DW_CFA_remember_state:
        return remember_rules(run);
    case DW_CFA_restore_state:
        return restore_rules(run);
    case DW_CFA_def_cfa_offset_sf:
        return set_cfa(run, run->rules.cfa_register,
                       take_leb128(program, true) * run->cie->data_alignment);
    default:
        return run_with_operand(run, opcode, take_uleb(program), program);
    }
}

static const char *run_program(struct interpreter *run, struct cursor program, uint32_t size)
{
    const char *fault = NULL;
    while (!fault && bytes_left(&program) &&
           (run->position < run->skipped || run->position - run->skipped < size)) {
        fault = run_instruction(run, &program);
        if (run->steps->count > LIMIT_FRAME_STEPS)
            return "has more rules than the limit on frame steps";
    }
    return program.overrun ? entry_cut_short : fault;
}

static const char *run_fde(const struct fde *fde, uint64_t address, uint32_t size,
                           step_vector *steps)
{
    const struct host *host = jitsym__host();
    if (!host)
        return NULL;
    if (fde->cie.return_column != host->return_column)
        return "is for another host, by its return address column";

    struct interpreter run = {&fde->cie, steps, .skipped = address - fde->start,
                              .rules = {host->stack_register, host->pushed_by_call, {0}}};
    for (size_t reg = 0; reg < FRAME_REGISTERS; reg++)
        run.rules.saved[reg] = NOT_SAVED;
    if (host->pushed_by_call)
        run.rules.saved[host->return_column] = -host->pushed_by_call;
    run.initial = run.rules;
    const char *fault = run_program(&run, fde->cie.program, size);
    run.initial = run.rules;
    return fault ? fault : run_program(&run, fde->program, size);
}

const char *jitsym__cfi_reader_read(struct cursor entries, uint64_t address, uint32_t size,
                                    step_vector *steps)
{
    const struct cfi_table table = {entries, .address = (uintptr_t)entries.at};
    struct fde fde;
    const char *fault = find_covering_fde(&table, &fde, address);
    return fault ? fault : run_fde(&fde, address, size, steps);
}

const char *jitsym__cfi_reader_list(struct cfi_table *table)
{
    size_t offset;
    struct cfi_entry entry;
    for (struct cursor rest = table->entries; take_next_fde(table, &rest, &entry, &offset);) {
        struct fde fde;
        const char *fault = read_fde(table, &fde, entry);
        if (fault)
            return fault;
        if (fde.size)
            vector_push(&table->fdes,
                        (struct listed_fde){{fde.start, fde.start + fde.size}, offset});
    }
    vector_sort(&table->fdes, compare_addresses);
    return NULL;
}

uint16_t jitsym__cfi_reader_read_listed(const struct cfi_table *table, struct range code,
                                        step_vector *steps)
{
    const struct listed_fde *last = vector_last_at_or_below(&table->fdes, code.end - 1);
    if (!last || last->code.end <= code.start)
        return 0;
    /* If the last FDE in the function starts later than that does, no single one describes it. */
    struct fde fde;
    bool is_known = last->code.start <= code.start &&
                    !read_fde(table, &fde, cfi_entry_at(table, last->offset)) &&
                    !run_fde(&fde, code.start, code.end - code.start, steps);
    return is_known ? BLOCK_OWN_FRAME : BLOCK_UNKNOWN_FRAME;
}
