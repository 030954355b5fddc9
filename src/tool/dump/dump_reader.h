/* Reads a jitdump of any runtime, in either byte order. */
#ifndef JITSYM_TOOL_DUMP_DUMP_READER_H
#define JITSYM_TOOL_DUMP_DUMP_READER_H

#include "block/block.h"
#include "jitsym.h"
#include "perf/jitdump/jitdump_format.h"
#include "util/cursor.h"
#include "util/vector.h"

struct dump_reader {
    const unsigned char *start;
    struct cursor rest;
    struct jitdump_header header;
    bool shifts_lines;  /* every line's address is too high by the same amount */
    const char *damage; /* a bad header or an impossible size, at damage_offset */
    uint64_t damage_offset;
    const unsigned char *debug, *unwinding; /* records that wait for their load */
};

struct dump_record {
    struct jitdump_prefix prefix;
    uint64_t offset;
    const unsigned char *start;
    struct cursor body;
};

/* A load record with the two that came before it, which may be NULL. */
struct load_records {
    const unsigned char *load, *debug, *unwinding;
};

struct dump_load {
    struct jitdump_load fields;
    const char *name;
    const unsigned char *code;
    struct cursor lines; /* for take_line() */
    uint64_t line_count, line_base;
    bool has_bad_lines;
    struct jitdump_tail tail;   /* from the name, if the dump has none */
    struct cursor instructions; /* for take_instruction() */
    struct cursor texts;        /* for take_instruction_text() */
    struct jitdump_module module;
    const char *module_name; /* NULL: no module */
    const char *linkage;
    struct cursor calls;
    size_t function_length; /* of the name without "+0xOFF" */
    struct cursor eh_frame;
};

/* Part of the text of a file that existed only in memory. */
struct source_part {
    const char *name;
    uint32_t offset;
    struct cursor text;
};

struct dump_line {
    uint64_t address;
    uint32_t line;
    const char *file;
};

/* Sets reader->damage for a bad header. */
void begin_dump(struct dump_reader *reader, struct cursor contents);

/* False at the end, at a cut last record, and at damage. */
bool next_record(struct dump_reader *reader, struct dump_record *record);

/* Call it for each load record, as it comes. */
struct load_records claim_load(struct dump_reader *reader, const struct dump_record *record);

struct dump_load read_load(const struct dump_reader *reader, struct load_records records);
struct jitdump_move read_move(const struct dump_record *record);
struct dump_line take_line(struct cursor *lines);

/* False for any other record. */
bool read_source_part(const struct dump_record *record, struct source_part *part);

bool is_flush_record(const struct dump_record *record);

static inline struct jitsym_insn before_instructions(const struct dump_load *load)
{
    return (struct jitsym_insn){.guest_pc = load->tail.guest_pc};
}

/* Moves `insn` on to the load's next one, if there is one. Offsets count from the load. */
bool take_instruction(struct dump_load *load, struct jitsym_insn *insn);

/* Call it after each take_instruction(), whose flags it completes. Empty if the dump has none. */
const char *take_instruction_text(struct dump_load *load, struct jitsym_insn *insn);

struct function_key {
    const char *name;
    size_t length;
    uint32_t identity;
};

int compare_functions(struct function_key a, struct function_key b);

/* Says what was wrong with a dump that has been read, and returns whether it is damaged. */
bool report_dump(const struct dump_reader *reader, const char *path, size_t bad_line_blocks);

/* frame_reader.c: turns a load's description of its frame back into steps. */

/* From the load's unwinding record or its tail. False if neither has rules that steps can say. */
bool read_frame_steps(const struct dump_load *load, step_vector *steps);

#endif
