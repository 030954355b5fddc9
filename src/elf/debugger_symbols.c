#include "elf/debugger_symbols.h"

#include "elf/naming.h"

#include <link.h>

/* Local, so that the host's own functions win over a guest's of the same name. */
static void put_symbol(const struct symbol_writer *writer, uint8_t type, uint64_t address,
                       uint64_t size)
{
    const ElfW(Sym) symbol = {.st_name = writer->names_before + writer->names->size,
                              .st_info = ELF32_ST_INFO(STB_LOCAL, type),
                              .st_shndx = writer->section,
                              .st_value = address,
                              .st_size = size};
    put_bytes(writer->symbols, &symbol, sizeof symbol);
}

void jitsym__debugger_symbols_put(const struct symbol_writer *writer, const struct block *block)
{
    for (uint32_t i = 0; i < block->scope_count; i++) {
        struct scope pieces[2];
        const struct scope *scope = &block_scopes(block)[i];
        size_t count = scope->depth ? 0 : split_at_entry(block, scope, pieces);
        for (const struct scope *piece = pieces; piece < pieces + count; piece++) {
            put_symbol(writer, STT_FUNC, block->start + piece->start, piece->end - piece->start);
            jitsym__naming_put_symbol(writer->names, block, piece);
        }
        /* gdb's index knows an inlined C++ function by no name that a user would type. */
        if (scope->depth && scope->linkage && !(scope->flags & SCOPE_CONTINUES)) {
            put_symbol(writer, STT_NOTYPE, block->start + scope->start, 0);
            put_string(writer->names, block_string(block, scope->linkage));
        }
    }
}
