#include "elf/debugger_symbols.h"

#include "util/text.h"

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

/* The name as a member of GUEST_SCOPE, mangled as if it were local to a function. */
static void put_in_guest_scope(const struct symbol_writer *writer, uint64_t address,
                               const char *name, const char *linkage)
{
    put_symbol(writer, STT_NOTYPE, address, 0);
    put_text(writer->names, "_ZZ");
    jitsym__text_put_decimal(writer->names, strlen(GUEST_SCOPE));
    put_text(writer->names, GUEST_SCOPE "E");
    if (!*linkage)
        jitsym__text_put_decimal(writer->names, strlen(name));
    put_string(writer->names, *linkage ? linkage + strlen("_Z") : name);
}

/* Further names by which `break` finds a function's entry. */
static void put_aliases(const struct symbol_writer *writer, const struct block *block,
                        const struct scope *scope, uint64_t address)
{
    const struct scope_detail detail = block_detail(block, scope);
    for (const char *alias = block_string(block, detail.aliases), *end; (end = strchr(alias, '\n'));
         alias = end + 1) {
        put_symbol(writer, STT_NOTYPE, address, 0);
        put_bytes(writer->names, alias, end - alias);
        put_u8(writer->names, 0);
    }
    /*
     * DWARF spells a template's arguments in its own way, so gdb may need the symbol. That matches
     * only after its first scope, since the result's type stands before it.
     */
    const char *linkage = block_string(block, scope->linkage);
    const char *name = block_string(block, detail.name);
    bool may_be_template =
        strchr(linkage, 'I') && (strchr(name, '<') || strcmp(name, linkage) == 0);
    if (may_be_template || (scope->module && shadows_host(block, scope)))
        put_in_guest_scope(writer, address, block_string(block, scope->name), linkage);
}

static void put_stretch(const struct symbol_writer *writer, const struct block *block,
                        const struct scope *scope)
{
    uint32_t start = start_after_piece(block, scope);
    if (start != scope->start) {
        put_symbol(writer, STT_FUNC, block->start, start);
        jitsym__naming_put_continuation(writer->names, block, scope);
    }
    /* Before the function's own symbol, since gdb names an address by the last. */
    if (writer->naming == NAMING_GDB && scope->module && scope_is_entered(scope))
        put_aliases(writer, block, scope, block->start + start);
    put_symbol(writer, STT_FUNC, block->start + start, scope->end - start);
    jitsym__naming_put_symbol(writer->names, block, scope, writer->naming);
}

void jitsym__debugger_symbols_put(const struct symbol_writer *writer, const struct block *block)
{
    for (uint32_t i = 0; i < block->scope_count; i++) {
        if (!block_scopes(block)[i].depth)
            put_stretch(writer, block, &block_scopes(block)[i]);
    }
}
