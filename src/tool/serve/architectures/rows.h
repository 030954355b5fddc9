/*
 * How the rows are written. gdb's manual lists the names that each feature must have, under
 * "Standard Target Features". The numbers are DWARF's, from each processor's ABI.
 */
#ifndef JITSYM_TOOL_SERVE_ROWS_H
#define JITSYM_TOOL_SERVE_ROWS_H

#include "tool/serve/architectures/architecture.h"

#include <elf.h>
#include <jitsym.h>

enum {
    UNNUMBERED = JITSYM_NO_NUMBER,
    /* In place of a size in bytes: the row's register_size or float_size. */
    WORD = UINT16_MAX,
    FLOAT = UINT16_MAX - 1
};

/*
 * Registers that are alike, with consecutive numbers. Spaces separate the names in a list, and a
 * range stands for several: "sp r8-10" is sp, r8, r9 and r10.
 */
struct register_bank {
    const char *names;
    uint16_t first_number, size;
    const char *type;        /* NULL: an integer, or for FLOAT a float, of that size */
    const char *other_names; /* in the same order; may be NULL */
    bool is_unsigned;
    enum register_fallback fallback;
};

/* The columns that every bank has. The other fields follow by name. */
#define BANK(names_, first_number_, size_)                                                         \
    .names = (names_), .first_number = (first_number_), .size = (size_)

struct register_feature {
    const char *name;
    const char *group; /* for `info registers GROUP`; NULL: gdb goes by the types */
    const char *types; /* XML that defines the types which gdb has not built in; may be NULL */
    const struct register_bank *banks;
};

#define BANKS(...)                                                                                 \
    .banks = (const struct register_bank[])                                                        \
    {                                                                                              \
        __VA_ARGS__,                                                                               \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }

/* For register_feature.types. */
#define VECTOR_TYPE(id, element, count)                                                            \
    "<vector id='" id "' type='" element "' count='" #count "'/>"
#define UNION_TYPE(id, fields) "<union id='" id "'>" fields "</union>"
#define FIELD(name, type) "<field name='" name "' type='" type "'/>"
#define FLAGS_TYPE(id, bits) "<flags id='" id "' size='4'>" bits "</flags>"
#define BIT(name, place) "<field name='" name "' start='" #place "' end='" #place "'/>"

/* For a thread pointer that gdb has no feature for. */
#define THREAD_FEATURE "org.libjitsym.thread"

/* Each list ends with a row of zeros. */
extern const struct guest_architecture arm_rows[], mips_rows[], powerpc_rows[], riscv_rows[],
    sh_rows[], x86_rows[];

#endif
