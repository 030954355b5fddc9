#include "read_gdb.h"

#include "support.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

struct code_entry {
    struct code_entry *next, *previous;
    char *file;
    uint64_t size;
};

extern struct {
    uint32_t version, action;
    struct code_entry *relevant, *first;
} descriptor __asm__("__jit_debug_descriptor");

enum {
    REGISTER = 1,
    MOST_ENTRIES = 8192
};

static struct code_entry *announced[MOST_ENTRIES];
static size_t announced_count;

static size_t position_of(const struct code_entry *entry)
{
    size_t i = 0;
    while (i < announced_count && announced[i] != entry)
        i++;
    return i;
}

/* Takes the place of the library's weak hook. */
void on_notification(void) __asm__("__jit_debug_register_code");
void on_notification(void)
{
    size_t position = position_of(descriptor.relevant);
    assert_int_equal(position == announced_count, descriptor.action == REGISTER);
    assert_true(announced_count < MOST_ENTRIES);
    if (descriptor.action == REGISTER)
        announced[announced_count++] = descriptor.relevant;
    else
        announced[position] = announced[--announced_count];
}

size_t gdb_entry_count(void)
{
    size_t count = 0;
    const struct code_entry *previous = NULL;
    for (const struct code_entry *entry = descriptor.first; entry; entry = entry->next, count++) {
        assert_ptr_equal(entry->previous, previous);
        assert_true(position_of(entry) < announced_count);
        previous = entry;
    }
    assert_int_equal(count, announced_count);
    return count;
}

static Elf *open_entry(const struct code_entry *entry)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(entry->file, entry->size);
    assert_int_equal(elf_kind(elf), ELF_K_ELF);
    return elf;
}

/* Returns the number of functions. Their further names have no type. */
static size_t find_symbol(Elf *elf, uintptr_t address, struct gdb_view *view)
{
    size_t count = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;
        if (gelf_getshdr(section, &header)->sh_type != SHT_SYMTAB)
            continue;
        for (int i = 1; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
            count += symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) == STT_FUNC;
            if (address - symbol.st_value >= symbol.st_size)
                continue;
            assert_string_equal(view->symbol, "");
            snprintf(view->symbol, sizeof view->symbol, "%s",
                     elf_strptr(elf, header.sh_link, symbol.st_name));
        }
    }
    return count;
}

static bool has_code_at(Elf *elf, uintptr_t address)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        gelf_getshdr(section, &header);
        if (header.sh_flags & SHF_ALLOC && address - header.sh_addr < header.sh_size)
            return true;
    }
    return false;
}

static void find_line(Dwarf *dwarf, uintptr_t address, struct gdb_view *view)
{
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;) {
        Dwarf_Line *line = dwarf_haspc(&die, address) > 0 ? dwarf_getsrc_die(&die, address) : NULL;
        if (line) {
            dwarf_lineno(line, &view->line);
            snprintf(view->file, sizeof view->file, "%s", dwarf_linesrc(line, NULL, NULL));
        }
    }
}

static void find_frame(Dwarf *dwarf, uintptr_t address, struct gdb_view *view)
{
    Dwarf_Frame *frame;
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_cfi_addrframe(dwarf_getcfi(dwarf), address, &frame) != 0)
        return;
    assert_int_equal(dwarf_frame_cfa(frame, &operations, &count), 0);
    assert_int_equal(operations->atom, DW_OP_bregx);
    view->cfa_register = (int)operations->number;
    view->cfa_offset = (int)operations->number2;
    free(frame);
}

struct gdb_view gdb_view_of(const void *address)
{
    struct gdb_view view = {0};
    int covering = 0;
    for (const struct code_entry *entry = descriptor.first; entry; entry = entry->next) {
        Elf *elf = open_entry(entry);
        if (has_code_at(elf, (uintptr_t)address)) {
            covering++;
            find_symbol(elf, (uintptr_t)address, &view);
            Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
            assert_non_null(dwarf);
            find_line(dwarf, (uintptr_t)address, &view);
            find_frame(dwarf, (uintptr_t)address, &view);
            dwarf_end(dwarf);
        }
        elf_end(elf);
    }
    assert_true(covering <= 1 || !*view.symbol);
    return view;
}

size_t gdb_symbol_count(void)
{
    size_t count = 0;
    for (const struct code_entry *entry = descriptor.first; entry; entry = entry->next) {
        Elf *elf = open_entry(entry);
        count += find_symbol(elf, 0, &(struct gdb_view){0});
        elf_end(elf);
    }
    return count;
}
