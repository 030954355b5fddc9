/* A symbol file that the user has named on the command line. */
#ifndef JITSYM_TOOL_COMMON_USER_MODULE_H
#define JITSYM_TOOL_COMMON_USER_MODULE_H

#include "guest/guest_options.h"
#include "guest/module.h"

struct user_module {
    struct module *module;
    uint64_t bias;
    bool has_bias;
};

/* They say the library's errors and warnings on stderr. */
extern const struct guest_options user_module_options;

/* Takes FILE or FILE@BIAS. Exits if it cannot be read. */
struct user_module read_user_module(const char *argument);

/* The address of the file's code that a PC means, which may differ in its sign extension. */
uint64_t address_in_module(const struct module *module, uint64_t pc, uint64_t bias);

#endif
