/* All that the server knows of a guest's processor. Each architecture is a row. */
#ifndef JITSYM_TOOL_SERVE_ARCHITECTURE_H
#define JITSYM_TOOL_SERVE_ARCHITECTURE_H

#include "util/vector.h"

#include <elf.h>

/* Bits of e_flags that not every <elf.h> has. */
enum {
    RISCV_COMPRESSED = 1,
    RISCV_FLOATS_SINGLE = 2,
    RISCV_FLOATS_DOUBLE = 4,
    RISCV_FLOATS_MASK = 6
};

/* As in an ELF header. */
struct elf_identity {
    uint16_t machine;
    uint8_t word_size; /* in bytes */
    bool is_big_endian;
    uint32_t flags; /* e_flags; 0 for a guest without an ELF file */
};

/* Whether gdb extends the sign of its 32-bit addresses. */
static inline bool architecture_extends_addresses(const struct elf_identity *identity)
{
    return identity->machine == EM_MIPS && identity->word_size == sizeof(int32_t);
}

enum {
    LARGEST_REGISTER = 64 /* in bytes */
};

/* What a register is where the emulator has not declared it. */
enum register_fallback {
    FALLBACK_UNAVAILABLE,
    FALLBACK_PC,      /* the guest's PC, whether it is declared or not */
    FALLBACK_ZERO,    /* it reads as 0, and writes change nothing */
    FALLBACK_IGNORED, /* it is unavailable, and takes the writes that gdb makes on its own */
    FALLBACK_ARM_MODE /* cpsr, with only the Thumb bit made up from the guest's symbols */
};

/* One of the registers that the debugger is told of. Its index is its number in packets. */
struct described_register {
    char name[32];       /* gdb's */
    char other_name[16]; /* that an emulator may have for it; may be empty */
    const char *feature, *type;
    const char *role; /* lldb's, such as "sp"; may be NULL */
    uint16_t size;    /* in bytes */
    uint16_t number;  /* DWARF's, or JITSYM_NO_NUMBER */
    enum register_fallback fallback;
    bool is_needed_at_stops; /* gdb asks for it at once, so the stop reply carries it */
};

typedef VECTOR(struct described_register) described_register_vector;

/* Where thread-local variables are, from the thread pointer. */
struct tls_layout {
    const char *pointer; /* gdb's name for that register */
    /* If so, the program's variables end at the pointer. If not, they follow a header. */
    bool lies_below;
    uint16_t header_size;
    uint16_t pointer_bias; /* how far the pointer lies past the start of that header */
    int32_t vector_offset; /* of the word that points to glibc's table of each library's block */
};

/* gdb's names of the registers to which lldb gives a role, besides the PC and the stack pointer. */
struct register_roles {
    const char *frame_pointer, *return_address, *flags;
    const char *arguments; /* a list of names, as in rows.h */
};

enum {
    MOST_FEATURES = 5
};

struct guest_architecture {
    uint16_t machine;
    uint8_t word_size;
    bool is_usually_big_endian; /* for a machine that says no byte order */
    uint8_t longest_instruction;
    bool has_mode_bit;        /* the lowest bit of a code address selects an instruction set */
    bool watches_stop_after;  /* gdb expects a watchpoint to stop after the instruction */
    bool has_fixed_registers; /* gdb takes no list of them, so the emulator's own cannot be added */
    const char *stack_pointer; /* gdb's name */
    /* The size of the branch with a delay slot whose first bytes these 4 are, or 0. May be NULL. */
    size_t (*delayed_branch_size)(const unsigned char *code, bool is_big_endian);
    struct tls_layout tls;

    /* The rest is private to this folder. */
    bool (*accepts_flags)(uint32_t flags); /* NULL: any. The first row that fits is taken. */
    const char *gdb_name;
    const char *little_endian_triple, *big_endian_triple; /* NULL: it has no such byte order */
    uint8_t register_size, float_size; /* for banks that leave their size to the row */
    const struct register_feature *features[MOST_FEATURES];
    struct register_roles roles;
};

/* NULL if it has no row. */
const struct guest_architecture *architecture_find(const struct elf_identity *identity);

/* Appends the registers that gdb expects of it, and more that emulators often have. */
void architecture_list_registers(const struct guest_architecture *architecture,
                                 const struct elf_identity *identity,
                                 described_register_vector *registers);

/* Appends target.xml. A register whose `feature` is NULL is the emulator's own; those come last. */
void architecture_put_description(struct buffer *out, const struct guest_architecture *architecture,
                                  const struct elf_identity *identity,
                                  const described_register_vector *registers);

/* For lldb, such as "mipsel-unknown-linux-gnu". */
const char *architecture_triple(const struct guest_architecture *architecture,
                                const struct elf_identity *identity);

#endif
