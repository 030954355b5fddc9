#include "tool/common/user_module.h"

#include "api/registry.h"
#include "guest/formats/format.h"
#include "tool/common/tool.h"

#include <errno.h>

static void say_message(void *data, int level, const char *message)
{
    (void)data;
    if (level <= JITSYM_LOG_WARNING)
        say("%s", message);
}

static const struct logger logger = {.callback = say_message};
const struct guest_options user_module_options = {.log = &logger};

struct user_module read_user_module(const char *argument)
{
    static const struct guest_set no_guests;
    require_memory(jitsym__registry_init() == 0); /* the readers take the library's locks */
    char *path = format_text("%s", argument);
    struct user_module file = {0};
    file.has_bias = jitsym__user_file_take_bias(path, &file.bias);
    const struct jitsym_guest request = {.path = path};
    struct guest_load load = begin_guest_load(&request, &user_module_options, &no_guests);
    int error = load.module ? jitsym__user_file_read(&load) : -ENOMEM;
    require_memory(error != -ENOMEM);
    if (error)
        exit(EXIT_BAD_INPUT);
    file.module = load.module;
    if (file.module->overlays.count)
        say("warning: %s has overlays, and an address alone does not say which one has run", path);
    free(path);
    return file;
}

uint64_t address_in_module(const struct module *module, uint64_t pc, uint64_t bias)
{
    bool is_twin = module->address_bits != 64 && !jitsym__ranges_find(&module->code, pc - bias) &&
                   jitsym__ranges_find(&module->code, twin_of(pc) - bias);
    return (is_twin ? twin_of(pc) : pc) - bias;
}
