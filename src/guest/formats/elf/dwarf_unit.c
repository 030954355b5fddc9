#include "guest/formats/elf/dwarf_decoder.h"

#include "guest/formats/elf/dwarf_lines.h"

#include <errno.h>

/* A skeleton has the lines. Its functions are in a .dwo file, if libdw finds that. */
static Dwarf_Die find_functions(struct decoder *decoder, Dwarf_Die *die)
{
    Dwarf_Die split = {0};
    uint8_t type = DW_UT_compile;
    dwarf_cu_info(die->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    decoder->is_split = type == DW_UT_skeleton && split.addr;
    if (type == DW_UT_skeleton && !split.addr && !decoder->loss->what) {
        const char *name = text_attribute(die, DW_AT_dwo_name);
        *decoder->loss = (struct dwarf_loss){"a .dwo file is missing, or from another build",
                                             name ? name : text_attribute(die, DW_AT_GNU_dwo_name)};
    }
    return decoder->is_split ? split : *die;
}

static bool has_scoped_names(int language)
{
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
           language == DW_LANG_Rust;
}

/* gdb trusts only gcc's location lists to hold in a prologue. */
static bool has_no_prologues(const struct decoder *decoder, Dwarf_Die *unit)
{
    const char *producer = text_attribute(unit, DW_AT_producer);
    return decoder->language == DW_LANG_Mips_Assembler ||
           (decoder->has_location_lists && producer && strncmp(producer, "GNU ", 4) == 0);
}

static int finish(struct decoder *decoder)
{
    struct unit *unit = decoder->unit;
    if (unit->lines.failed || unit->instances.failed || unit->ranges.failed || unit->paths.failed ||
        unit->names.failed || decoder->facts.blocks.failed)
        return -ENOMEM;
    jitsym__nesting_finish(&unit->ranges);
    jitsym__nesting_finish(&decoder->facts.blocks);
    decoder->facts.symbols =
        decoder->module->elf_machine == EM_PPC64 ? &decoder->module->symbols : NULL;
    int error = jitsym__statements_find(unit, &decoder->facts);
    jitsym__unit_keep_owning_lines(unit);
    return error;
}

int jitsym__dwarf_unit_decode(Dwarf_Die *die, const struct module *module, struct unit *unit,
                              struct dwarf_loss *loss)
{
    static const char bad_lines[] = "a line table cannot be read";
    if (!dwarf_hasattr(die, DW_AT_stmt_list))
        return 0;
    struct decoder decoder = {.module = module,
                              .unit = unit,
                              .compile_dir = text_attribute(die, DW_AT_comp_dir),
                              .names.owned = &unit->names,
                              .loss = loss};
    if (!jitsym__dwarf_lines_read_files(&decoder, die)) {
        note_libdw_loss(loss, bad_lines);
        return 0;
    }
    Dwarf_Die parent = find_functions(&decoder, die);
    decoder.language = dwarf_srclang(&parent);
    unit->has_scoped_names = has_scoped_names(decoder.language);
    jitsym__dwarf_scopes_read(&decoder, &parent);
    decoder.facts.has_no_prologues = has_no_prologues(&decoder, &parent);

    int error = jitsym__discarded_finish_functions(&decoder.functions);
    if (!error && !jitsym__dwarf_lines_read_rows(&decoder, die)) {
        note_libdw_loss(loss, bad_lines);
        unit->lines.count = 0;
    }
    if (!error)
        error = finish(&decoder);
    vector_free(&decoder.functions);
    vector_free(&decoder.facts.blocks);
    jitsym__dwarf_names_free(&decoder.names);
    return error;
}
