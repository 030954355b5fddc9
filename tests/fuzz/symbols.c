/* A text symbol file. Every symbol that it gives must be found at its own address. */
#include "target.h"

#include "api/process.h"
#include "guest/formats/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct guest_load load = {.request = &(struct jitsym_guest){.bytes = data, .size = size},
                              .options = &(struct guest_options){.log = &(struct logger){0}},
                              .set = &(struct guest_set){0},
                              .module = jitsym__module_new(NULL)};
    if (data && jitsym__process_init() == 0 && jitsym__text_module_read(&load) == 0) {
        FOR_EACH (symbol, &load.module->symbols) {
            if (symbol->start != UINT64_MAX &&
                jitsym__symbols_find(&load.module->symbols, symbol->start) != symbol)
                abort();
        }
    }
    jitsym__module_release(load.module);
    return 0;
}
