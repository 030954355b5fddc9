/* The limits that libjitsym(7) states. */
#ifndef JITSYM_UTIL_BOUNDS_H
#define JITSYM_UTIL_BOUNDS_H

enum {
    LIMIT_NAME_LENGTH = 65535,
    LIMIT_BLOCK_SIZE = 256 << 20,
    LIMIT_INSNS = 1 << 20, /* and lines, and inlined calls */
    LIMIT_FRAME_STEPS = 4096,
    LIMIT_CFI_SIZE = 16 << 20,
    LIMIT_REGISTERS = 4096,
    LIMIT_VARIABLES = 16384,
    LIMIT_VARIABLE_USES = 1 << 24, /* a block's variables times its functions and inlined calls */
    LIMIT_REGION_MEBIBYTES = sizeof(void *) == 8 ? 4096 : 512,
    LIMIT_SYMBOLS = 1 << 26,
    LIMIT_MIRRORS = 4096,
    LIMIT_RIVAL_FILES = 1024, /* that are kept as overlays of each other, in one space */
    LIMIT_SYMBOL_FILE = 1 << 30,
    LIMIT_OBJECT_SIZE = 1 << 30,
    LIMIT_MINIDEBUG_SIZE = 256 << 20,
    LIMIT_SOURCE_SIZE = 256 << 20,
    LIMIT_ALL_SOURCES = 1 << 30,
    LIMIT_INSTRUCTION_TEXT = 255,
    LIMIT_INLINE_DEPTH = 255,
    LIMIT_RECORD_SIZE = 128 << 20
};

#endif
