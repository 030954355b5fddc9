/* A module from an ELF file. */
#include "guest/formats/elf/debug_search.h"
#include "guest/formats/elf/dwarf_index.h"
#include "guest/formats/elf/elf_code.h"
#include "guest/formats/elf/elf_overlays.h"
#include "guest/formats/elf/elf_readers.h"
#include "guest/formats/format.h"
#include "guest/formats/source_file.h"
#include "util/text.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdlib.h>

struct elf_source {
    struct module_source source;
    struct elf_file program, debug, shared_debug, mini_debug;
    struct dwarf_index *dwarf; /* NULL without debug info */
    struct buffer stub_names;
};

static int find_unit(struct module_source *source, uint64_t address, const struct logger *log,
                     const struct unit **out)
{
    struct elf_source *elf = (struct elf_source *)source;
    if (!elf->dwarf)
        return 0;
    return jitsym__dwarf_index_find_unit(elf->dwarf, jitsym__dwarf_index_ranges(elf->dwarf),
                                         address, log, out);
}

static void free_elf_source(struct module_source *source)
{
    struct elf_source *elf = (struct elf_source *)source;
    if (elf->dwarf)
        jitsym__dwarf_index_close(elf->dwarf);
    jitsym__elf_file_close(&elf->program);
    jitsym__elf_file_close(&elf->debug);
    jitsym__elf_file_close(&elf->shared_debug);
    jitsym__elf_file_close(&elf->mini_debug);
    buffer_free(&elf->stub_names);
    free(elf);
}

/* Of data at one address the largest comes last, and is the one that is found. */
static int by_start_and_size(const void *left, const void *right)
{
    const struct data_symbol *a = left;
    const struct data_symbol *b = right;
    int order = compare_u64(a->start, b->start);
    return order ? order : compare_u64(a->end, b->end);
}

static int finish_symbols(struct module *module)
{
    vector_sort(&module->data, by_start_and_size);
    return module->data.failed ? -ENOMEM : jitsym__symbols_finish(&module->symbols);
}

static int read_symbols(struct elf_source *elf, struct module *module, const struct ranges *shared,
                        const struct logger *log, const char **cause)
{
    const char *loss = NULL;
    if (!elf->debug.elf && jitsym__elf_minidebug_open(&elf->program, &elf->mini_debug, &loss) != 0)
        return -ENOMEM;
    if (loss)
        jitsym__log(log, JITSYM_LOG_WARNING,
                    "the guest %s lacks the names in its .gnu_debugdata: %s", module->path, loss);
    module->format = elf->mini_debug.elf ? "ELF with MiniDebugInfo" : "ELF";
    errno = 0;
    bool is_whole =
        jitsym__elf_symbols_read(&elf->program, &elf->debug, &elf->mini_debug, shared, module);
    if (!is_whole && errno == ENOMEM)
        return -ENOMEM;
    jitsym__symbols_sort(&module->symbols);
    bool has_names = module->symbols.count;
    jitsym__elf_plt_read(&elf->program, &module->symbols, &elf->stub_names);
    if (finish_symbols(module) != 0)
        return -ENOMEM;
    FOR_EACH (overlay, &module->overlays) {
        has_names |= (*overlay)->symbols.count;
        if (finish_symbols(*overlay) != 0)
            return -ENOMEM;
    }
    if (!is_whole && !has_names) {
        *cause = "its symbol table is corrupt";
        return -ENOEXEC;
    }
    if (!is_whole)
        jitsym__log(log, JITSYM_LOG_WARNING,
                    "the guest %s lacks some names: its symbol table is corrupt", module->path);
    else if (!has_names)
        jitsym__log(log, JITSYM_LOG_WARNING, "the guest %s names no function: %s", module->path,
                    module->code.count ? "it has no symbols for its code, as after `strip`"
                                       : "it has no code");
    return 0;
}

static int find_debug_files(struct elf_source *elf, const struct guest_load *load)
{
    const struct debug_search search = {load->request, load->module->path, load->options};
    if (!jitsym__elf_file_has_dwarf(elf->program.elf) &&
        jitsym__debug_search_find(&elf->program, &search, &elf->debug) == -ENOMEM)
        return -ENOMEM;
    const struct elf_file *debug = elf->debug.elf ? &elf->debug : &elf->program;
    if (jitsym__elf_file_has_dwarf(debug->elf) &&
        jitsym__debug_search_find_shared(debug, &search, &elf->shared_debug) == -ENOMEM)
        return -ENOMEM;
    return 0;
}

