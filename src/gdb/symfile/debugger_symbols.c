#include "gdb/symfile/debugger_symbols.h"

#include "util/text.h"

#include <link.h>

/* Local, so that the host's own functions win over a guest's of the same name. */
static inline void put_symbol_named(const struct symbol_writer *writer, size_t name, uint8_t type,
                                    uint64_t address, uint64_t size)
{
    const ElfW(Sym) symbol = {.st_name = writer->names_before + name,
                              .st_info = ELF32_ST_INFO(STB_LOCAL, type),
                              .st_shndx = writer->section,
                              .st_value = address,
                              .st_size = size};
    put_bytes(writer->symbols, &symbol, sizeof symbol);
}

/* Its name must be put next. */
static void put_symbol(const struct symbol_writer *writer, uint8_t type, uint64_t address,
                       uint64_t size)
{
    put_symbol_named(writer, writer->names->size, type, address, size);
}

/*
 * The name as a member of GUEST_SCOPE, mangled as if it were local to a function. A symbol that is
 * mangled already keeps its own scopes and parameters inside that. Returns where among the names
 * the given one stands as the end of that, or 0 if it does not.
 */
static size_t put_in_guest_scope(const struct symbol_writer *writer, uint64_t address,
                                 const char *name, size_t length)
{
    _Static_assert(sizeof GUEST_SCOPE == sizeof "12345", "its length is in the prefix");
    static const char prefix[] = "_ZZ5" GUEST_SCOPE "E";
    struct buffer *names = writer->names;
    put_symbol_named(writer, names->size, STT_NOTYPE, address, 0);
    size_t skipped = length > 2 && memcmp(name, "_Z", 2) == 0 ? 2 : 0;
    unsigned char *at = !skipped && length < 100 && text_is_plain(name, length)
                            ? buffer_room(names, sizeof prefix + 2 + length)
                            : NULL;
    if (at) { /* the usual name needs no escapes, and its length two digits at most */
        at = store_bytes(at, prefix, sizeof prefix - 1);
        if (length >= 10)
            *at++ = '0' + length / 10;
        *at++ = '0' + length % 10;
        at[length] = '\0';
        buffer_end_at(names, store_bytes(at, name, length) + 1);
        return at - names->data;
    }
    put_text(names, prefix);
    char storage[256];
    struct buffer text = BUFFER_IN(storage);
    jitsym__text_put_printable_part(&text, name + skipped, length - skipped);
    if (!skipped)
        jitsym__text_put_decimal(names, text.size);
    put_buffer(names, &text);
    put_u8(names, 0);
    buffer_free(&text);
    return 0;
}

static size_t put_stem_in_guest_scope(const struct symbol_writer *writer, uint64_t address,
                                      const char *name)
{
    size_t length = strchrnul(name, '.') - name;
    size_t stem = name[length] ? jitsym__naming_clone_stem_length(name) : 0;
    size_t place = put_in_guest_scope(
        writer, address, name, stem ? stem : length + (name[length] ? strlen(name + length) : 0));
    return stem ? 0 : place;
}

/* Returns where among the names the scope's own symbol can find its name, or 0. */
static size_t put_scope_in_guest_scope(const struct symbol_writer *writer,
                                       const struct block *block, const struct scope *scope,
                                       uint64_t address)
{
    const struct scope_detail *detail = block_detail(block, scope);
    const char *linkage = block_string(block, detail->linkage);
    const char *name = block_string(block, scope->name);
    const char *in_source = block_string(block, detail->source_name);
    bool is_cxx = strncmp(linkage, "_Z", 2) == 0;
    size_t place = put_stem_in_guest_scope(writer, address, is_cxx ? linkage : name);
    if (!is_cxx && detail->source_name && in_source != name && strcmp(in_source, name) != 0)
        put_stem_in_guest_scope(writer, address, in_source);
    return detail->linkage ? 0 : place;
}

