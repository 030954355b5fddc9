/* Puts a list of names into a symbol table, in a file of their own or in a copy of the guest's. */
#include "tool/serve/symbol_files/elf_draft.h"

#include "tool/common/tool.h"
#include "util/ranges.h"
#include "util/text.h"

#include <ctype.h>

enum {
    USUAL_PADDING = 15,           /* between two functions, in bytes */
    MOST_SECTIONS = 2048,         /* gdb searches them one by one */
    LONGEST_DEMANGLED_NAME = 1000 /* gdb's demangler gives up a little above this */
};

struct symbol_table {
    struct elf_draft *draft;
    struct buffer symbols, strings;
    size_t local_count;
};

/* Names that lie together, and share a section. */
struct run {
    uint64_t start, end;
    size_t count;
    bool is_data;
};

typedef VECTOR(struct run) run_vector;

/*
 * gdb would show `a__b` as Ada's `a.b`, and would find `Bat::move(int)` only by all of that text.
 * Mangled as one long identifier, either is shown as it is, and is looked up as a C++ name.
 */
static bool needs_mangling(const char *name)
{
    if (strstr(name, "::") || strchr(name, '('))
        return !isdigit((unsigned char)*name) && strlen(name) <= LONGEST_DEMANGLED_NAME;
    return islower((unsigned char)*name) && strstr(name, "__") &&
           strlen(name) <= LONGEST_DEMANGLED_NAME;
}

static void put_name(struct symbol_table *table, const struct named_range *name, size_t section)
{
    const GElf_Sym symbol = {.st_name = table->strings.size,
                             .st_info =
                                 GELF_ST_INFO(STB_GLOBAL, name->is_data ? STT_OBJECT : STT_FUNC),
                             .st_shndx = section,
                             .st_value = name->start,
                             .st_size = name->end > name->start ? name->end - name->start : 0};
    draft_put_symbol(table->draft, &table->symbols, &symbol);
    if (needs_mangling(name->name)) {
        put_text(&table->strings, "_Z");
        jitsym__text_put_decimal(&table->strings, strlen(name->name));
    }
    put_string(&table->strings, name->name);
}

/* On ARM and MIPS, the lowest bit of a function's address only selects an instruction set. */
static uint64_t first_byte(const struct elf_draft *draft, uint64_t address, bool is_data)
{
    uint16_t machine = draft->identity.machine;
    return !is_data && (machine == EM_ARM || machine == EM_MIPS) ? address & ~UINT64_C(1) : address;
}

static void find_runs(const struct elf_draft *draft, const named_range_vector *names,
                      uint64_t widest_gap, bool may_mix, run_vector *runs)
{
    runs->count = 0;
    struct run run = {0};
    FOR_EACH (name, names) {
        uint64_t start = first_byte(draft, name->start, name->is_data);
        uint64_t end = name->end > name->start ? name->end : name->start + 1;
        bool is_near = start - run.end <= widest_gap && (may_mix || run.is_data == name->is_data);
        if (run.count && (start < run.end || is_near)) {
            run.end = end > run.end ? end : run.end;
            run.is_data &= name->is_data;
            run.count++;
            continue;
        }
        if (run.count)
            append(runs, run);
        run = (struct run){start, end, 1, name->is_data};
    }
    if (run.count)
        append(runs, run);
}

/*
 * gdb finds a name by its section, and ignores a section that overlaps another file's. So these
 * cover as little as their number allows. They have no contents, so gdb asks the target for those.
 */
static void put_names_in_new_sections(struct symbol_table *table, const named_range_vector *names)
{
    run_vector runs = {0};
    find_runs(table->draft, names, USUAL_PADDING, false, &runs);
    for (uint64_t gap = USUAL_PADDING; runs.count > MOST_SECTIONS; gap = gap << 1 | 1)
        find_runs(table->draft, names, gap, true, &runs);
    size_t next_name = 0;
    FOR_EACH (run, &runs) {
        const GElf_Shdr header = {.sh_type = SHT_NOBITS,
                                  .sh_flags =
                                      SHF_ALLOC | (run->is_data ? SHF_WRITE : SHF_EXECINSTR),
                                  .sh_addr = run->start,
                                  .sh_size = run->end - run->start,
                                  .sh_addralign = 1};
        size_t section = draft_add_section(table->draft, run->is_data ? ".data" : ".text", header);
        for (size_t i = 0; i < run->count; i++)
            put_name(table, &names->items[next_name++], section);
    }
    vector_free(&runs);
}

static struct symbol_table begin_table(struct elf_draft *draft)
{
    struct symbol_table table = {.draft = draft, .local_count = 1};
    draft_put_symbol(draft, &table.symbols, &(GElf_Sym){0});
    put_u8(&table.strings, 0);
    return table;
}

