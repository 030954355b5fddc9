/* Once linked, a JIT's object is read with the parts that read a guest's ELF file. */
#include "guest/formats/elf/object/parts.h"

#include "elf/cfi.h"
#include "guest/formats/elf/dwarf_index.h"
#include "guest/formats/elf/elf_readers.h"

#include <inttypes.h>

/* In the order in which they are asked. */
enum {
    EH_FRAME_SECTION,
    DEBUG_FRAME_SECTION
};

static const char *const frame_sections[] = {
    [EH_FRAME_SECTION] = ".eh_frame", [DEBUG_FRAME_SECTION] = ".debug_frame"};

struct object_reader {
    const struct object_request *request;
    const struct logger *log;
    struct object *object;
    struct elf_file file;
    struct module *module;
    struct dwarf_index *dwarf; /* NULL without debug info */
    struct cfi_table frames[COUNT_OF(frame_sections)];
};

static int open_linked_copy(struct object_reader *reader)
{
    struct object *object = reader->object;
    object->file_size = reader->request->size;
    object->file = malloc(object->file_size + 1);
    if (!object->file)
        return -ENOMEM;
    memcpy(object->file, reader->request->bytes, object->file_size);
    int error = jitsym__object_link(object->file, object->file_size, reader->log);
    if (error)
        return error;
    /* This makes a copy of its own, which libelf is free to change. */
    const struct jitsym_guest source = {.bytes = object->file, .size = object->file_size};
    const char *cause = "";
    error = jitsym__elf_file_open(&reader->file, &source, &cause);
    return error && error != -ENOMEM ? REFUSE_OBJECT(reader->log, error, "%s", cause) : error;
}

static int find_object_code(struct object_reader *reader)
{
    range_vector sections = {0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(reader->file.elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR && header.sh_size)
            vector_push(&sections, (struct range){header.sh_addr, header.sh_addr + header.sh_size});
    }
    vector_sort(&sections, compare_addresses);
    int error = sections.failed ? -ENOMEM : 0;
    for (size_t i = 0; !error && i < sections.count; i++) {
        const struct range *code = &sections.items[i];
        if ((uintptr_t)code->end < code->start || (i && code->start < code[-1].end))
            error = REFUSE_OBJECT(reader->log, -EINVAL,
                                  "its code at %#" PRIx64
                                  " overlaps another section, or passes the end of memory",
                                  code->start);
        jitsym__ranges_add(&reader->object->code, code->start, code->end);
    }
    vector_free(&sections);
    return error ? error : jitsym__ranges_finish(&reader->object->code);
}

static int read_object_symbols(struct object_reader *reader)
{
    const struct elf_file none = {.fd = -1};
    errno = 0;
    if (!jitsym__elf_symbols_read(&reader->file, &none, &none, &(struct ranges){0}, reader->module))
        return errno == ENOMEM
                   ? -ENOMEM
                   : REFUSE_OBJECT(reader->log, -ENOEXEC, "its symbol table is corrupt");
    jitsym__symbols_sort(&reader->module->symbols);
    return reader->module->symbols.failed ? -ENOMEM : 0;
}

/* LLVM gives a function of private linkage no symbol. */
static int name_functions_by_dwarf(struct object_reader *reader)
{
    struct symbols *symbols = &reader->module->symbols;
    VECTOR(struct symbol) found = {0};
    const struct unit *unit;
    for (size_t i = 0; (unit = jitsym__dwarf_index_unit_at(reader->dwarf, i)); i++) {
        FOR_EACH (range, &unit->ranges) {
            const struct instance *function = &unit->instances.items[range->owner];
            if (!function->depth && !jitsym__symbols_find(symbols, range->start))
                vector_push(&found,
                            (struct symbol){range->start, range->end,
                                            .name.symbol = function->name.symbol, .sized = true});
        }
    }
    FOR_EACH (symbol, &found)
        jitsym__symbols_add(symbols, *symbol);
    jitsym__symbols_sort(symbols);
    int error = found.failed || symbols->failed ? -ENOMEM : 0;
    vector_free(&found);
    return error;
}

static int read_object_dwarf(struct object_reader *reader)
{
    if (!jitsym__elf_file_has_dwarf(reader->file.elf))
        return 0;
    char cause[256];
    int error = jitsym__dwarf_index_open_whole(reader->file.elf, reader->module, &reader->dwarf,
                                               cause, sizeof cause);
    if (error)
        return error == -ENOMEM ? error : REFUSE_OBJECT(reader->log, error, "%s", cause);
    return name_functions_by_dwarf(reader);
}

