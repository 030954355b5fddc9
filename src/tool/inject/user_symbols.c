#include "tool/inject/user_symbols.h"

#include "guest/listing.h"
#include "guest/resolve.h"
#include "perf/jitdump/dump_records.h"
#include "tool/common/tool.h"
#include "tool/common/user_module.h"
#include "tool/dump/dump_reader.h"
#include "util/text.h"

#include <errno.h>

/* How surely a file describes one of the recording's modules. */
enum match {
    NO_MATCH,
    SAME_NAME,
    SAME_ID
};

struct symbol_file {
    struct module *module;
    uint64_t bias;
    bool has_bias;
    enum match best_match;
    const char *other_build; /* a module of its name that has another build id */
    bool is_used;
};

typedef VECTOR(struct jitsym_insn) instruction_vector;

void add_symbol_file(struct symbol_files *files, const char *argument)
{
    const struct user_module file = read_user_module(argument);
    append(&files->all, (struct symbol_file){file.module, file.bias, .has_bias = file.has_bias});
}

static bool is_other_build(const struct symbol_file *file, const struct dump_load *load)
{
    uint64_t id = file->module->label_id;
    return id & load->module.id & MODULE_ID_IS_BUILD_ID && id != load->module.id;
}

/* "game.elf" is also described by "game.elf.sym" and by "game.map". */
static bool is_named_after(const char *file, const char *module)
{
    const char *dot = strrchr(file, '.');
    size_t stem = dot ? (size_t)(dot - file) : strlen(file);
    return strncmp(file, module, stem) == 0 && (!module[stem] || module[stem] == '.');
}

static enum match match_of(const struct symbol_file *file, const struct dump_load *load)
{
    if (!load->module_name || is_other_build(file, load))
        return NO_MATCH;
    if (file->module->label_id == load->module.id)
        return SAME_ID;
    return is_named_after(file->module->name, load->module_name) ? SAME_NAME : NO_MATCH;
}

void match_symbol_files(struct symbol_files *files, const struct dump_load *load)
{
    if (!load->module_name)
        return;
    require_memory(jitsym__map_set(&files->module_ids, load->module.id, true));
    FOR_EACH (file, &files->all) {
        enum match match = match_of(file, load);
        file->best_match = match > file->best_match ? match : file->best_match;
        if (is_other_build(file, load) && is_named_after(file->module->name, load->module_name))
            file->other_build = load->module_name;
    }
}

/* What describes a load: a file or one of its overlays, and the PCs' distance from its addresses.
 */
struct describer {
    struct module *module;
    uint64_t bias;
};

/* The name of unnamed code has its original's PC, where the code has run through a mirror. */
static uint64_t mirror_shift_of(const struct dump_load *load)
{
    const char *dash = load->tail.flags & TAIL_UNNAMED ? strrchr(load->name, '-') : NULL;
    return dash ? load->tail.guest_pc - strtoull(dash + 1, NULL, 16) : 0;
}

static bool names_any(const struct symbol_file *file, const struct dump_load *load,
                      const instruction_vector *insns, uint64_t bias, struct describer *out)
{
    char *function = format_text("%.*s", (int)load->function_length, load->name);
    const uint64_t shifts[] = {0, mirror_shift_of(load)};
    bool is_found = false;
    for (size_t i = 0; !is_found && i < COUNT_OF(shifts) * insns->count; i++) {
        const struct jitsym_insn *insn = &insns->items[i % insns->count];
        uint64_t address =
            address_in_module(file->module, insn->guest_pc - shifts[i / insns->count], bias);
        *out = (struct describer){jitsym__module_part_at(file->module, address, function),
                                  insn->guest_pc - address};
        is_found = !(insn->flags & JITSYM_INSN_NO_PC) &&
                   jitsym__symbols_find(&out->module->symbols, address);
    }
    free(function);
    return is_found;
}

/* False if the file does not name the load. One that matches no module has run-time addresses. */
static bool find_describer(const struct symbol_files *files, const struct symbol_file *file,
                           const struct dump_load *load, const instruction_vector *insns,
                           struct describer *out)
{
    if (file->has_bias)
        return names_any(file, load, insns, file->bias, out);
    if (file->best_match)
        return match_of(file, load) == file->best_match &&
               names_any(file, load, insns, load->module.bias, out);
    if (is_other_build(file, load))
        return false;
    return (files->module_ids.count == 1 && names_any(file, load, insns, load->module.bias, out)) ||
           names_any(file, load, insns, 0, out);
}

