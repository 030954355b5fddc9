/*
 * Checks of the caller's structs. Each copies a struct of any released size into today's, or logs
 * the field that is wrong and returns -EINVAL, or -E2BIG past a limit.
 */
#ifndef JITSYM_API_CHECK_H
#define JITSYM_API_CHECK_H

#include "jitsym.h"
#include "util/log.h"

/* Also points the logger at the options' callback, so that later mistakes are reported there. */
int jitsym__check_options(struct jitsym_options *out, const struct jitsym_options *given,
                          struct logger *log);

/*
 * A block has two checks. The first is enough to read its head and frame, and the second adds its
 * name, lines and instructions. Its inlined calls, variables and CFI are checked as they are
 * described.
 */
int jitsym__check_block(struct jitsym_block *out, const struct jitsym_block *given,
                        const struct logger *log);
int jitsym__check_block_contents(const struct jitsym_block *block, const struct logger *log);

int jitsym__check_guest(struct jitsym_guest *out, const struct jitsym_guest *given,
                        const struct logger *log);

int jitsym__check_outputs(const char *field, uint32_t outputs, bool has_observer,
                          const struct logger *log);
int jitsym__check_source(const char *name, const char *text, size_t size, const struct logger *log);
int jitsym__check_symbols(const struct jitsym_symbol *symbols, size_t count,
                          const struct logger *log);

/* Returns what is wrong with the register's description, or NULL if nothing is. */
const char *jitsym__check_register(const struct jitsym_register *reg);

#endif
