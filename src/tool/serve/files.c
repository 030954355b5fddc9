#include "tool/serve/files.h"

#include "guest/guest_set.h"
#include "tool/common/tool.h"
#include "tool/serve/files_parts.h"
#include "util/text.h"

char *files_open(struct files *files, struct remote_context *context, uint32_t space)
{
    files_close(files);
    files->context = context;
    files->space = space;
    const struct remote_guest *guest = program_choose(files);
    const struct elf_identity identity = program_identify(files, guest);
    if (!identity.machine)
        return format_text("the guest has no ELF file, so the emulator must say its architecture: "
                           "set elf_machine, elf_class and elf_data in its struct jitsym_machine");
    char *cause = model_make(files->model, &identity, context);
    if (cause)
        return cause;
    program_show(files, guest);
    return files->program.file ? NULL : format_text("the debugger needs a file for the guest");
}

bool files_list_has(const shown_file_vector *list, const struct shown_file *file, size_t *next)
{
    for (size_t i = *next; i < *next + list->count; i++) {
        size_t index = i < list->count ? i : i - list->count;
        if (list->items[index].file == file->file && list->items[index].bias == file->bias) {
            *next = index + 1;
            return true;
        }
    }
    return false;
}

/* A file that the guest has mapped in several parts is one library. */
static void add_library(struct files *files, struct shown_file added)
{
    if (!added.file ||
        (added.identity == files->program.identity && added.bias == files->program.bias &&
         !(added.code.start > files->program.code.start ||
           added.code.end < files->program.code.end)))
        return;
    FOR_EACH (shown, &files->libraries) {
        if (shown->file == added.file && shown->bias == added.bias) {
            shown->code.start =
                added.code.start < shown->code.start ? added.code.start : shown->code.start;
            shown->code.end = added.code.end > shown->code.end ? added.code.end : shown->code.end;
            return;
        }
    }
    append(&files->libraries, added);
}

static bool is_program(const struct files *files, const struct remote_guest *guest)
{
    return guest->identity == files->program.identity && guest->bias == files->program.bias;
}

static bool is_in_the_way(const struct files *files, const struct remote_guest *guest)
{
    const struct range code = hull_of(files, &guest->code);
    bool is_taken = files->program.identity && overlap(code, files->program.code);
    FOR_EACH (shown, &files->libraries)
        is_taken |= shown->identity != guest->identity && overlap(code, shown->code);
    return is_taken;
}

static void add_guest(struct files *files, const struct remote_context *context,
                      const struct remote_guest *guest)
{
    if (guest->is_list || guest->elf_machine != files->model->identity.machine)
        return;
    if (!is_program(files, guest)) {
        if (is_in_the_way(files, guest) ||
            (guest->has_rivals && !turns_is_of(files, context, guest->module_id)))
            return;
        add_library(files, program_show_guest(files, guest, NULL));
    }
    FOR_EACH (overlay, &guest->overlays) {
        const struct shown_file part = turns_is_of(files, context, overlay->module_id)
                                           ? program_show_guest(files, guest, overlay)
                                           : (struct shown_file){0};
        if (part.file && !files_list_has(&files->libraries, &part, &(size_t){0}))
            append(&files->libraries, part);
    }
}

/* Return addresses on the stack are then those of the mirror, and gdb needs names for them. */
static void add_mirrors_of(struct files *files, struct shown_file shown)
{
    const struct remote_context *context = files->context;
    uint64_t key = context_key(context, files->space, shown.code.start);
    FOR_EACH (displacement, &context->displacements) {
        uint64_t start = model_address(files->model, key + displacement->distance);
        uint64_t distance = start - shown.code.start;
        struct shown_file mirrored = shown;
        mirrored.bias += distance;
        mirrored.code = (struct range){start, shown.code.end + distance};
        mirrored.is_ordinary = false;
        if (distance && shown.code.start < shown.code.end &&
            context_key(context, files->space, start) == key &&
            !files_list_has(&files->libraries, &mirrored, &(size_t){0}))
            append(&files->libraries, mirrored);
    }
}

