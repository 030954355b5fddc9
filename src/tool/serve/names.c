/* The names that the library has from lists, as files for the debugger. */
#include "tool/serve/files_parts.h"

#include "guest/guest_set.h"
#include "tool/common/tool.h"
#include "util/hash.h"

static int by_start_and_name(const void *left, const void *right)
{
    const struct named_range *a = left;
    const struct named_range *b = right;
    return a->start != b->start ? compare_u64(a->start, b->start) : strcmp(a->name, b->name);
}

static bool is_hidden_by_users(const struct files *files, const struct remote_guest *guest,
                               uint64_t address)
{
    /* The user's guests come last, since their space has the highest number. */
    for (size_t i = files->context->guests.count; guest->space != USERS_SPACE && i--;) {
        const struct remote_guest *users = &files->context->guests.items[i];
        if (users->space != USERS_SPACE)
            break;
        if (jitsym__ranges_find(&users->code, address))
            return true;
    }
    return false;
}

static void collect_from(const struct files *files, const struct remote_guest *guest,
                         named_range_vector *names)
{
    remote_symbol_vector symbols = {0};
    guests_read_symbols(files->library->process, guest, &symbols);
    FOR_EACH (symbol, &symbols) {
        uint64_t start = model_address(files->model, symbol->start);
        if (symbol->is_data || (jitsym__ranges_find(&guest->visible, symbol->start) &&
                                !is_hidden_by_users(files, guest, symbol->start)))
            append(names, (struct named_range){start, start + (symbol->end - symbol->start),
                                               symbol->name, symbol->is_data});
        else
            free(symbol->name);
    }
    vector_free(&symbols);
}

void names_collect(const struct files *files, bool only_users, named_range_vector *names)
{
    FOR_EACH (guest, &files->context->guests) {
        if (guests_is_in_space(guest, files->space) &&
            (!only_users || guest->space == USERS_SPACE) &&
            (guest->is_list || !file_store_original(files->store, files->library->process, guest)))
            collect_from(files, guest, names);
    }
    vector_sort(names, by_start_and_name);
}

void names_free(named_range_vector *names)
{
    FOR_EACH (name, names)
        free((char *)name->name);
    vector_free(names);
}

uint64_t names_key(const named_range_vector *names)
{
    uint64_t key = EMPTY_HASH;
    FOR_EACH (name, names)
        key = hash_text(
            hash_bytes(key, &(struct range){name->start, name->end}, sizeof(struct range)),
            name->name);
    return key;
}

static struct range code_of(const named_range_vector *names)
{
    struct range code = {UINT64_MAX, 0};
    FOR_EACH (name, names) {
        code.start = !name->is_data && name->start < code.start ? name->start : code.start;
        code.end = !name->is_data && name->end > code.end ? name->end : code.end;
    }
    return code;
}

struct names_job {
    const struct files *files;
    const named_range_vector *names;
    const struct noted_cpu *cpu;
};

static const char *write_names(const char *path, void *data)
{
    const struct names_job *job = data;
    return symbol_files_write_names(path, &job->files->model->identity, 0, job->names);
}

/* The user's names never change, so the program has those that lie in it. */
static void leave_out_programs(const struct files *files, named_range_vector *rest)
{
    named_range_vector users = {0};
    names_collect(files, true, &users);
    const struct shown_file *program = &files->program;
    FOR_EACH (name, &files->names) {
        const struct named_range *same = vector_last_not_above(&users, name, by_start_and_name);
        bool is_programs = !program->identity || name->is_data ||
                           (name->start >= program->code.start && name->start < program->code.end);
        if (!same || by_start_and_name(same, name) != 0 || !is_programs)
            append(rest, *name);
    }
    names_free(&users);
}

bool names_update_file(struct files *files)
{
    names_free(&files->names);
    names_collect(files, false, &files->names);
    uint64_t key = names_key(&files->names);
    if (key == files->names_key)
        return false;
    files->names_key = key;
    files->blocks_serial = 0;
    named_range_vector rest = {0};
    leave_out_programs(files, &rest);
    files->names_file = (struct shown_file){.code = code_of(&rest)};
    if (rest.count)
        files->names_file.file =
            file_store_made(files->store, hash_text(names_key(&rest), "library"), "names",
                            write_names, &(struct names_job){files, &rest, NULL});
    vector_free(&rest);
    return true;
}

static bool read_code(void *data, uint64_t address, void *out, size_t size)
{
    const struct names_job *job = data;
    return memory_read(job->files->memory, job->cpu, address, out, size) == size;
}

static const char *write_rules(const char *path, void *data)
{
    const struct names_job *job = data;
    return symbol_files_write_frame_rules(path, &job->files->model->identity, job->names,
                                          (struct code_reader){read_code, data});
}

static uint64_t key_of_code(const struct files *files, const struct noted_cpu *cpu)
{
    struct digest digest = {0};
    uint64_t done = 0;
    FOR_EACH (name, &files->names) {
        unsigned char code[GUEST_PAGE];
        uint64_t at = name->start > done ? name->start : done;
        for (size_t size; !name->is_data && at < name->end; at += size) {
            size = name->end - at < sizeof code ? name->end - at : sizeof code;
            if (memory_read(files->memory, cpu, at, code, size) != size)
                break;
            jitsym__digest_add(&digest, code, size);
            done = at + size;
        }
    }
    return hash_bytes(files->names_key, &digest, sizeof digest);
}

/* A guest loads code at any time, but none of it can be on a stack before it has been translated.
 */
bool names_update_rules(struct files *files, const struct noted_cpu *cpu)
{
    if (!cpu || files->blocks_serial == files->context->index_serial + 1 ||
        !symbol_files_has_frame_rules(&files->model->identity))
        return false;
    files->blocks_serial = files->context->index_serial + 1;
    uint64_t key = files->names.count ? key_of_code(files, cpu) : 0;
    if (key == files->code_key)
        return false;
    files->code_key = key;
    files->rules_file = (struct shown_file){.code = code_of(&files->names)};
    if (key)
        files->rules_file.file = file_store_made(files->store, key, "frame-rules", write_rules,
                                                 &(struct names_job){files, &files->names, cpu});
    return true;
}
