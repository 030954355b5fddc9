/* Chooses the guest that the debugger takes for the program, and gets a file for any guest. */
#include "tool/serve/files_parts.h"

#include "guest/guest_set.h"
#include "tool/common/tool.h"
#include "tool/serve/files.h"
#include "util/hash.h"

static struct stored_file *original_of(const struct files *files, const struct remote_guest *guest)
{
    return guest->is_list ? NULL
                          : file_store_original(files->store, files->library->process, guest);
}

static bool is_wanted(const struct files *files, const struct remote_guest *guest)
{
    return guest->path && strcmp(guest->path, files->wanted) == 0;
}

bool files_can_be_home(const struct files *files, const struct remote_context *context,
                       uint32_t space)
{
    bool has_wanted = !files->wanted;
    FOR_EACH (guest, &context->guests)
        has_wanted = has_wanted || (guests_is_in_space(guest, space) && is_wanted(files, guest));
    return context->machine.is_declared && has_wanted;
}

/* 0 for a guest that cannot be the program. The user's own file is the one with the debug info. */
static int rank_as_program(const struct files *files, const struct remote_guest *guest)
{
    const struct stored_file *file =
        guests_is_in_space(guest, files->space) ? original_of(files, guest) : NULL;
    if (files->wanted && file && is_wanted(files, guest))
        return 16;
    if (!file || guest->has_rivals)
        return 0;
    return 1 + (guest->space == files->space) + 2 * (guest->space == USERS_SPACE) +
           4 * file->facts.is_program;
}

const struct remote_guest *program_choose(const struct files *files)
{
    const struct remote_guest *best = NULL;
    int best_rank = 0;
    FOR_EACH (guest, &files->context->guests) {
        int rank = rank_as_program(files, guest);
        best = rank > best_rank ? guest : best;
        best_rank = rank > best_rank ? rank : best_rank;
    }
    return best;
}

/* An ELF file says the most. Without one, the machine and the lists must say enough. */
struct elf_identity program_identify(const struct files *files, const struct remote_guest *program)
{
    const struct remote_context *context = files->context;
    struct elf_identity identity = {context->elf_machine, .word_size = context->address_bits / 8};
    if (program)
        return original_of(files, program)->facts.identity;
    FOR_EACH (guest, &context->guests) {
        if (original_of(files, guest))
            return original_of(files, guest)->facts.identity;
        identity.machine = identity.machine ? identity.machine : guest->elf_machine;
        identity.word_size = identity.word_size ? identity.word_size : guest->address_bits / 8;
    }
    if (!identity.word_size)
        identity.word_size = context->machine.pc.size == sizeof(uint64_t) ? 8 : 4;
    const struct guest_architecture *architecture = architecture_find(&identity);
    if (!architecture) {
        identity.is_big_endian = true;
        architecture = architecture_find(&identity);
    }
    uint8_t order = context->machine.elf_data;
    identity.is_big_endian =
        order ? order == ELFDATA2MSB : architecture && architecture->is_usually_big_endian;
    return identity;
}

struct file_job {
    const struct files *files;
    const struct remote_guest *guest;
    const char *original;
    uint32_t section;
    const named_range_vector *names;
};

static const char *write_part(const char *path, void *data)
{
    const struct file_job *job = data;
    VECTOR(uint32_t) sections = {0};
    FOR_EACH (overlay, &job->guest->overlays)
        append(&sections, overlay->section);
    const char *cause = symbol_files_write_overlay(path, job->original, sections.items,
                                                   sections.count, job->section);
    vector_free(&sections);
    return cause;
}

struct shown_file program_show_guest(const struct files *files, const struct remote_guest *guest,
                                     const struct remote_overlay *overlay)
{
    struct stored_file *file = original_of(files, guest);
    struct range code = overlay ? overlay->code : (struct range){0};
    if (file && guest->overlays.count) {
        struct file_job job = {files, guest, file->path, overlay ? overlay->section : 0, NULL};
        char *name =
            format_text("%s%s", guest->name, overlay && overlay->name ? overlay->name : "");
        uint64_t key = hash_bytes((uintptr_t)file, &job.section, sizeof job.section);
        struct stored_file *part = file_store_made(files->store, key, name, write_part, &job);
        file = part || overlay ? part : file;
        free(name);
    }
    const struct ranges part = {{.items = &code, .count = 1}};
    return (struct shown_file){file,
                               guest->bias,
                               hull_of(files, overlay ? &part : &guest->code),
                               guest->identity,
                               guest->bias,
                               file && file->facts.is_position_independent && !overlay &&
                                   !guest->has_rivals};
}

static const char *write_program(const char *path, void *data)
{
    const struct file_job *job = data;
    return job->original
               ? symbol_files_write_named_copy(path, job->original, job->guest->bias, job->names)
               : symbol_files_write_names(path, &job->files->model->identity, 0, job->names);
}

void program_show(struct files *files, const struct remote_guest *guest)
{
    named_range_vector names = {0};
    names_collect(files, true, &names);
    struct shown_file *program = &files->program;
    *program = guest ? program_show_guest(files, guest, NULL)
                     : (struct shown_file){.code = {0, UINT64_MAX}};
    if (names.count || !program->file) {
        struct file_job job = {files, guest, program->file ? program->file->path : NULL, 0, &names};
        const struct buffer *processor = &files->model->description;
        uint64_t key = hash_bytes(names_key(&names), processor->data, processor->size) +
                       files->model->identity.is_big_endian;
        key = hash_text(key + program->bias + (uintptr_t)program->file, "program");
        struct stored_file *named =
            file_store_made(files->store, key, guest ? guest->name : "guest", write_program, &job);
        program->file = named ? named : program->file;
    }
    names_free(&names);
}
