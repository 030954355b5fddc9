/*
 * The jitdump layout, for writer and reader: tools/perf/Documentation/jitdump-specification.txt in
 * Linux, and our own tail, which docs/formats.md describes.
 */
#ifndef JITSYM_PERF_JITDUMP_JITDUMP_FORMAT_H
#define JITSYM_PERF_JITDUMP_JITDUMP_FORMAT_H

#include <stdint.h>

enum {
    JITDUMP_MAGIC = 0x4a695444,
    JITDUMP_VERSION = 1,
    JITDUMP_FLAG_ARCH_TIMESTAMP = 1,
    JITDUMP_LARGEST_RECORD = 1 << 30 /* our own limit */
};

/* In the name of a dump that `jitsym record --gdb-objects` has written, after the PID. */
#define JITDUMP_OF_OBJECTS "-gdb"

struct jitdump_header {
    uint32_t magic, version, total_size, elf_mach, pad, pid;
    uint64_t timestamp, flags;
};

enum jitdump_record_id {
    JIT_CODE_LOAD,
    JIT_CODE_MOVE,
    JIT_CODE_DEBUG_INFO,
    JIT_CODE_CLOSE,
    JIT_CODE_UNWINDING_INFO
};

struct jitdump_prefix {
    uint32_t id, total_size;
    uint64_t timestamp;
};

/* Followed by the name and the code. */
struct jitdump_load {
    uint32_t pid, tid;
    uint64_t vma, code_addr, code_size, code_index;
};

/* The format has no record for code that goes. We write a move to address 0 for that. */
struct jitdump_move {
    uint32_t pid, tid;
    uint64_t vma, old_code_addr, new_code_addr, code_size, code_index;
};

struct jitdump_debug {
    uint64_t code_addr, nr_entry;
};

/* Followed by the file's name. */
struct jitdump_line {
    uint64_t code_addr;
    uint32_t line, discrim;
};

/* Followed by .eh_frame, then .eh_frame_hdr. */
struct jitdump_unwinding {
    uint64_t unwinding_size, eh_frame_hdr_size, mapped_size;
};

enum {
    TAIL_MAGIC = 0x6d79734a, /* "Jsym" in a little-endian file */
    TAIL_VERSION = 3,
    TAIL_HAS_GUEST_PC = 1,
    TAIL_CONTINUES = 2, /* the load's name ends in "+0x" and guest_offset */
    TAIL_REPEATS = 4,   /* moved or read again: not a new translation */
    TAIL_HAS_FRAME = 8, /* its steps stand for an unwinding record */
    TAIL_HAS_MODULE = 16,
    TAIL_UNNAMED = 32, /* no symbol covers its guest PC */
    TAIL_TOKEN = 64,   /* it stands for a guest call, and never runs */
    TAIL_HAS_TEXTS = 128,
    TAIL_FLUSH = 256,    /* its record stands for a flush, and belongs to no load */
    TAIL_CALLED = 0x8000 /* it is unnamed, and a function starts at its guest PC */
};

/*
 * After a debug record's last entry. From version 2 on, the instructions and any module follow,
 * and from version 3 on any texts between the two. Then come the mangled name, the inlined calls
 * and the frame steps.
 */
struct jitdump_tail {
    uint32_t magic;
    uint16_t version, flags;
    uint64_t guest_pc;
    uint32_t guest_offset, identity, call_count, step_count;
};

/* Followed by its name. */
struct __attribute__((packed)) jitdump_module {
    uint64_t id, bias;
    uint32_t function_offset;
};

enum {
    SOURCE_MAGIC = 0x6372734a /* "Jsrc" in a little-endian file */
};

/* In a tail's place. A part of the text of the file that the record's entry names follows it. */
struct jitdump_source {
    uint32_t magic, offset, size;
};

/* Followed by its name, mangled name and call file. Offsets count from the load's address. */
struct jitdump_call {
    uint32_t start, end, depth, call_line;
};

#endif