static int list_object_frames(struct object_reader *reader, size_t kind)
{
    GElf_Shdr header;
    GElf_Shdr text = {0};
    Elf_Scn *section =
        jitsym__elf_file_section_named(reader->file.elf, frame_sections[kind], &header);
    if (!section)
        return 0;
    errno = 0;
    bool is_expanded = !(header.sh_flags & SHF_COMPRESSED) || elf_compress(section, 0, 0) >= 0;
    Elf_Data *data = is_expanded ? elf_getdata(section, NULL) : NULL;
    if (!data && errno == ENOMEM)
        return -ENOMEM;
    if (!data || !data->d_buf)
        return 0;
    /* Pointers that count from the text mean the first section of code. */
    for (Elf_Scn *each = NULL;
         !(text.sh_flags & SHF_EXECINSTR) && (each = elf_nextscn(reader->file.elf, each));)
        gelf_getshdr(each, &text);
    struct cfi_table *table = &reader->frames[kind];
    *table = (struct cfi_table){elf_file_cursor(data, reader->file.header.e_ident[EI_DATA]),
                                header.sh_addr, text.sh_addr,
                                .is_debug_frame = kind == DEBUG_FRAME_SECTION};
    const char *fault = jitsym__cfi_reader_list(table);
    if (fault)
        return REFUSE_OBJECT(reader->log, -ENOEXEC, "its %s %s", frame_sections[kind], fault);
    return table->fdes.failed ? -ENOMEM : 0;
}

/* Returns the block's flag. */
static uint16_t read_function_frame(const struct object_reader *reader, struct range code,
                                    step_vector *steps)
{
    for (size_t i = 0; i < COUNT_OF(reader->frames); i++) {
        uint16_t flag = jitsym__cfi_reader_read_listed(&reader->frames[i], code, steps);
        if (flag)
            return flag;
    }
    const struct object_request *request = reader->request;
    return request->guess_frame ? request->guess_frame(request->guess_data, code, steps)
                                : BLOCK_UNKNOWN_FRAME;
}

static int add_object_function(struct object_reader *reader, struct guest_name *name,
                               struct range code)
{
    if (code.end - code.start > LIMIT_BLOCK_SIZE)
        return REFUSE_OBJECT(reader->log, -E2BIG, "a function is past the limit of %d bytes",
                             LIMIT_BLOCK_SIZE);
    const struct unit *unit = NULL;
    if (!vector_reserve(&reader->object->functions, 1) ||
        (reader->dwarf &&
         jitsym__dwarf_index_find_unit(reader->dwarf, jitsym__dwarf_index_ranges(reader->dwarf),
                                       code.start, reader->log, &unit) != 0))
        return -ENOMEM;
    step_vector steps = {0};
    struct block head = {code.start, code.end - code.start, .owner = reader->request->owner};
    head.flags = read_function_frame(reader, code, &steps);
    head.step_count = head.flags & BLOCK_OWN_FRAME ? steps.count : 0;

    struct draft draft;
    jitsym__draft_init(&draft, &head);
    draft.steps = steps.items;
    if (steps.failed)
        draft_out_of_memory(&draft);
    jitsym__object_function_describe(&draft, name, reader->request->prefix, unit);
    struct block *record;
    int error = jitsym__draft_record_finish(&draft, &record);
    vector_free(&steps);
    if (!error)
        vector_push(&reader->object->functions, record);
    if (error == -E2BIG)
        return REFUSE_OBJECT(reader->log, error,
                             "a function's names and lines are past the limit of %d bytes",
                             LIMIT_RECORD_SIZE);
    return error;
}

/* A symbol that starts inside another names no function of its own. */
static int add_object_functions(struct object_reader *reader)
{
    uint64_t covered_end = 0;
    FOR_EACH (symbol, &reader->module->symbols) {
        const struct range *section = jitsym__ranges_find(&reader->object->code, symbol->start);
        if (!section || symbol->start < covered_end)
            continue;
        const struct range code =
            range_within((struct range){symbol->start, symbol->end}, *section);
        int error = add_object_function(reader, &symbol->name, code);
        if (error)
            return error;
        covered_end = code.end;
    }
    if (!reader->object->functions.count)
        return REFUSE_OBJECT(reader->log, -ENODATA, "it names no function");
    return 0;
}

static int read_object(struct object_reader *reader)
{
    int error = open_linked_copy(reader);
    if (!error)
        error = find_object_code(reader);
    if (!error)
        error = read_object_symbols(reader);
    if (!error)
        error = read_object_dwarf(reader);
    for (size_t kind = 0; !error && kind < COUNT_OF(frame_sections); kind++)
        error = list_object_frames(reader, kind);
    return error ? error : add_object_functions(reader);
}

int jitsym__object_read(const struct object_request *request, struct object **out)
{
    if (request->size > LIMIT_OBJECT_SIZE)
        return REFUSE_OBJECT(request->log, -E2BIG, "its size is past the limit of %d bytes",
                             LIMIT_OBJECT_SIZE);
    struct object_reader reader = {request, request->log, calloc(1, sizeof(struct object)),
                                   .file.fd = -1, .module = jitsym__module_new(NULL)};
    int error = reader.object && reader.module ? read_object(&reader) : -ENOMEM;
    for (size_t i = 0; i < COUNT_OF(reader.frames); i++)
        vector_free(&reader.frames[i].fdes);
    jitsym__module_release(reader.module);
    if (reader.dwarf)
        jitsym__dwarf_index_close(reader.dwarf);
    jitsym__elf_file_close(&reader.file);
    if (error)
        jitsym__object_free(reader.object);
    else
        *out = reader.object;
    return error;
}
