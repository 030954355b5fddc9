/* Writes what is known at each instruction of a guest's functions as a .debug_frame. */
#include <dwarf.h>

#include "elf/encoding.h"
#include "tool/serve/symbol_files/code_flow.h"
#include "tool/serve/symbol_files/elf_draft.h"
#include "tool/tool.h"
#include "util/cursor.h"

enum {
    LARGEST_FUNCTION = 256 << 10, /* in bytes; a list without sizes can make one seem endless */
    SMALLEST_PAGE = 1024
};

/* Not every <elf.h> has these parts of e_flags. */
enum {
    MIPS_ABI_MASK = 0xf000,
    MIPS_ABI_O64 = 0x2000,
    MIPS_ABI_EABI64 = 0x4000,
    MIPS_HAS_MICROMIPS = 0x02000000
};

struct rule {
    enum {
        RULE_SAME,
        RULE_LOST,
        RULE_REGISTER,
        RULE_SAVED,
        RULE_SAVED_HALF /* 32-bit code has saved the low half of a 64-bit register */
    } kind;
    int32_t number; /* a register, or an offset from the CFA */
};

struct row {
    int base;
    int64_t offset; /* of the CFA from that register */
    struct rule rules[REGISTER_COUNT];
};

struct frame_writer {
    struct elf_draft draft;
    const struct convention *convention;
    uint8_t register_size; /* as gdb sees it */
    struct buffer out;
    /* These describe the entry that is being written, if one is. */
    bool is_in_entry;
    size_t entry_offset;
    uint64_t entry_start, row_start;
    struct row row;
};

/* The entries of one function, within the writer's output. */
struct written_function {
    uint64_t start, end;
    size_t offset, size;
};

typedef VECTOR(struct written_function) written_function_vector;

static const struct convention *convention_of(const struct elf_identity *identity)
{
    if (identity->machine == EM_PPC || identity->machine == EM_PPC64)
        return identity->word_size == 8 ? &powerpc64_convention : &powerpc32_convention;
    /* Release 6 and microMIPS have other encodings. */
    bool is_usual = (identity->flags & EF_MIPS_ARCH) <= EF_MIPS_ARCH_64R2 &&
                    !(identity->flags & MIPS_HAS_MICROMIPS);
    return identity->machine == EM_MIPS && is_usual ? &mips_convention : NULL;
}

bool symbol_files_has_frame_rules(const struct elf_identity *identity)
{
    return convention_of(identity);
}

static int dwarf_number(const struct frame_writer *writer, int number)
{
    if (number == writer->convention->link)
        return writer->convention->links_dwarf_number;
    return number == POWERPC_R0 ? 0 : number;
}

static uint8_t register_size_of(const struct elf_identity *identity)
{
    uint32_t abi = identity->flags & MIPS_ABI_MASK;
    bool is_wide = identity->flags & EF_MIPS_ABI2 || abi == MIPS_ABI_O64 || abi == MIPS_ABI_EABI64;
    return identity->machine == EM_MIPS && is_wide ? 8 : identity->word_size;
}

static struct rule rule_for(const struct frame_writer *writer, const struct frame_state *state,
                            int number)
{
    struct save_slot slot = state->slots[number];
    if (slot.size && slot.size < writer->register_size)
        return (struct rule){RULE_SAVED_HALF, slot.offset};
    if (slot.size) {
        int low_half = writer->draft.identity.is_big_endian ? slot.size - writer->register_size : 0;
        return (struct rule){RULE_SAVED, slot.offset + low_half};
    }
    int holder = state_holder(state, number);
    if (holder == NO_REGISTER)
        return (struct rule){RULE_LOST, 0};
    return holder == number ? (struct rule){RULE_SAME, 0} : (struct rule){RULE_REGISTER, holder};
}

static void put_saved_half(struct frame_writer *writer, int32_t offset)
{
    /* The expression's stack starts with the CFA on it. */
    const unsigned char load[] = {DW_OP_plus, DW_OP_deref_size, 4};
    const unsigned char extend[] = {DW_OP_const1u, 32, DW_OP_shl, DW_OP_const1u, 32, DW_OP_shra};
    struct buffer expression = {0};
    put_u8(&expression, DW_OP_consts);
    put_sleb(&expression, offset);
    put_bytes(&expression, load, sizeof load);
    if (writer->convention->extends_signs)
        put_bytes(&expression, extend, sizeof extend);
    put_uleb(&writer->out, expression.size);
    put_buffer(&writer->out, &expression);
    buffer_free(&expression);
}

static void put_rule(struct frame_writer *writer, int number, struct rule rule)
{
    static const uint8_t opcodes[] = {[RULE_SAME] = DW_CFA_same_value,
                                      [RULE_LOST] = DW_CFA_undefined,
                                      [RULE_REGISTER] = DW_CFA_register,
                                      [RULE_SAVED] = DW_CFA_offset_extended_sf,
                                      [RULE_SAVED_HALF] = DW_CFA_val_expression};
    put_u8(&writer->out, opcodes[rule.kind]);
    put_uleb(&writer->out, dwarf_number(writer, number));
    if (rule.kind == RULE_REGISTER)
        put_uleb(&writer->out, dwarf_number(writer, rule.number));
    else if (rule.kind == RULE_SAVED)
        put_sleb(&writer->out, rule.number);
    else if (rule.kind == RULE_SAVED_HALF)
        put_saved_half(writer, rule.number);
}