static void finish_table(struct symbol_table *table)
{
    struct elf_draft *draft = table->draft;
    size_t symbols = draft_find_section(draft, SHT_SYMTAB);
    if (!symbols)
        symbols = draft_add_section(draft, ".symtab", (GElf_Shdr){.sh_type = SHT_SYMTAB});
    size_t strings = draft_add_section(draft, ".strtab", (GElf_Shdr){.sh_type = SHT_STRTAB});
    GElf_Shdr *header = &draft->sections.items[symbols];
    header->sh_link = strings;
    header->sh_info = table->local_count;
    header->sh_addralign = draft->identity.word_size;
    header->sh_entsize = draft->identity.word_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    draft_set_contents(draft, symbols, &table->symbols);
    draft_set_contents(draft, strings, &table->strings);
}

const char *symbol_files_write_names(const char *path, const struct elf_identity *identity,
                                     uint64_t entry, const named_range_vector *names)
{
    struct elf_draft draft;
    draft_begin(&draft, identity, entry);
    struct symbol_table table = begin_table(&draft);
    put_names_in_new_sections(&table, names);
    finish_table(&table);
    return draft_finish(&draft, path);
}

/* Those that lie in the file's segments, at the file's own addresses. */
static void select_names(const struct elf_draft *draft, uint64_t bias,
                         const named_range_vector *names, named_range_vector *selected)
{
    struct ranges loaded = {0};
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(draft->original, i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            jitsym__ranges_add(&loaded, segment.p_vaddr, segment.p_vaddr + segment.p_memsz);
    }
    require_memory(jitsym__ranges_finish(&loaded) == 0);
    uint64_t mask = draft->identity.word_size == 8 ? UINT64_MAX : UINT32_MAX;
    FOR_EACH (name, names) {
        uint64_t start = (name->start - bias) & mask;
        if (jitsym__ranges_find(&loaded, start))
            append(selected, (struct named_range){start, start + (name->end - name->start),
                                                  name->name, name->is_data});
    }
    vector_free(&loaded);
}

/* ARM's `$t` and its like are no names: they say which instruction set follows. */
static bool is_replaced(const struct elf_draft *draft, const GElf_Sym *symbol, const char *text,
                        const named_range_vector *names)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    if ((type != STT_FUNC && type != STT_OBJECT && type != STT_NOTYPE) || *text == '$' ||
        symbol->st_shndx == SHN_UNDEF)
        return false;
    uint64_t address = first_byte(draft, symbol->st_value, type != STT_FUNC);
    const struct named_range *name = vector_last_at_or_below(names, symbol->st_value);
    return name && first_byte(draft, name->start, name->is_data) == address;
}

/* gdb reads the dynamic symbols only of a file that has no others, so the copy repeats them. */
static void put_own_symbols(struct symbol_table *table, const named_range_vector *names)
{
    const struct elf_draft *draft = table->draft;
    size_t section = draft_find_section(draft, SHT_SYMTAB);
    if (!section)
        section = draft_find_section(draft, SHT_DYNSYM);
    Elf_Data *data = section ? elf_getdata(elf_getscn(draft->original, section), NULL) : NULL;
    GElf_Sym symbol;
    for (int i = 1; data && gelf_getsym(data, i, &symbol); i++) {
        const char *text =
            elf_strptr(draft->original, draft->sections.items[section].sh_link, symbol.st_name);
        if (GELF_ST_BIND(symbol.st_info) == STB_LOCAL && table->local_count == (size_t)i)
            table->local_count++;
        /* A symbol keeps its place, since relocations count on it. gdb skips one without a name. */
        if (!text || is_replaced(draft, &symbol, text, names))
            text = "";
        symbol.st_name = *text ? table->strings.size : 0;
        put_string(&table->strings, text);
        draft_put_symbol(draft, &table->symbols, &symbol);
    }
}

static bool holds(const GElf_Shdr *section, uint64_t address)
{
    return (section->sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC &&
           address - section->sh_addr < section->sh_size;
}

/* Returns 0 if none does. Names come in order, so the last one's section is a good guess. */
static size_t section_holding(const struct elf_draft *draft, uint64_t address, size_t guess)
{
    if (holds(&draft->sections.items[guess], address))
        return guess;
    for (size_t i = 1; i < draft->sections.count; i++) {
        if (holds(&draft->sections.items[i], address))
            return i;
    }
    return 0;
}

const char *symbol_files_write_named_copy(const char *path, const char *original, uint64_t bias,
                                          const named_range_vector *names)
{
    struct elf_draft draft;
    const char *cause = draft_begin_copy(&draft, original);
    if (cause)
        return cause;
    named_range_vector selected = {0}, outside_sections = {0};
    select_names(&draft, bias, names, &selected);
    struct symbol_table table = begin_table(&draft);
    put_own_symbols(&table, &selected);
    size_t section = 0;
    FOR_EACH (name, &selected) {
        section = section_holding(&draft, name->start, section);
        if (section)
            put_name(&table, name, section);
        else
            append(&outside_sections, *name);
    }
    put_names_in_new_sections(&table, &outside_sections);
    finish_table(&table);
    vector_free(&selected);
    vector_free(&outside_sections);
    return draft_finish(&draft, path);
}
