/* Writes what is known at each instruction of a function as entries of a .debug_frame. */
#ifndef JITSYM_TOOL_SERVE_SYMBOL_FILES_FRAME_ENTRIES_H
#define JITSYM_TOOL_SERVE_SYMBOL_FILES_FRAME_ENTRIES_H

#include "tool/serve/symbol_files/code_flow.h"
#include "tool/serve/symbol_files/elf_draft.h"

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

/* This comes first. The other entries refer to nothing else, so any of them can be left out. */
void frame_entries_put_common(struct frame_writer *writer);

void frame_entries_put_function(struct frame_writer *writer, const struct function_code *function);

#endif
