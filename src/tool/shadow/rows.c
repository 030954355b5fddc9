#include "tool/shadow/rows.h"

#include "tool/shadow/carriers.h"
#include "tool/shadow/riscv_rows.h"

struct frame_row rows_at_entry(const struct abi *abi, uint64_t start)
{
    struct frame_row row = {start, 0, abi->stack_pointer, abi->return_address, STILL_IN_REGISTER,
                            {0}};
    for (size_t i = 0; i < MOST_KEPT; i++)
        row.saved[i] = STILL_IN_REGISTER;
    return row;
}

void rows_add(row_vector *rows, const struct frame_row *row)
{
    const size_t first = offsetof(struct frame_row, cfa_offset);
    const size_t size = offsetof(struct frame_row, saved) + sizeof row->saved - first;
    if (!rows->count ||
        memcmp((const char *)&vector_last(rows) + first, (const char *)row + first, size) != 0)
        append(rows, *row);
}

/* libdw calls a register undefined if nothing mentions it, so the caller says what that means. */
static int32_t offset_of_saved(Dwarf_Frame *frame, int number, int32_t if_undefined)
{
    Dwarf_Op storage[3];
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_frame_register(frame, number, storage, &operations, &count) != 0)
        return LOST;
    if (!count)
        return operations ? if_undefined : STILL_IN_REGISTER;
    if (operations[0].atom != DW_OP_call_frame_cfa || count > 2)
        return LOST;
    if (count == 1)
        return 0;
    return operations[1].atom == DW_OP_plus_uconst ? (int32_t)operations[1].number : LOST;
}

static int32_t offset_of_kept(const struct abi *abi, Dwarf_Frame *frame, unsigned number)
{
    int32_t offset = offset_of_saved(frame, (int)number, STILL_IN_REGISTER);
    unsigned half = 2 * (number - abi->halves.whole);
    if (offset == STILL_IN_REGISTER && number >= abi->halves.whole && half < abi->halves.count)
        return offset_of_saved(frame, (int)(abi->halves.first + half), STILL_IN_REGISTER);
    return offset;
}

static struct frame_row unknown_row(uint64_t start)
{
    return (struct frame_row){.start = start, .cfa_register = NO_REGISTER};
}

static struct frame_row row_of(const struct shadow *shadow, Dwarf_Frame *frame, uint64_t start)
{
    const struct abi *abi = shadow->abi;
    Dwarf_Op *cfa;
    size_t count;
    if (dwarf_frame_cfa(frame, &cfa, &count) != 0 || count != 1 || cfa->atom != DW_OP_bregx ||
        !carriers_find_declared(shadow, cfa->number))
        return unknown_row(start);
    struct frame_row row = rows_at_entry(abi, start);
    row.cfa_register = cfa->number;
    row.cfa_offset = (int32_t)cfa->number2;
    row.return_register = dwarf_frame_info(frame, NULL, NULL, NULL);
    row.return_offset = offset_of_saved(frame, row.return_register, LOST);
    if (row.return_offset == STILL_IN_REGISTER &&
        !carriers_find_declared(shadow, row.return_register))
        return unknown_row(start);
    for (size_t i = 0; i < abi_kept_count(abi); i++)
        row.saved[i] = offset_of_kept(abi, frame, abi->kept[i]);
    return row;
}

/* Each of these two adds the rows from the address on, and returns where they end. */
static uint64_t add_described(const struct shadow *shadow, Dwarf_Frame *frame, uint64_t address,
                              row_vector *rows)
{
    const struct frame_row row = row_of(shadow, frame, address);
    rows_add(rows, &row);
    Dwarf_Addr end = 0;
    dwarf_frame_info(frame, NULL, &end, NULL);
    free(frame);
    return end > address ? end : address + 1;
}

static uint64_t add_undescribed(const struct shadow *shadow, uint64_t address, row_vector *rows)
{
    const struct symbol *function = jitsym__symbols_find(&shadow->module.symbols, address);
    /* Compilers for RISC-V often write none for C code, and so it is in its C library. */
    if (shadow->abi->machine == EM_RISCV && function && function->start == address &&
        riscv_rows_add(shadow, function, rows))
        return function->end;
    const struct frame_row row = unknown_row(address);
    rows_add(rows, &row);
    return function && function->start == address && function->sized && function->end > address
               ? function->end
               : address + 1;
}

void rows_read(const struct shadow *shadow, row_vector *rows)
{
    Dwarf_CFI *const tables[] = {shadow->dwarf ? dwarf_getcfi(shadow->dwarf) : NULL,
                                 dwarf_getcfi_elf(shadow->program.elf)};
    uint64_t address = 0;
    FOR_EACH (code, &shadow->module.code) {
        for (address = address > code->start ? address : code->start; address < code->end;) {
            Dwarf_Frame *frame = NULL;
            bool is_found = false;
            for (size_t i = 0; !is_found && i < COUNT_OF(tables); i++)
                is_found = tables[i] && dwarf_cfi_addrframe(tables[i], address, &frame) == 0;
            address = is_found ? add_described(shadow, frame, address, rows)
                               : add_undescribed(shadow, address, rows);
        }
        const struct frame_row end = unknown_row(address);
        rows_add(rows, &end);
    }
}