/* Pads the record that starts there, and fills in its length. */
static void end_record(struct frame_writer *writer, size_t start)
{
    put_padding(&writer->out, start, writer->draft.identity.word_size);
    require_memory(!writer->out.failed);
    draft_store_number(&writer->draft, writer->out.data + start,
                       writer->out.size - start - sizeof(uint32_t), sizeof(uint32_t));
}

static void put_common_entry(struct frame_writer *writer)
{
    struct buffer *out = &writer->out;
    put_u32(out, 0);                                     /* length */
    put_u32(out, UINT32_MAX);                            /* CIE_id */
    put_u8(out, 1);                                      /* version */
    put_string(out, "");                                 /* augmentation */
    put_uleb(out, 1);                                    /* code_alignment_factor */
    put_sleb(out, 1);                                    /* data_alignment_factor */
    put_u8(out, writer->convention->links_dwarf_number); /* return_address_register */
    put_u8(out, DW_CFA_def_cfa);
    put_uleb(out, writer->convention->stack_pointer);
    put_uleb(out, 0);
    for (int i = 0; i < REGISTER_COUNT; i++) {
        if (is_preserved(writer->convention, i))
            put_rule(writer, i, (struct rule){RULE_SAME, 0});
    }
    end_record(writer, 0);
}

static void begin_entry(struct frame_writer *writer, uint64_t start)
{
    uint8_t word_size = writer->draft.identity.word_size;
    writer->is_in_entry = true;
    writer->entry_offset = writer->out.size;
    writer->entry_start = writer->row_start = start;
    writer->row = (struct row){.base = writer->convention->stack_pointer};
    put_u32(&writer->out, 0);                                         /* length */
    put_u32(&writer->out, 0);                                         /* CIE_pointer */
    draft_put_number(&writer->draft, &writer->out, start, word_size); /* initial_location */
    put_zeros(&writer->out, word_size);                               /* address_range */
}

static void end_entry(struct frame_writer *writer, uint64_t end)
{
    if (!writer->is_in_entry)
        return;
    writer->is_in_entry = false;
    end_record(writer, writer->entry_offset);
    uint8_t word_size = writer->draft.identity.word_size;
    size_t address_range = writer->entry_offset + 2 * sizeof(uint32_t) + word_size;
    draft_store_number(&writer->draft, writer->out.data + address_range, end - writer->entry_start,
                       word_size);
}

static void advance(struct frame_writer *writer, uint64_t address)
{
    uint64_t distance = address - writer->row_start;
    writer->row_start = address;
    if (distance > DW_CFA_OPERAND_MASK) {
        put_u8(&writer->out, DW_CFA_advance_loc4);
        draft_put_number(&writer->draft, &writer->out, distance, sizeof(uint32_t));
    } else if (distance) {
        put_u8(&writer->out, DW_CFA_advance_loc | distance);
    }
}

static void put_cfa(struct frame_writer *writer, int base, int64_t offset)
{
    if (base == BACK_CHAIN) {
        const unsigned char expression[] = {DW_OP_breg0 + writer->convention->stack_pointer, 0,
                                            DW_OP_deref};
        put_u8(&writer->out, DW_CFA_def_cfa_expression);
        put_uleb(&writer->out, sizeof expression);
        put_bytes(&writer->out, expression, sizeof expression);
    } else {
        put_u8(&writer->out, DW_CFA_def_cfa_sf);
        put_uleb(&writer->out, dwarf_number(writer, base));
        put_sleb(&writer->out, offset);
    }
}

/* An entry ends where the CFA cannot be found, which leaves gdb to its own guess there. */
static void put_row(struct frame_writer *writer, uint64_t address, const struct frame_state *state)
{
    if (!state || state_base(state) == NO_REGISTER) {
        end_entry(writer, address);
        return;
    }
    if (!writer->is_in_entry)
        begin_entry(writer, address);
    struct row *row = &writer->row;
    int base = state_base(state);
    int64_t offset = base == BACK_CHAIN ? 0 : -(int64_t)state->values[base].number;
    if (base != row->base || offset != row->offset) {
        advance(writer, address);
        put_cfa(writer, row->base = base, row->offset = offset);
    }
    for (int i = 0; i < REGISTER_COUNT; i++) {
        struct rule rule =
            is_preserved(writer->convention, i) ? rule_for(writer, state, i) : row->rules[i];
        if (rule.kind != row->rules[i].kind || rule.number != row->rules[i].number) {
            advance(writer, address);
            put_rule(writer, i, row->rules[i] = rule);
        }
    }
}

