/*
 * An ELF guest with its DWARF. All of its functions and lines are decoded and described for gdb, as
 * for the catalog, and every record must be in order.
 */
#include "target.h"

#include "api/registry.h"
#include "gdb/symfile/debugger_growth.h"
#include "guest/catalog.h"
#include "guest/formats/format.h"

#include <stdlib.h>

static void check_record(const struct block *block)
{
    uint32_t end = 0;
    for (struct stretch stretch = {0}; next_stretch(block, &stretch); end = stretch.scope->end) {
        if (stretch.scope->start != end)
            abort();
        for (size_t i = 1; i <= stretch.inline_count; i++) {
            const struct scope *call = &stretch.scope[i];
            if (call->start < end || call->end > stretch.scope->end ||
                call->depth > call[-1].depth + 1)
                abort();
        }
    }
    if (end != block->size)
        abort();
}

static void describe(struct module *module, const struct guest_options *options)
{
    static const struct block_owner owner;
    struct catalog catalog = {0};
    struct debugger_file file = {0};
    struct debugger_batch batch = {0};
    if (jitsym__catalog_build(&catalog, module, &owner, options) == 0) {
        const struct block_list list = list_of(&catalog.blocks);
        for (size_t i = 0; i < list.count; i++)
            check_record(list.blocks[i]);
        if (list.count &&
            jitsym__debugger_growth_make_file(&file, list, (struct file_room){0}, &batch) != 0)
            abort();
    }
    jitsym__debugger_batch_free(&batch);
    jitsym__debugger_file_free(&file);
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
