/* The guest's processor, as the debugger is told of it. */
#ifndef JITSYM_TOOL_SERVE_MODEL_H
#define JITSYM_TOOL_SERVE_MODEL_H

#include "tool/process/library.h"
#include "tool/serve/architectures/architecture.h"

/* All zero while no guest is known. */
struct model {
    struct elf_identity identity;
    const struct guest_architecture *architecture;
    described_register_vector registers;
    struct buffer description; /* target.xml */
};

/* With the registers that only this context has. Returns NULL, or why it cannot. */
char *model_make(struct model *model, const struct elf_identity *identity,
                 const struct remote_context *context);
void model_free(struct model *model);

/* Whether the context's machine is a processor of this kind. */
bool model_fits(const struct model *model, const struct remote_context *context);

/* The context's declaration of one of the model's registers, or NULL. */
const struct jitsym_register *model_declaration(const struct model *model, size_t index,
                                                const struct remote_context *context);

/* By gdb's name. SIZE_MAX if there is none. */
size_t model_register_named(const struct model *model, const char *name);

/* Debuggers and emulators may extend the sign of a 32-bit address, and this undoes that. */
static inline uint64_t model_address(const struct model *model, uint64_t address)
{
    return model->identity.word_size == sizeof(uint32_t) ? (uint32_t)address : address;
}

static inline uint64_t model_address_for_gdb(const struct model *model, uint64_t address)
{
    return architecture_extends_addresses(&model->identity) ? (uint64_t)(int32_t)address
                                                            : model_address(model, address);
}

static inline uint64_t model_code_address(const struct model *model, uint64_t address)
{
    return model_address(model, address) & ~(uint64_t)model->architecture->has_mode_bit;
}

/* Between a number and its bytes in the guest's order. Bytes past the eighth are 0, or ignored. */
uint64_t model_number(const struct model *model, const unsigned char *bytes, size_t size);
void model_store_number(const struct model *model, unsigned char *bytes, size_t size,
                        uint64_t value);

#endif