static void list_libraries(struct files *files)
{
    files->libraries.count = 0;
    /* The user's files come first, then the home's, then the rest. */
    for (int round = 0; round < 3; round++) {
        FOR_EACH (context, &files->library->contexts) {
            FOR_EACH (guest, &(*context)->guests) {
                bool is_at_home =
                    *context == files->context && guests_is_in_space(guest, files->space);
                if (round == (!is_at_home ? 2 : guest->space != USERS_SPACE))
                    add_guest(files, *context, guest);
            }
        }
    }
    if (files->names_file.file)
        append(&files->libraries, files->names_file);
    if (files->rules_file.file)
        append(&files->libraries, files->rules_file);
    struct shown_file program = files->program;
    if (!program.identity)
        program.code = files->names.count ? (struct range){files->names.items->start,
                                                           vector_last(&files->names).end}
                                          : (struct range){0};
    size_t count = files->libraries.count;
    add_mirrors_of(files, program);
    for (size_t i = 0; i < count; i++)
        add_mirrors_of(files, files->libraries.items[i]);
    files->serial++;
}

static bool has_program(const struct files *files)
{
    bool is_loaded = false;
    bool is_displaced = false;
    FOR_EACH (guest, &files->context->guests) {
        is_loaded |= is_program(files, guest);
        is_displaced |= guest->has_rivals && !is_program(files, guest) && !files->wanted &&
                        turns_is_of(files, files->context, guest->module_id) &&
                        overlap(hull_of(files, &guest->code), files->program.code);
    }
    return !files->program.identity || (is_loaded ? !is_displaced : !program_choose(files));
}

bool files_update(struct files *files, const struct noted_cpu *cpu)
{
    bool has_changed = files->hash_of_guests != files->library->hash_of_guests;
    files->hash_of_guests = files->library->hash_of_guests;
    if (has_changed) {
        turns_find_contested_keys(files);
        names_update_file(files);
    }
    has_changed |= names_update_rules(files, cpu) || files->have_turns_changed ||
                   files->displacement_count != files->context->displacements.count;
    files->have_turns_changed = false;
    files->displacement_count = files->context->displacements.count;
    if (has_changed)
        list_libraries(files);
    return !has_changed || has_program(files);
}

const struct shown_file *files_at(const struct files *files, uint64_t address)
{
    FOR_EACH (shown, &files->libraries) {
        if (shown->identity && address >= shown->code.start && address < shown->code.end)
            return shown;
    }
    const struct shown_file *program = &files->program;
    return program->identity && address >= program->code.start && address < program->code.end
               ? program
               : NULL;
}

bool files_are_seen_from(const struct files *files, const struct remote_context *context,
                         uint32_t space, uint64_t address)
{
    const struct shown_file *shown = files_at(files, address);
    if (!shown)
        return true;
    FOR_EACH (guest, &context->guests) {
        if (guest->identity == shown->identity && guest->bias == shown->guest_bias &&
            guests_is_in_space(guest, space))
            return true;
    }
    /* It has been unloaded a moment ago, or the space shares memory with the one that has it. */
    FOR_EACH (guest, &context->guests) {
        if (!guest->is_list && guests_is_in_space(guest, space) &&
            jitsym__ranges_find(&guest->code, address))
            return false;
    }
    return context == files->context && space == files->space;
}

const struct shown_file *files_interpreter(const struct files *files)
{
    const char *wanted = files->program.file->facts.interpreter;
    const struct shown_file *first = NULL;
    FOR_EACH (shown, &files->libraries) {
        if (wanted && strcmp(last_part_of(shown->file->path), last_part_of(wanted)) == 0)
            return shown;
        /* Its path may be that behind a link, and the emulator loads it before any other. */
        first = wanted && !first && shown->is_ordinary ? shown : first;
    }
    return first;
}

void files_close(struct files *files)
{
    vector_free(&files->libraries);
    vector_free(&files->told);
    vector_free(&files->turns);
    names_free(&files->names);
    *files = (struct files){files->library, files->model,  files->memory,
                            files->store,   files->wanted, .serial = files->serial + 1};
}