/* Further names by which `break` finds a function's entry point. */
static void put_aliases(const struct symbol_writer *writer, const char *aliases, uint64_t address,
                        bool is_guests)
{
    for (const char *alias = aliases, *end; *alias && (end = strchr(alias, '\n'));
         alias = end + 1) {
        put_symbol(writer, STT_NOTYPE, address, 0);
        jitsym__text_put_printable_part(writer->names, alias, end - alias);
        put_u8(writer->names, 0);
        if (is_guests)
            put_in_guest_scope(writer, address, alias, end - alias);
    }
}

/* Returns as put_scope_in_guest_scope() does. */
static size_t put_stretch(const struct symbol_writer *writer, const struct block *block,
                          const struct scope *scope)
{
    uint32_t start = start_after_piece(block, scope);
    if (start != scope->start) {
        put_symbol(writer, STT_FUNC, block->start, start);
        jitsym__naming_put_continuation(writer->names, block, scope, writer->naming);
    }
    /* These have no size, so that gdb names an address by the function's own symbol. */
    bool is_for_gdb = writer->naming == NAMING_GDB;
    bool is_guests = !(scope->flags & SCOPE_OF_RUNTIME);
    if (is_for_gdb && (scope_is_entered(scope) || scope->flags & SCOPE_ENTERS_ALIAS))
        put_aliases(writer, block_string(block, block_detail(block, scope)->aliases),
                    block->start + start, is_guests);
    /*
     * This also serves templates. DWARF spells their arguments in its own way, so gdb may need the
     * symbol. That matches only after its first scope, since the result's type stands before it.
     */
    size_t name = is_for_gdb && is_guests && scope_is_entered(scope)
                      ? put_scope_in_guest_scope(writer, block, scope, block->start + start)
                      : 0;
    put_symbol_named(writer, name ? name : writer->names->size, STT_FUNC, block->start + start,
                     scope->end - start);
    if (!name)
        jitsym__naming_put_symbol(writer->names, block, scope, writer->naming);
    return name;
}

/*
 * gdb sorts symbols by address and name. If one without a size comes last, it takes that one to
 * reach over whatever follows. So the stretch's last byte gets a symbol that has a size, and is
 * called as gdb would call that byte anyway.
 */
static void put_end(const struct symbol_writer *writer, const struct block *block,
                    const struct scope *stretch)
{
    uint32_t offset = stretch->end - 1 - start_after_piece(block, stretch);
    if (!offset)
        return;
    put_symbol(writer, STT_NOTYPE, block->start + stretch->end - 1, 1);
    if (scope_is_entered(stretch))
        jitsym__text_put_printable_string(writer->names, block_string(block, stretch->name));
    else
        jitsym__naming_put_continuation(writer->names, block, stretch, writer->naming);
    writer->names->size -= !writer->names->failed; /* its terminator */
    put_text(writer->names, " + ");
    jitsym__text_put_decimal(writer->names, offset);
    put_u8(writer->names, 0);
}

/* Whether the stretch's own symbol may sort before one that put_stretch() gives no size. */
static bool may_sort_early(const struct block *block, const struct scope *stretch)
{
    const struct scope_detail *detail = block_detail(block, stretch);
    return detail->aliases || (!(stretch->flags & SCOPE_OF_RUNTIME) &&
                               (detail->linkage || *block_string(block, stretch->name) <= '_'));
}

uint32_t jitsym__debugger_symbols_put(const struct symbol_writer *writer, const struct block *block)
{
    const struct scope *first = block_scopes(block);
    const struct scope *stretch = first;
    size_t first_name = 0;
    bool has_unsized_call = false;
    for (const struct scope *scope = first, *end = first + block->scope_count; scope < end;
         scope++) {
        size_t name = 0;
        if (!scope->depth) {
            name = put_stretch(writer, block, stretch = scope);
            has_unsized_call = false;
        } else if (writer->naming == NAMING_GDB && scope_is_entered(scope)) {
            put_scope_in_guest_scope(writer, block, scope, block->start + scope->start);
            has_unsized_call = true;
        }
        first_name = scope == first ? name : first_name;
    }
    if (has_unsized_call || (writer->naming == NAMING_GDB && may_sort_early(block, stretch) &&
                             (scope_is_entered(stretch) || stretch->flags & SCOPE_ENTERS_ALIAS)))
        put_end(writer, block, stretch);
    return first_name ? writer->names_before + first_name : 0;
}
