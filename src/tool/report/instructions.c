#include "tool/report/instructions.h"

#include "util/hash.h"

struct dump_load load_of(const struct profile *profile, uint32_t load)
{
    const struct loaded_block *loaded = loaded_block(&profile->dumps, load);
    return read_load(&loaded->dump->reader, loaded->records);
}

void list_host_runs(struct dump_load load, const struct translation *translation,
                    host_run_vector *runs)
{
    bool is_last = translation->end == load.fields.code_size;
    runs->count = 0;
    for (struct jitsym_insn insn = before_instructions(&load); take_instruction(&load, &insn);) {
        const char *text = take_instruction_text(&load, &insn);
        if (insn.host_offset < translation->start)
            continue;
        if (insn.host_offset >= translation->end && !is_last)
            break;
        if (!runs->count && insn.host_offset > translation->start)
            append(runs, (struct host_run){translation->start, .text = ""});
        if (runs->count)
            vector_last(runs).end = insn.host_offset;
        append(runs, (struct host_run){insn.host_offset, 0, insn.guest_pc, text + strspn(text, " "),
                                       .has_pc = !(insn.flags & JITSYM_INSN_NO_PC),
                                       .continues = insn.flags & JITSYM_INSN_CONTINUES});
    }
    if (!runs->count)
        append(runs, (struct host_run){translation->start, .text = ""});
    vector_last(runs).end = translation->end;
}

struct report_row *opcode_of(struct profile *profile, const struct host_run *run)
{
    size_t length = strchrnul(run->text, ' ') - run->text;
    if (!length)
        return NULL;
    uint32_t index = find_or_add_row(&profile->opcodes, hash_words(run->text, length));
    struct report_row *opcode = &profile->opcodes.items[index];
    if (!opcode->name)
        opcode->name = lasting_copy(profile, run->text, length);
    return opcode;
}

uint32_t instruction_of(struct profile *profile, uint32_t translation, const struct host_run *run)
{
    uint32_t block_index = profile->translations.items[translation].block;
    const struct report_row *block = &profile->blocks.items[block_index];
    /* With the text, since a guest may write another instruction to the same place. */
    uint64_t key = run->has_pc ? key_with(key_with(hash_text(EMPTY_HASH, run->text), run->guest_pc),
                                          block->function)
                               : key_with(0, block_index);
    uint32_t index = find_or_add_row(&profile->instructions, key);
    struct report_row *instruction = &profile->instructions.items[index];
    if (!instruction->name) {
        uint64_t pc = run->has_pc ? run->guest_pc : block->guest_pc;
        uint64_t offset = block->function_offset + (pc - block->guest_pc);
        *instruction = (struct report_row){.name = run->text,
                                           .guest_pc = pc,
                                           .function = block->function,
                                           .function_offset = offset <= UINT32_MAX ? offset : 0,
                                           .translation = translation,
                                           .has_pc = run->has_pc};
    }
    return index;
}
