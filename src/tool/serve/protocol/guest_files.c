/* The packets that ask for the guest's files, and where they are loaded. */
#include "tool/serve/protocol/guest_view.h"

#include "tool/common/tool.h"
#include "tool/serve/target.h"
#include "util/hash.h"

#include <inttypes.h>

enum {
    PROGRAMS_HANDLE = 1 /* what gdb takes for the address of the program's link map */
};

/* NULL, with an error for the reply, while there is none. */
static const struct shown_file *program_for(const struct guest_view *view, struct buffer *reply)
{
    const struct shown_file *program = &view->target->files.program;
    if (!program->file)
        guest_view_refuse(reply, "");
    return program->file ? program : NULL;
}

static void name_program(void *view, struct cursor *arguments, struct buffer *reply)
{
    const struct shown_file *program = program_for(view, reply);
    struct buffer document = {0};
    if (!program)
        return;
    put_text(&document, program->file->path);
    connection_put_part_and_free(reply, arguments, &document);
}

/* From these two entries, debuggers learn where the program and its dynamic linker are. */
static void make_auxiliary_vector(void *view, struct cursor *arguments, struct buffer *reply)
{
    const struct target *target = ((struct guest_view *)view)->target;
    const struct shown_file *program = program_for(view, reply);
    if (!program)
        return;
    const struct shown_file *linker = files_interpreter(&target->files);
    const uint64_t words[] = {AT_ENTRY,
                              program->file->facts.entry + program->bias,
                              linker ? AT_BASE : AT_IGNORE,
                              linker ? linker->bias : 0,
                              AT_NULL,
                              0};
    size_t size = target->model.identity.word_size;
    unsigned char bytes[sizeof words];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        model_store_number(&target->model, bytes + i * size, size, words[i]);
    connection_put_part(reply, arguments,
                        &(struct buffer){.data = bytes, .size = COUNT_OF(words) * size});
}

/* gdb takes no notice of those for a program that is not position-independent, or not for Linux. */
static void tell_offsets(void *view, struct cursor *arguments, struct buffer *reply)
{
    const struct shown_file *program = &((struct guest_view *)view)->target->files.program;
    (void)arguments;
    if (program->file && program->bias)
        put_format(reply, "Text=%" PRIx64 ";Data=%" PRIx64 ";Bss=%" PRIx64, program->bias,
                   program->bias, program->bias);
}

/* gdb takes it for the address of a link map, and gives it back when it asks for a library's TLS.
 */
static uint32_t handle_of(const struct shown_file *library)
{
    return hash_text(hash_bytes(EMPTY_HASH, &library->bias, sizeof library->bias),
                     library->file->path) >>
               33 |
           2;
}

/* gdb forgets the breakpoints in a library that has gone, and does not take them out. */
static void note_libraries_as_told(struct target *target)
{
    struct files *files = &target->files;
    size_t next = 0;
    FOR_EACH (told, &files->told) {
        if (files_list_has(&files->libraries, told, &next))
            continue;
        FOR_EACH (each, &target->breakpoints.all)
            (*each)->may_be_forgotten |=
                (*each)->address >= told->code.start && (*each)->address < told->code.end;
    }
    require_memory(vector_splice(&files->told, 0, files->told.count, files->libraries.items,
                                 files->libraries.count));
}

static struct buffer write_libraries(const struct guest_view *view)
{
    const struct model *model = &view->target->model;
    struct buffer document = {0};
    put_format(&document, "<library-list-svr4 version=\"1.0\" main-lm=\"%#x\">", PROGRAMS_HANDLE);
    FOR_EACH (library, &view->target->files.libraries) {
        put_text(&document, "<library name=\"");
        packets_put_xml_text(&document, library->file->path);
        put_format(&document,
                   "\" lm=\"0x%" PRIx32 "\" l_addr=\"0x%" PRIx64 "\" l_ld=\"0x%" PRIx64
                   "\" lmid=\"0x0\"/>",
                   handle_of(library), model_address(model, library->bias),
                   model_address(model, library->file->facts.dynamic + library->bias));
    }
    put_text(&document, "</library-list-svr4>");
    return document;
}

/* The same for a gdb that takes the guest for one with no operating system. */
static struct buffer write_libraries_by_segments(const struct guest_view *view)
{
    struct buffer document = {0};
    put_text(&document, "<library-list version=\"1.0\">");
    FOR_EACH (library, &view->target->files.libraries) {
        if (!library->file->facts.segments.count)
            continue;
        put_text(&document, "<library name=\"");
        packets_put_xml_text(&document, library->file->path);
        put_text(&document, "\">");
        FOR_EACH (address, &library->file->facts.segments)
            put_format(&document, "<segment address=\"0x%" PRIx64 "\"/>",
                       model_address_for_gdb(&view->target->model, *address + library->bias));
        put_text(&document, "</library>");
    }
    put_text(&document, "</library-list>");
    return document;
}

static void put_part_of_libraries(struct guest_view *view, struct cursor *arguments,
                                  struct buffer *reply,
                                  struct buffer (*write_list)(const struct guest_view *view))
{
    if (connection_asks_for_first_part(*arguments) || !view->library_list.size) {
        buffer_free(&view->library_list);
        view->library_list = write_list(view);
        note_libraries_as_told(view->target);
    }
    connection_put_part(reply, arguments, &view->library_list);
    view->reads_libraries = !view->is_lldb;
}

static void list_libraries(void *view, struct cursor *arguments, struct buffer *reply)
{
    put_part_of_libraries(view, arguments, reply, write_libraries);
}

static void list_libraries_by_segments(void *view, struct cursor *arguments, struct buffer *reply)
{
    put_part_of_libraries(view, arguments, reply, write_libraries_by_segments);
}

static void find_thread_local(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct target *target = ((struct guest_view *)data)->target;
    struct cpu *cpu = cpus_with_id(&target->cpus, guest_view_take_thread(arguments));
    take_expected(arguments, ",");
    uint64_t offset = take_hex_number(arguments);
    take_expected(arguments, ",");
    uint64_t handle = take_hex_number(arguments);
    const struct shown_file *file = handle <= PROGRAMS_HANDLE ? &target->files.program : NULL;
    FOR_EACH (library, &target->files.libraries)
        file = handle_of(library) == handle ? library : file;
    uint64_t block;
    if (cpu && file && tls_find_block(target, cpu, file, &block))
        put_format(reply, "%" PRIx64, model_address(&target->model, block + offset));
    else
        guest_view_refuse(reply, "");
}

const struct handler guest_file_handlers[] = {
    {"qXfer:exec-file:read:", .answer = name_program},
    {"qXfer:auxv:read:", .answer = make_auxiliary_vector},
    {"qXfer:libraries-svr4:read:", .answer = list_libraries},
    {"qXfer:libraries:read:", .answer = list_libraries_by_segments},
    {"qOffsets", .answer = tell_offsets},
    {"qGetTLSAddr:", .answer = find_thread_local},
    {0}};
