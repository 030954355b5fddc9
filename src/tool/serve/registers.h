/* A CPU's registers, by their index in the model. Values are in the guest's byte order. */
#ifndef JITSYM_TOOL_SERVE_REGISTERS_H
#define JITSYM_TOOL_SERVE_REGISTERS_H

#include "tool/serve/target.h"

/* False if it is unavailable. */
bool registers_read(struct target *target, struct cpu *cpu, size_t index, unsigned char *out);

/* Its lowest 8 bytes. The index may be out of range. */
bool registers_read_number(struct target *target, struct cpu *cpu, size_t index, uint64_t *value);

/* Returns NULL, or why the write could not be sure to take effect. */
const char *registers_write(struct target *target, struct cpu *cpu, size_t index,
                            const unsigned char *bytes);

/* Whether it is the PC or the stack pointer, one of which every call, `return` and `jump` writes.
 */
bool registers_is_of_control(const struct model *model, size_t index);

/* Stores the PC of a CPU that `is_changed`, for the dispatcher to find. */
void registers_store_pc(struct target *target, struct cpu *cpu);

#endif
