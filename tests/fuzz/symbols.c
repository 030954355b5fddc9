/* A text symbol file. Each function must be found at its own address, and no data lie in code. */
#include "target.h"

#include "api/registry.h"
#include "guest/formats/format.h"

static void check_data(const struct module *module)
{
    FOR_EACH (data, &module->data) {
        bool is_sorted = data == module->data.items || data[-1].start < data->start;
        if (!is_sorted || data->end < data->start ||
            jitsym__ranges_overlap(&module->code, data->start, data->end - data->start))
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct jitsym_guest request = {.bytes = data, .size = size};
    const struct guest_options options = {.log = &(struct logger){0}};
    const struct guest_set no_guests = {0};
    struct guest_load load = begin_guest_load(&request, &options, &no_guests);
    if (data && jitsym__registry_init() == 0 && jitsym__text_module_read(&load) == 0) {
        FOR_EACH (symbol, &load.module->symbols) {
            if (symbol->start != UINT64_MAX &&
                jitsym__symbols_find(&load.module->symbols, symbol->start) != symbol)
                abort();
        }
        check_data(load.module);
    }
    jitsym__module_release(load.module);
    return 0;
}