/* A tail of version 1 has only the first PC. */
static void list_instructions(struct dump_load load, instruction_vector *insns)
{
    struct jitsym_insn insn = before_instructions(&load);
    while (take_instruction(&load, &insn) && insn.host_offset < load.fields.code_size)
        append(insns, insn);
    if (!insns->count && load.tail.flags & TAIL_HAS_GUEST_PC)
        append(insns, before_instructions(&load));
}

/* Writes the records that the library would have written with that file. */
static void describe_again(struct buffer *out, const struct dump_load *load,
                           const instruction_vector *insns, struct module *module, uint64_t bias)
{
    static const struct block_owner nobody;
    step_vector steps = {0};
    bool has_frame = read_frame_steps(load, &steps);
    const struct block head = {.start = load->fields.code_addr,
                               .size = load->fields.code_size,
                               .entry_point = insns->items->host_offset,
                               .insn_count = insns->count,
                               .step_count = has_frame ? steps.count : 0,
                               .flags = BLOCK_PREAMBLE |
                                        (has_frame ? BLOCK_OWN_FRAME : BLOCK_UNKNOWN_FRAME),
                               .owner = &nobody};
    const struct jitsym_block described = {.insns = insns->items, .insn_count = insns->count};
    struct draft draft;
    jitsym__draft_init(&draft, &head);
    draft.insns = insns->items;
    draft.steps = steps.items;
    jitsym__resolve_in_module(module, bias, &described, &draft, &user_module_options);
    struct block *block = NULL;
    int error = jitsym__draft_record_finish(&draft, &block);
    if (error)
        die(EXIT_BAD_INPUT, "cannot describe the block %.200s: %s", load->name, strerror(-error));
    out->size = 0;
    jitsym__dump_records_put(out, block, load->code, (struct record_options){0},
                             &(struct record_stamp){0});
    require_memory(!out->failed);
    free(block);
    vector_free(&steps);
}

/* What a piece keeps of its load: the module, a listing, and lines that the file has none for. */
static void inherit(struct dump_load *piece, const struct dump_load *load)
{
    uint64_t offset = piece->fields.code_addr - load->fields.code_addr;
    struct cursor lines = load->lines;
    if (!piece->line_count || strcmp(last_part_of(take_line(&lines).file), LISTING_NAME) == 0) {
        piece->lines = load->lines;
        piece->line_count = load->line_count;
        piece->line_base = load->line_base + offset;
    }
    if (load->module_name) {
        piece->module_name = load->module_name;
        piece->module.id = load->module.id;
    }
    piece->code = load->code + offset;
}

void rename_load(struct symbol_files *files, const struct dump_load *load, load_vector *pieces)
{
    instruction_vector insns = {0};
    if (files->all.count)
        list_instructions(*load, &insns);
    struct describer describer;
    size_t number = files->all.count; /* the last file that names it wins */
    while (number &&
           !find_describer(files, &files->all.items[number - 1], load, &insns, &describer))
        number--;
    if (!number) {
        append(pieces, *load);
    } else {
        struct symbol_file *file = &files->all.items[number - 1];
        file->is_used = true;
        describe_again(&files->records, load, &insns, describer.module, describer.bias);
        const unsigned char *start = files->records.data;
        struct dump_reader reader = {
            start, {.at = start, .end = start + files->records.size}, .damage = NULL};
        for (struct dump_record record; next_record(&reader, &record);) {
            if (record.prefix.id != JIT_CODE_LOAD)
                continue;
            append(pieces, read_load(&reader, claim_load(&reader, &record)));
            inherit(&vector_last(pieces), load);
        }
    }
    vector_free(&insns);
}

void finish_symbol_files(struct symbol_files *files)
{
    FOR_EACH (file, &files->all) {
        const char *path = file->module->path;
        if (!file->is_used && file->other_build)
            say("warning: %s names nothing, because it is of another build than the %s that ran; "
                "to use it anyway, give its bias, as in FILE@0",
                path, file->other_build);
        else if (!file->is_used)
            say("warning: %s has no symbol for any sampled guest PC; if the guest ran at other "
                "addresses than the file's, give the difference, as in FILE@0x400000",
                path);
        jitsym__module_release(file->module);
    }
    vector_free(&files->all);
    jitsym__map_free(&files->module_ids);
    buffer_free(&files->records);
}
