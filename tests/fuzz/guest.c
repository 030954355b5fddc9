/*
 * An ELF guest with its DWARF. All of its functions and lines are decoded and described for gdb, as
 * for the catalog, and every record must be in order.
 */
#include "target.h"

#include "api/registry.h"
#include "guest/catalog.h"
#include "guest/formats/format.h"
#include "records.h"

#include <stdlib.h>

static void describe(struct module *module, const struct guest_options *options)
{
    static const struct block_owner owner;
    struct catalog catalog = {0};
    if (jitsym__catalog_build(&catalog, module, &owner, options) == 0)
        check_and_describe(list_of(&catalog.blocks));
    jitsym__catalog_free(&catalog);
}

/* Messages quote the guest's own text, which may hold anything. */
static void check_message(void *data, int level, const char *message)
{
    (void)level;
    const struct jitsym_guest *request = data;
    static const char *const nonsense[] = {"no error", "(null)"};
    for (size_t i = 0; i < COUNT_OF(nonsense); i++) {
        if (strstr(message, nonsense[i]) &&
            !memmem(request->bytes, request->size, nonsense[i], strlen(nonsense[i])))
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jitsym_guest request = {.bytes = data, .size = size};
    const struct guest_options options = {.log = &(struct logger){check_message, &request, false}};
    struct guest_load load = begin_guest_load(&request, &options, &(struct guest_set){0});
    if (data && jitsym__registry_init() == 0 && jitsym__elf_module_read(&load) == 0)
        describe(load.module, &options);
    jitsym__module_release(load.module);
    return 0;
}
