#include "guest/formats/elf/object/parts.h"

#include <elf.h>

/* Newer than some systems' <elf.h>. */
enum {
    RISCV_SET_ULEB128 = 60,
    RISCV_SUB_ULEB128 = 61
};

/* Those that are ignored give offsets of thread-local variables, which no debugger finds in a JIT.
 */
static const struct relocation_type relocation_types[] = {
    {EM_X86_64, R_X86_64_64, 64, RELOCATION_SETS},
    {EM_X86_64, R_X86_64_32, 32, RELOCATION_SETS},
    {EM_X86_64, R_X86_64_32S, 32, RELOCATION_SETS},
    {EM_X86_64, R_X86_64_PC64, 64, RELOCATION_SETS_DISTANCE},
    {EM_X86_64, R_X86_64_PC32, 32, RELOCATION_SETS_DISTANCE},
    {EM_X86_64, R_X86_64_DTPOFF64, 64, RELOCATION_IGNORED},
    {EM_X86_64, R_X86_64_DTPOFF32, 32, RELOCATION_IGNORED},

    {EM_386, R_386_32, 32, RELOCATION_SETS},
    {EM_386, R_386_PC32, 32, RELOCATION_SETS_DISTANCE},
    {EM_386, R_386_TLS_LDO_32, 32, RELOCATION_IGNORED},

    {EM_AARCH64, R_AARCH64_ABS64, 64, RELOCATION_SETS},
    {EM_AARCH64, R_AARCH64_ABS32, 32, RELOCATION_SETS},
    {EM_AARCH64, R_AARCH64_PREL64, 64, RELOCATION_SETS_DISTANCE},
    {EM_AARCH64, R_AARCH64_PREL32, 32, RELOCATION_SETS_DISTANCE},

    {EM_ARM, R_ARM_ABS32, 32, RELOCATION_SETS},
    {EM_ARM, R_ARM_REL32, 32, RELOCATION_SETS_DISTANCE},
    {EM_ARM, R_ARM_TLS_LDO32, 32, RELOCATION_IGNORED},

    {EM_PPC64, R_PPC64_ADDR64, 64, RELOCATION_SETS},
    {EM_PPC64, R_PPC64_ADDR32, 32, RELOCATION_SETS},
    {EM_PPC64, R_PPC64_REL64, 64, RELOCATION_SETS_DISTANCE},
    {EM_PPC64, R_PPC64_REL32, 32, RELOCATION_SETS_DISTANCE},
    {EM_PPC64, R_PPC64_DTPREL64, 64, RELOCATION_IGNORED},

    {EM_S390, R_390_64, 64, RELOCATION_SETS},
    {EM_S390, R_390_32, 32, RELOCATION_SETS},
    {EM_S390, R_390_PC64, 64, RELOCATION_SETS_DISTANCE},
    {EM_S390, R_390_PC32, 32, RELOCATION_SETS_DISTANCE},
    {EM_S390, R_390_TLS_LDO64, 64, RELOCATION_IGNORED},

    /*
     * RISC-V gives a distance as a pair. The first adds to a field that the assembler has left 0,
     * so to set the field does the same, and is still right if the JIT has applied the pair.
     */
    {EM_RISCV, R_RISCV_64, 64, RELOCATION_SETS},
    {EM_RISCV, R_RISCV_32, 32, RELOCATION_SETS},
    {EM_RISCV, R_RISCV_32_PCREL, 32, RELOCATION_SETS_DISTANCE},
    {EM_RISCV, R_RISCV_ADD64, 64, RELOCATION_SETS},
    {EM_RISCV, R_RISCV_ADD32, 32, RELOCATION_SETS},
    {EM_RISCV, R_RISCV_ADD16, 16, RELOCATION_SETS},
    {EM_RISCV, R_RISCV_ADD8, 8, RELOCATION_SETS},
    {EM_RISCV, R_RISCV_SET32, 32, RELOCATION_SETS},
    {EM_RISCV, R_RISCV_SET16, 16, RELOCATION_SETS},
    {EM_RISCV, R_RISCV_SET8, 8, RELOCATION_SETS},
    {EM_RISCV, R_RISCV_SET6, 6, RELOCATION_SETS},
    {EM_RISCV, R_RISCV_SUB64, 64, RELOCATION_SUBTRACTS},
    {EM_RISCV, R_RISCV_SUB32, 32, RELOCATION_SUBTRACTS},
    {EM_RISCV, R_RISCV_SUB16, 16, RELOCATION_SUBTRACTS},
    {EM_RISCV, R_RISCV_SUB8, 8, RELOCATION_SUBTRACTS},
    {EM_RISCV, R_RISCV_SUB6, 6, RELOCATION_SUBTRACTS},
    /* The assembler has written these distances, which hold unless a linker shortens the code. */
    {EM_RISCV, RISCV_SET_ULEB128, 8, RELOCATION_IGNORED},
    {EM_RISCV, RISCV_SUB_ULEB128, 8, RELOCATION_IGNORED},
};

const struct relocation_type *jitsym__relocation_types_find(uint16_t machine, uint32_t number)
{
    for (size_t i = 0; i < COUNT_OF(relocation_types); i++) {
        if (relocation_types[i].machine == machine && relocation_types[i].number == number)
            return &relocation_types[i];
    }
    return NULL;
}
