/* Hides the sections and symbols of other parts, and has their DWARF hidden. */
#include "tool/serve/symbol_files/overlay.h"

#include "tool/common/tool.h"

/* Indexes would still list what is hidden, and the rest lead to files that have all the parts. */
static const char *const dropped_sections[] = {
    ".debug_aranges",      ".debug_names",        ".debug_pubnames", ".debug_pubtypes",
    ".debug_gnu_pubnames", ".debug_gnu_pubtypes", ".gdb_index",      ".gnu_debuglink",
    ".gnu_debugdata",      ".note.gnu.build-id",  ".mdebug",         ".stab"};

static int part_of_section(const struct overlay_copy *copy, size_t section)
{
    for (size_t i = 0; i < copy->overlay_count; i++) {
        if (copy->overlays[i] == section)
            return (int)section;
    }
    return PART_RESIDENT;
}

/* The older kind of compression turns .debug_info into .zdebug_info. */
static bool is_called(const struct elf_draft *draft, size_t section, const char *name)
{
    const char *own = draft_section_name(draft, section);
    return strcmp(own, name) == 0 || (strncmp(own, ".z", 2) == 0 && strcmp(own + 2, name + 1) == 0);
}

/* False if it has the section, but that cannot be read. */
static bool load_section(struct overlay_copy *copy, const char *name, struct patched_section *out)
{
    struct elf_draft *draft = &copy->draft;
    for (size_t i = 1; i < draft->sections.count; i++) {
        const GElf_Shdr *header = &draft->sections.items[i];
        if (!is_called(draft, i, name) || header->sh_type == SHT_NOBITS || !header->sh_size)
            continue;
        Elf_Scn *section = elf_getscn(draft->original, i);
        if (header->sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0)
            return false;
        if (draft_section_name(draft, i)[1] == 'z' && elf_compress_gnu(section, 0, 0) < 0)
            return false;
        Elf_Data *data = elf_getdata(section, NULL);
        if (!data)
            return false;
        draft_rename_section(draft, i, name);
        out->number = i;
        append_bytes(&out->bytes, data->d_buf, data->d_size);
        break;
    }
    return true;
}

/* gdb skips a symbol that has no name. Those of the overlays are remembered. */
static void hide_symbols(struct overlay_copy *copy, size_t section)
{
    struct elf_draft *draft = &copy->draft;
    Elf_Data *data = section ? elf_getdata(elf_getscn(draft->original, section), NULL) : NULL;
    if (!data)
        return;
    bool has_mode_bit = draft->identity.machine == EM_ARM || draft->identity.machine == EM_MIPS;
    struct buffer table = {0};
    const char *file = NULL;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name =
            elf_strptr(draft->original, draft->sections.items[section].sh_link, symbol.st_name);
        int type = GELF_ST_TYPE(symbol.st_info), binding = GELF_ST_BIND(symbol.st_info);
        int part = part_of_section(copy, symbol.st_shndx);
        uint64_t start = symbol.st_value & ~(uint64_t)(has_mode_bit && type == STT_FUNC);
        if (type == STT_FILE)
            file = name;
        else if (part != PART_RESIDENT && name && *name)
            append(&copy->symbols,
                   (struct overlay_symbol){start, symbol.st_size, name,
                                           binding == STB_LOCAL ? file : NULL, part});
        if (part != copy->wanted && type != STT_FILE)
            symbol = (GElf_Sym){.st_info = GELF_ST_INFO(binding, STT_NOTYPE)};
        draft_put_symbol(draft, &table, &symbol);
    }
    draft_set_contents(draft, section, &table);
}

static void hide_sections(struct overlay_copy *copy)
{
    struct elf_draft *draft = &copy->draft;
    for (size_t i = 1; i < draft->sections.count; i++) {
        GElf_Shdr *header = &draft->sections.items[i];
        bool is_other_parts = part_of_section(copy, i) != copy->wanted;
        bool is_dropped = is_other_parts && is_called(draft, i, ".text");
        for (size_t j = 0; j < COUNT_OF(dropped_sections); j++)
            is_dropped |= is_called(draft, i, dropped_sections[j]);
        if (is_other_parts)
            header->sh_flags &= ~(GElf_Xword)(SHF_ALLOC | SHF_TLS);
        if (is_dropped) {
            header->sh_type = SHT_PROGBITS;
            draft_rename_section(draft, i, ".hidden");
        }
    }
    if (copy->wanted == PART_RESIDENT)
        return;
    if (!is_called(draft, copy->wanted, ".text"))
        draft_add_empty_text(draft, draft->sections.items[copy->wanted].sh_addr);
    draft->header.e_phnum = draft->header.e_phoff = 0;
}

static const char *hide_other_parts(struct overlay_copy *copy)
{
    const struct {
        const char *name;
        struct patched_section *section;
    } patched[] = {{".debug_info", &copy->info},     {".debug_abbrev", &copy->abbreviations},
                   {".debug_line", &copy->lines},    {".debug_rnglists", &copy->range_lists},
                   {".debug_ranges", &copy->ranges}, {".debug_frame", &copy->frames},
                   {".eh_frame", &copy->eh_frames}};
    const char *cause = NULL;
    for (size_t i = 0; i < COUNT_OF(patched); i++) {
        if (!load_section(copy, patched[i].name, patched[i].section))
            cause = "its debug sections are damaged, or compressed in a way that libelf lacks";
    }
    if (!cause) {
        hide_symbols(copy, draft_find_section(&copy->draft, SHT_SYMTAB));
        hide_symbols(copy, draft_find_section(&copy->draft, SHT_DYNSYM));
        vector_sort(&copy->symbols, compare_addresses);
        overlay_hide_units(copy);
        overlay_hide_frames(copy, &copy->frames);
        overlay_hide_frames(copy, &copy->eh_frames);
        hide_sections(copy);
    }
    for (size_t i = 0; i < COUNT_OF(patched); i++) {
        struct patched_section *section = patched[i].section;
        if (section->number)
            draft_set_contents(&copy->draft, section->number, &section->bytes);
        buffer_free(&section->bytes);
    }
    return cause;
}

static const char *check_sections(const struct overlay_copy *copy)
{
    for (size_t i = 0; i < copy->overlay_count; i++) {
        if (!copy->overlays[i] || copy->overlays[i] >= copy->draft.sections.count)
            return "it lacks the section of an overlay";
    }
    return part_of_section(copy, copy->wanted) == copy->wanted ? NULL
                                                               : "that section is no overlay";
}

const char *symbol_files_write_overlay(const char *path, const char *original,
                                       const uint32_t *overlays, size_t count, uint32_t wanted)
{
    struct overlay_copy copy = {
        .overlays = overlays, .overlay_count = count, .wanted = (int)wanted};
    const char *cause = draft_begin_copy(&copy.draft, original);
    if (cause)
        return cause;
    cause = check_sections(&copy);
    if (!cause)
        cause = hide_other_parts(&copy);
    vector_free(&copy.symbols);
    vector_free(&copy.functions);
    if (!cause)
        return draft_finish(&copy.draft, path);
    draft_free(&copy.draft);
    return cause;
}