/* gdb looks a caller up by the byte before its return address. By then the callee is running. */
static void put_call(struct frame_writer *writer, uint64_t return_address,
                     const struct code_step *call)
{
    struct frame_state state = flow_after(call, true);
    state_call(&state, NO_CALL);
    put_row(writer, return_address - 1, &state);
}

static void put_function(struct frame_writer *writer, const struct function_code *function)
{
    uint64_t address = function->start;
    const struct code_step *transfer = NULL; /* whose delay slot comes next */
    FOR_EACH (step, &function->steps) {
        if (transfer) {
            struct frame_state state = flow_after(transfer, false);
            if (step->is_reached)
                state_join(&state, &step->before);
            put_row(writer, address, &state);
        } else {
            put_row(writer, address, step->is_reached ? &step->before : NULL);
        }
        address += INSTRUCTION_SIZE;
        const struct code_step *own =
            step->is_reached && is_transfer(&step->instruction) ? step : NULL;
        const struct code_step *ending = writer->convention->delay_slots ? transfer : own;
        if (ending && ending->instruction.operation == OP_CALL)
            put_call(writer, address, ending);
        transfer = writer->convention->delay_slots ? own : NULL;
    }
    end_entry(writer, address);
}

/* It ends where memory does. Zeros at its end are padding, or code that is not there yet. */
static void read_function(struct function_code *function, uint64_t start, uint64_t size,
                          bool is_big_endian, struct code_reader reader)
{
    function->start = start;
    function->steps.count = 0;
    size_t zeros = 0;
    for (uint64_t at = start, part; at - start < size; at += part) {
        unsigned char bytes[SMALLEST_PAGE];
        part = SMALLEST_PAGE - at % SMALLEST_PAGE;
        part = part < size - (at - start) ? part : size - (at - start);
        if (!reader.read(reader.data, at, bytes, part))
            break;
        struct cursor code = {.at = bytes,
                              .end = bytes + part,
                              .swapped = is_big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)};
        for (uint64_t address = at; bytes_left(&code) >= INSTRUCTION_SIZE;
             address += INSTRUCTION_SIZE) {
            uint32_t word = take_u32(&code);
            zeros = word ? 0 : zeros + 1;
            append(&function->steps,
                   (struct code_step){.instruction = function->convention->decode(word, address)});
        }
    }
    function->steps.count -= zeros;
    if (zeros && function->steps.count && is_transfer(&vector_last(&function->steps).instruction))
        function->steps.count += function->convention->delay_slots;
}

/* A name at which another function goes on with its frame in place is only a label in that one. */
static void keep_true_functions(struct frame_writer *writer, size_t common_size,
                                const written_function_vector *functions,
                                address_vector *continuations)
{
    struct buffer kept = {0};
    put_bytes(&kept, writer->out.data, common_size);
    vector_sort(continuations, compare_addresses);
    FOR_EACH (function, functions) {
        const uint64_t *last = vector_last_at_or_below(continuations, function->start);
        if (!last || *last != function->start)
            put_bytes(&kept, writer->out.data + function->offset, function->size);
    }
    buffer_free(&writer->out);
    writer->out = kept;
}

static void put_functions(struct frame_writer *writer, const named_range_vector *names,
                          struct code_reader reader)
{
    size_t common_size = writer->out.size;
    struct function_code function = {.convention = writer->convention};
    written_function_vector written = {0};
    address_vector continuations = {0};
    FOR_EACH (name, names) {
        /* An odd address is that of MIPS16 code. Entries must not overlap, as aliases would. */
        if (name->is_data || name->start % INSTRUCTION_SIZE || name->end <= name->start ||
            (written.count && name->start < vector_last(&written).end))
            continue;
        uint64_t size = name->end - name->start;
        read_function(&function, name->start, size < LARGEST_FUNCTION ? size : LARGEST_FUNCTION,
                      writer->draft.identity.is_big_endian, reader);
        if (!function.steps.count || !flow_follow(&function, &continuations))
            continue;
        size_t offset = writer->out.size;
        put_function(writer, &function);
        uint64_t end = name->start + function.steps.count * INSTRUCTION_SIZE;
        append(&written,
               (struct written_function){name->start, end, offset, writer->out.size - offset});
    }
    keep_true_functions(writer, common_size, &written, &continuations);
    vector_free(&function.steps);
    vector_free(&written);
    vector_free(&continuations);
}

const char *symbol_files_write_frame_rules(const char *path, const struct elf_identity *identity,
                                           const named_range_vector *names,
                                           struct code_reader reader)
{
    if (!symbol_files_has_frame_rules(identity))
        return "frame rules can be worked out only for PowerPC, and MIPS up to release 5";
    struct frame_writer writer = {.convention = convention_of(identity),
                                  .register_size = register_size_of(identity)};
    draft_begin(&writer.draft, identity, 0);
    put_common_entry(&writer);
    put_functions(&writer, names, reader);
    const GElf_Shdr header = {.sh_type = SHT_PROGBITS, .sh_addralign = identity->word_size};
    draft_set_contents(&writer.draft, draft_add_section(&writer.draft, ".debug_frame", header),
                       &writer.out);
    return draft_finish(&writer.draft, path);
}
