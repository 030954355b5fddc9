#include "tool/serve/files.h"

#include "guest/set.h"
#include "tool/tool.h"
#include "util/hash.h"
#include "util/text.h"

#include <elf.h>

static struct range hull_of(const struct files *files, const struct ranges *code)
{
    if (!code->count)
        return (struct range){0};
    uint64_t start = model_address(files->model, code->items->start);
    return (struct range){start, start + (vector_last(code).end - code->items->start)};
}

static bool overlap(struct range a, struct range b)
{
    return a.start < b.end && b.start < a.end && a.start < a.end && b.start < b.end;
}

static struct stored_file *original_of(const struct files *files, const struct remote_guest *guest)
{
    return guest->is_list ? NULL
                          : file_store_original(files->store, files->library->process, guest);
}

/* The program */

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

static const struct remote_guest *choose_program(const struct files *files)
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
static struct elf_identity identify(const struct files *files, const struct remote_guest *program)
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

/* With an overlay, that alone. Without one, all of the file but its overlays. */
static struct shown_file show_guest(const struct files *files, const struct remote_guest *guest,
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

static void show_program(struct files *files, const struct remote_guest *guest)
{
    named_range_vector names = {0};
    names_collect(files, true, &names);
    struct shown_file *program = &files->program;
    *program =
        guest ? show_guest(files, guest, NULL) : (struct shown_file){.code = {0, UINT64_MAX}};
    if (names.count || !guest) {
        struct file_job job = {files, guest, guest ? program->file->path : NULL, 0, &names};
        const struct elf_identity *identity = &files->model->identity;
        const uint64_t facts[] = {(uintptr_t)program->file, program->bias, identity->machine,
                                  identity->word_size, identity->is_big_endian};
        struct stored_file *named =
            file_store_made(files->store, hash_bytes(names_key(&names), facts, sizeof facts),
                            guest ? guest->name : "guest", write_program, &job);
        program->file = named ? named : program->file;
    }
    names_free(&names);
}

char *files_open(struct files *files, struct remote_context *context, uint32_t space)
{
    files_close(files);
    files->context = context;
    files->space = space;
    const struct remote_guest *guest = choose_program(files);
    const struct elf_identity identity = identify(files, guest);
    if (!identity.machine)
        return format_text("the guest has no ELF file, so the emulator must say its architecture: "
                           "set elf_machine, elf_class and elf_data in its struct jitsym_machine");
    char *cause = model_make(files->model, &identity, context);
    if (cause)
        return cause;
    show_program(files, guest);
    return files->program.file ? NULL : format_text("the debugger needs a file for the guest");
}

/* Overlays */

static bool has_turn(const struct files *files, const struct remote_context *context,
                     uint32_t module_id)
{
    FOR_EACH (turn, &files->turns) {
        if (turn->context == context && turn->module_id == module_id)
            return true;
    }
    return false;
}

static bool give_turn(struct files *files, struct turn given)
{
    if (has_turn(files, given.context, given.module_id))
        return false;
    for (size_t i = files->turns.count; i--;) {
        if (files->turns.items[i].context == given.context &&
            overlap(files->turns.items[i].code, given.code))
            vector_remove(&files->turns, i);
    }
    append(&files->turns, given);
    files->have_turns_changed = true;
    return true;
}

static bool give_turn_to_module(struct files *files, const struct remote_context *context,
                                uint32_t module_id)
{
    FOR_EACH (guest, &context->guests) {
        if (guest->has_rivals && guest->module_id == module_id && guest->code.count)
            return give_turn(
                files, (struct turn){context,
                                     module_id,
                                     {guest->code.items->start, vector_last(&guest->code).end}});
        FOR_EACH (overlay, &guest->overlays) {
            if (overlay->module_id == module_id)
                return give_turn(files, (struct turn){context, module_id, overlay->code});
        }
    }
    return false;
}

/* The library has told the overlays apart by their bytes, and the block's record says its choice.
 */
bool files_note_block(struct files *files, const struct translation *block)
{
    const struct block *head = &block->head;
    bool is_contested = false;
    for (uint32_t i = 0; i < head->insn_count; i++) {
        uint64_t key = context_key(block->context, head->space, block_insns(head)[i].guest_pc);
        is_contested |= key >= files->contested_keys.start && key < files->contested_keys.end;
    }
    struct block *record = is_contested ? blocks_read_record(files->library, block) : NULL;
    bool has_changed = false;
    for (uint32_t i = 0; record && i < record->scope_count; i++)
        has_changed |= give_turn_to_module(files, block->context, block_scopes(record)[i].module);
    free(record);
    return has_changed;
}

static void visit_block(void *files, const struct translation *block)
{
    files_note_block(files, block);
}

static void widen(struct range *keys, const struct remote_context *context, uint32_t space,
                  struct range code)
{
    uint64_t start = context_key(context, space, code.start);
    uint64_t end = start + (code.end - code.start);
    keys->start = !keys->end || start < keys->start ? start : keys->start;
    keys->end = end > keys->end ? end : keys->end;
}

static void find_contested_keys(struct files *files)
{
    struct range keys = {0};
    FOR_EACH (context, &files->library->contexts) {
        FOR_EACH (guest, &(*context)->guests) {
            uint32_t space = guest->space == USERS_SPACE ? files->space : guest->space;
            if (guest->has_rivals && !guest->is_list)
                widen(&keys, *context, space, hull_of(files, &guest->code));
            FOR_EACH (overlay, &guest->overlays)
                widen(&keys, *context, space, overlay->code);
        }
    }
    if (keys.start == files->contested_keys.start && keys.end == files->contested_keys.end)
        return;
    files->contested_keys = keys;
    FOR_EACH (context, &files->library->contexts)
        blocks_visit_all(*context, visit_block, files);
}

/* Libraries */

bool files_list_has(const shown_file_vector *list, const struct shown_file *file)
{
    FOR_EACH (each, list) {
        if (each->file == file->file && each->bias == file->bias)
            return true;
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
            (guest->has_rivals && !has_turn(files, context, guest->module_id)))
            return;
        add_library(files, show_guest(files, guest, NULL));
    }
    FOR_EACH (overlay, &guest->overlays) {
        const struct shown_file part = has_turn(files, context, overlay->module_id)
                                           ? show_guest(files, guest, overlay)
                                           : (struct shown_file){0};
        if (part.file && !files_list_has(&files->libraries, &part))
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
            !files_list_has(&files->libraries, &mirrored))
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
                        has_turn(files, files->context, guest->module_id) &&
                        overlap(hull_of(files, &guest->code), files->program.code);
    }
    return !files->program.identity || (is_loaded ? !is_displaced : !choose_program(files));
}

bool files_update(struct files *files, const struct noted_cpu *cpu)
{
    bool has_changed = files->library_serial != files->library->serial;
    files->library_serial = files->library->serial;
    if (has_changed) {
        find_contested_keys(files);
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
