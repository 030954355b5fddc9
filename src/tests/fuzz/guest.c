/*
 * An ELF guest with its DWARF. All of its functions and lines are decoded and described for gdb, as
 * for the catalog, and every record must be in order.
 */
#include "target.h"

#include "core/process.h"
#include "elf/debugger_file.h"
#include "guest/resolve.h"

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

static void describe(struct guest *guest, const struct settings *settings)
{
    struct outline outline = {0};
    struct buffer file = {0};
    if (jitsym__outline(guest, settings, &outline) == 0) {
        const struct block_list list = {(const void *)outline.blocks.data,
                                        BUFFER_COUNT(&outline.blocks, struct block *)};
        for (size_t i = 0; i < list.count; i++)
            check_record(list.blocks[i]);
        if (jitsym__write_debugger_file(&file, list, NAMING_GDB) != 0)
            abort();
    }
    buffer_free(&file);
    jitsym__outline_free(&outline);
}

static void check_message(void *data, int level, const char *message)
{
    (void)data;
    (void)level;
    if (strstr(message, ": no error") || strstr(message, "(null)"))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct settings settings = {.log.callback = check_message};
    const struct jitsym_guest request = {.bytes = data, .size = size};
    struct guest *guest = jitsym__guest_new(&request);
    if (data && jitsym__process_init() == 0 &&
        jitsym__read_elf_guest(guest, &request, &settings) == 0)
        describe(guest, &settings);
    jitsym__guest_free(guest);
    return 0;
}
