#include "tool/shadow/riscv_rows.h"

#include "tool/shadow/riscv_decode.h"

enum {
    LARGEST_FUNCTION = 1 << 20
};

/* What an integer register is known to hold. */
struct value {
    enum {
        UNKNOWN,
        CONSTANT,
        NEAR_CFA
    } kind;
    int32_t number; /* the constant, or the distance from the CFA */
};

/* Before an instruction. */
struct state {
    struct frame_row row;
    struct value values[RISCV_F0];
};

typedef VECTOR(struct state) state_vector;

struct walk {
    const struct abi *abi;
    const unsigned char *code;
    uint64_t start, end;
    struct frame_row *rows; /* for each halfword; start 0: not reached */
    /* A call may never return, so what follows it is believed only if no other way leads there. */
    state_vector sure, after_calls;
    struct state at_table_jump; /* the targets of a jump through a table are not known */
};

static const unsigned char *code_of(const struct shadow *shadow, const struct symbol *function)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(shadow->program.elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
            function->start < header.sh_addr)
            continue;
        const Elf_Data *data = elf_rawdata(section, NULL);
        if (data && data->d_buf && function->end - header.sh_addr <= data->d_size)
            return (const unsigned char *)data->d_buf + (function->start - header.sh_addr);
    }
    return NULL;
}

/* Where the row notes the caller's value of a register, or NULL if that does not matter. */
static int32_t *slot_of(const struct walk *walk, struct state *state, unsigned number)
{
    int kept = abi_kept_index(walk->abi, number);
    if (number == RISCV_RA)
        return &state->row.return_offset;
    return kept < 0 ? NULL : &state->row.saved[kept];
}

static struct value sum_of(struct value a, struct value b, int32_t immediate)
{
    if (!a.kind || !b.kind || (a.kind == NEAR_CFA && b.kind == NEAR_CFA))
        return (struct value){UNKNOWN, 0};
    return (struct value){a.kind > b.kind ? a.kind : b.kind,
                          (int32_t)((uint32_t)a.number + (uint32_t)b.number + (uint32_t)immediate)};
}

static void write_register(const struct walk *walk, struct state *state, unsigned number,
                           struct value value)
{
    int32_t *slot = slot_of(walk, state, number);
    if (slot && *slot == STILL_IN_REGISTER)
        *slot = LOST;
    if (number != RISCV_ZERO && number < RISCV_F0)
        state->values[number] = value;
}

static void apply(const struct walk *walk, struct state *state, struct riscv_instruction step)
{
    const struct value unknown = {UNKNOWN, 0};
    struct value address =
        sum_of(state->values[step.source], state->values[RISCV_ZERO], step.immediate);
    int32_t *slot = slot_of(walk, state, step.effect == RISCV_SAVES ? step.second : step.target);
    if (step.effect == RISCV_SAVES && slot && *slot == STILL_IN_REGISTER &&
        address.kind == NEAR_CFA)
        *slot = address.number;
    if (step.effect == RISCV_ADDS)
        write_register(walk, state, step.target, sum_of(address, state->values[step.second], 0));
    else
        write_register(walk, state, step.target, unknown);
    if (step.effect == RISCV_LOADS && slot && address.kind == NEAR_CFA && *slot == address.number)
        *slot = STILL_IN_REGISTER;

    for (unsigned number = 1; step.effect == RISCV_CALLS && number < RISCV_F0; number++) {
        /* A call that links elsewhere is to a routine that builds the frame. */
        if (step.target != RISCV_RA ||
            (number != RISCV_SP && abi_kept_index(walk->abi, number) < 0))
            state->values[number] = unknown;
    }
}

static struct frame_row row_in(const struct state *state)
{
    struct frame_row row = state->row;
    row.cfa_register = state->values[RISCV_SP].kind == NEAR_CFA ? RISCV_SP : RISCV_FP;
    row.cfa_offset = (int32_t) - (uint32_t)state->values[row.cfa_register].number;
    if (state->values[row.cfa_register].kind != NEAR_CFA || row.return_offset == LOST)
        return (struct frame_row){.start = row.start, .cfa_register = NO_REGISTER};
    return row;
}

static uint32_t word_at(const struct walk *walk, uint64_t address)
{
    uint32_t word = 0;
    memcpy(&word, walk->code + (address - walk->start), walk->end - address < 4 ? 2 : 4);
    return word;
}

static struct frame_row *row_at(const struct walk *walk, uint64_t address)
{
    bool is_inside = address >= walk->start && address + 2 <= walk->end;
    return is_inside ? &walk->rows[(address - walk->start) / 2] : NULL;
}

static void follow(struct walk *walk, struct state state)
{
    for (struct frame_row *row; (row = row_at(walk, state.row.start)) && !row->start;) {
        *row = row_in(&state);
        uint32_t word = word_at(walk, row->start);
        const struct riscv_instruction step = riscv_decode(word);
        apply(walk, &state, step);
        state.row.start = row->start + step.immediate;
        if (step.effect == RISCV_BRANCHES || step.effect == RISCV_JUMPS)
            append(&walk->sure, state);
        state.row.start = row->start + riscv_size(word);
        if (step.effect == RISCV_CALLS)
            append(&walk->after_calls, state);
        if (step.effect == RISCV_LEAVES && step.source != RISCV_RA &&
            row->cfa_offset >= row_in(&walk->at_table_jump).cfa_offset)
            walk->at_table_jump = state;
        if (step.effect > RISCV_BRANCHES)
            return;
    }
}

static void follow_all(struct walk *walk, struct state state)
{
    append(&walk->sure, state);
    while (walk->sure.count || walk->after_calls.count) {
        state_vector *waiting = walk->sure.count ? &walk->sure : &walk->after_calls;
        follow(walk, waiting->items[--waiting->count]);
    }
}

bool riscv_rows_add(const struct shadow *shadow, const struct symbol *function, row_vector *rows)
{
    struct walk walk = {shadow->abi, code_of(shadow, function), function->start,
                        .end = function->end};
    /* A cold part is entered in the middle of its function. */
    if (!walk.code || !walk.start || walk.end - walk.start - 2 > LARGEST_FUNCTION ||
        strstr(function->name.symbol, ".cold"))
        return false;
    walk.rows = allocate((walk.end - walk.start) / 2, sizeof *walk.rows);
    const struct state entry = {rows_at_entry(shadow->abi, walk.start),
                                {[RISCV_ZERO] = {CONSTANT, 0}, [RISCV_SP] = {NEAR_CFA, 0}}};
    follow_all(&walk, entry);

    for (uint64_t address = walk.start; row_at(&walk, address);
         address += riscv_size(word_at(&walk, address))) {
        struct state target = walk.at_table_jump;
        target.row.start = address;
        if (!row_at(&walk, address)->start)
            follow_all(&walk, target);
        rows_add(rows, row_at(&walk, address));
    }
    free(walk.rows);
    vector_free(&walk.sure);
    vector_free(&walk.after_calls);
    return true;
}