static int take_digest(const struct elf_source *elf, const struct guest_load *load,
                       const char **cause)
{
    struct module *module = load->module;
    int error = 0;
    if (load->request->bytes)
        jitsym__digest_add(&module->digest, load->request->bytes, load->request->size);
    else
        error = jitsym__digest_add_file(&module->digest, elf->program.fd);
    module->file_digest = module->digest;
    const struct elf_file *const files[] = {&elf->debug, &elf->shared_debug};
    for (size_t i = 0; !error && i < COUNT_OF(files); i++)
        error = files[i]->fd < 0 ? 0 : jitsym__digest_add_file(&module->digest, files[i]->fd);
    *cause = strerror(-error);
    return error;
}

/* A file that has no path, such as a deleted one, is no error. */
static int note_origin(const struct elf_source *elf, const struct guest_load *load)
{
    load->module->image = elf->program.image;
    load->module->image_size = load->request->size;
    errno = 0;
    if (!elf->program.image)
        load->module->file = jitsym__source_file_path(load->request, elf->program.fd);
    if (!load->module->file && errno == ENOMEM)
        return -ENOMEM;
    if (load->module->file && !load->request->path)
        load->module->name = last_part_of(load->module->file);

    const void *build_id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf->program.elf, &build_id);
    jitsym__module_identify(load->module, build_id, size > 0 ? size : 0);
    return 0;
}

/* Returns 0 too for a mapping without code, whose bounds stay empty. */
static int open_files(struct elf_source *elf, struct guest_load *load, const char **cause)
{
    const struct jitsym_guest *request = load->request;
    int error = jitsym__elf_file_open(&elf->program, request, cause);
    if (error)
        return error;
    const GElf_Ehdr *header = &elf->program.header;
    load->module->elf_machine = header->e_machine;
    load->module->address_bits = header->e_ident[EI_CLASS] == ELFCLASS32 ? 32 : 64;
    /* Consoles take types from the ranges that are left to systems and processors. */
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN && header->e_type < ET_LOOS) {
        *cause = "not an executable or a shared object";
        return -ENOEXEC;
    }
    if (request->flags & JITSYM_GUEST_MAPPING) {
        struct range *bounds = &load->placement.bounds;
        *bounds = (struct range){0};
        if (!jitsym__elf_code_bias(elf->program.elf, request, &load->placement.bias))
            return 0;
        bounds->start = request->map_address - load->placement.bias;
        if (__builtin_add_overflow(bounds->start, request->map_size, &bounds->end))
            bounds->end = UINT64_MAX;
    }
    error = find_debug_files(elf, load);
    return error ? error : take_digest(elf, load, cause);
}

static int read_contents(struct elf_source *elf, struct module *module, const struct logger *log,
                         const char **cause)
{
    const struct elf_file *debug = elf->debug.elf ? &elf->debug : &elf->program;
    struct ranges shared = {0};
    int error = jitsym__elf_code_ranges(elf->program.elf, &module->code);
    if (!error)
        error = jitsym__elf_overlays_find(&elf->program, module, &shared);
    if (!error)
        error = read_symbols(elf, module, &shared, log, cause);
    vector_free(&shared);
    if (!error)
        error = jitsym__elf_frames_read(&elf->program, module);
    if (!error && jitsym__elf_file_has_dwarf(debug->elf))
        error =
            jitsym__dwarf_index_open(debug->elf, elf->shared_debug.elf, module, log, &elf->dwarf);
    for (size_t i = 0; !error && i < module->overlays.count; i++)
        error = jitsym__dwarf_overlays_attach(module->overlays.items[i], elf->dwarf);
    return error;
}

int jitsym__elf_module_read(struct guest_load *load)
{
    struct elf_source *elf = malloc(sizeof *elf);
    if (!elf)
        return -ENOMEM;
    *elf = (struct elf_source){{find_unit, jitsym__elf_overlays_read_code, free_elf_source},
                               {.fd = -1},
                               {.fd = -1},
                               {.fd = -1},
                               {.fd = -1},
                               NULL,
                               {0}};
    load->module->source = &elf->source;

    const char *cause = "";
    int error = open_files(elf, load, &cause);
    if (!error && (!load->placement.bounds.end || share_module(load)))
        return 0;
    if (!error)
        error = note_origin(elf, load);
    if (!error)
        error = read_contents(elf, load->module, load->options->log, &cause);
    jitsym__elf_file_detach(&elf->program);
    jitsym__elf_file_detach(&elf->debug);
    jitsym__elf_file_detach(&elf->shared_debug);
    if (error && error != -ENOMEM && !(error == -ENOEXEC && jitsym__other_binaries_refuse(load)))
        jitsym__log(load->options->log, JITSYM_LOG_ERROR, "cannot load the guest %s: %s",
                    load->module->path, cause);
    return error;
}
