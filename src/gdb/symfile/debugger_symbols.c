#include "gdb/symfile/debugger_symbols.h"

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

/*
 * The name as a member of GUEST_SCOPE, mangled as if it were local to a function. A symbol that is
 * mangled already keeps its own scopes and parameters inside that.
 */
static void put_in_guest_scope(const struct symbol_writer *writer, uint64_t address,
                               const char *name, size_t length)
{
    _Static_assert(sizeof GUEST_SCOPE == sizeof "12345", "its length is in the prefix");
    put_symbol(writer, STT_NOTYPE, address, 0);
    put_text(writer->names, "_ZZ5" GUEST_SCOPE "E");
    size_t skipped = length > 2 && memcmp(name, "_Z", 2) == 0 ? 2 : 0;
    char storage[256];
    struct buffer text = BUFFER_IN(storage);
    jitsym__text_put_printable_part(&text, name + skipped, length - skipped);
    if (!skipped)
        jitsym__text_put_decimal(writer->names, text.size);
    put_buffer(writer->names, &text);
    put_u8(writer->names, 0);
    buffer_free(&text);
}

static void put_stem_in_guest_scope(const struct symbol_writer *writer, uint64_t address,
                                    const char *name)
{
    size_t stem = jitsym__naming_clone_stem_length(name);
    put_in_guest_scope(writer, address, name, stem ? stem : strlen(name));
}

static void put_scope_in_guest_scope(const struct symbol_writer *writer, const struct block *block,
                                     const struct scope *scope, uint64_t address)
{
    const char *linkage = block_string(block, block_detail(block, scope)->linkage);
    const char *name = block_string(block, scope->name);
    const char *in_source = jitsym__naming_names(block, scope, NAMING_GDB).name;
    bool is_cxx = strncmp(linkage, "_Z", 2) == 0;
    put_stem_in_guest_scope(writer, address, is_cxx ? linkage : name);
    if (!is_cxx && strcmp(in_source, name) != 0)
        put_stem_in_guest_scope(writer, address, in_source);
}

/* Further names by which `break` finds a function's entry point. */
static void put_aliases(const struct symbol_writer *writer, const struct block *block,
                        const struct scope *scope, uint64_t address)
{
    const struct scope_detail *detail = block_detail(block, scope);
    for (const char *alias = block_string(block, detail->aliases), *end; (end = strchr(alias, '\n'));
         alias = end + 1) {
        put_symbol(writer, STT_NOTYPE, address, 0);
        jitsym__text_put_printable_part(writer->names, alias, end - alias);
        put_u8(writer->names, 0);
        put_in_guest_scope(writer, address, alias, end - alias);
    }
    /*
     * This also serves templates. DWARF spells their arguments in its own way, so gdb may need the
     * symbol. That matches only after its first scope, since the result's type stands before it.
     */
    if (scope_is_entered(scope))
        put_scope_in_guest_scope(writer, block, scope, address);
}

static void put_stretch(const struct symbol_writer *writer, const struct block *block,
                        const struct scope *scope)
{
    uint32_t start = start_after_piece(block, scope);
    if (start != scope->start) {
        put_symbol(writer, STT_FUNC, block->start, start);
        jitsym__naming_put_continuation(writer->names, block, scope, writer->naming);
    }
    /* Before the function's own symbol, since gdb names an address by the last. */
    if (writer->naming == NAMING_GDB &&
        (scope_is_entered(scope) || scope->flags & SCOPE_ENTERS_ALIAS))
        put_aliases(writer, block, scope, block->start + start);
    put_symbol(writer, STT_FUNC, block->start + start, scope->end - start);
    jitsym__naming_put_symbol(writer->names, block, scope, writer->naming);
}

void jitsym__debugger_symbols_put(const struct symbol_writer *writer, const struct block *block)
{
    for (const struct scope *scope = block_scopes(block);
         scope < block_scopes(block) + block->scope_count; scope++) {
        if (!scope->depth)
            put_stretch(writer, block, scope);
        else if (writer->naming == NAMING_GDB && scope_is_entered(scope))
            put_scope_in_guest_scope(writer, block, scope, block->start + scope->start);
    }
}
