#include "tool/record/gdb_hooks.h"

#include "elf/writer.h"
#include "gdb/list/jit_interface.h"
#include "guest/formats/object.h"
#include "tool/common/tool.h"
#include "tool/process/hook_files.h"
#include "util/hash.h"

#include <errno.h>
#include <inttypes.h>

enum {
    LARGEST_OBJECT = 1 << 30,
    MOST_FAULTS_TOLD = 10
};

/* A function at which we stop. A linker may have folded a JIT's hook and the loader's into one. */
struct hook {
    uint64_t address;
    uint64_t descriptor; /* 0: it is no JIT's */
    bool is_indirect;    /* that is the address of a pointer to the descriptor */
    bool is_loaders;
};

typedef VECTOR(struct hook) hook_vector;

/* A member's owner_data. */
struct watched {
    hook_vector hooks;
    struct object_dump dump;
    /*
     * Of the last object and its entry, unless one has gone since. A hook that was folded into
     * another empty function is called with no news.
     */
    uint64_t last_hash;
};

static const struct dump_place *dump_place;
static bool has_seen_hook, has_seen_object;
static size_t fault_count;

static struct hook *hook_at(const hook_vector *hooks, uint64_t address)
{
    FOR_EACH (hook, hooks) {
        if (hook->address == address)
            return hook;
    }
    return NULL;
}

/* 0 unless the function lies in that area. */
static uint64_t address_in(const struct memory_area *area, struct file_symbol function)
{
    uint64_t inset = function.offset - area->offset;
    return function.offset && inset < area->end - area->start ? area->start + inset : 0;
}

static struct hook *add_hook(hook_vector *hooks, uint64_t address)
{
    if (!hook_at(hooks, address))
        append(hooks, (struct hook){.address = address});
    return hook_at(hooks, address);
}

static hook_vector list_hooks(struct process *process)
{
    hook_vector hooks = {0};
    FOR_EACH (area, process_areas(process)) {
        if (!area->path || !area->is_executable)
            continue;
        const struct hook_file file = read_hook_file(area->path);
        if (address_in(area, file.loader_hook))
            add_hook(&hooks, address_in(area, file.loader_hook))->is_loaders = true;
        uint64_t address = address_in(area, file.hook);
        uint64_t linked =
            file.descriptor_pointer ? file.descriptor_pointer : file.descriptor.address;
        if (!address || !linked)
            continue;
        struct hook *hook = add_hook(&hooks, address);
        hook->descriptor = address + (linked - file.hook.address);
        hook->is_indirect = file.descriptor_pointer;
        has_seen_hook |= !file.has_libjitsym;
    }
    return hooks;
}

static void update_hooks(struct member *member)
{
    struct watched *watched = member->owner_data;
    hook_vector hooks = list_hooks(&member->tracee->process);
    FOR_EACH (old, &watched->hooks) {
        if (!hook_at(&hooks, old->address))
            family_unwatch(member, old->address);
    }
    FOR_EACH (hook, &hooks) {
        if (!hook_at(&watched->hooks, hook->address))
            family_watch(member, hook->address);
    }
    vector_free(&watched->hooks);
    watched->hooks = hooks;
}

/* The library writes its own jitdump. Its files are known by their table of section names. */
static bool is_from_libjitsym(struct process *process, const unsigned char *object)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) section;
    char names[SECTION_NAME(debug_ranges)]; /* those that every release begins with */
    uint64_t start = (uintptr_t)object;
    return process_read(process, start, &header, sizeof header) &&
           process_read(process, start + header.e_shoff + header.e_shstrndx * sizeof section,
                        &section, sizeof section) &&
           process_read(process, start + section.sh_offset, names, sizeof names) &&
           memcmp(names, &jitsym__writer_section_names, sizeof names) == 0;
}

/* An entry that is being read. */
struct reading {
    struct watched *watched;
    struct process *process;
    uint64_t entry;
    char *fault; /* the first one; NULL: none */
};

static void note_fault(void *data, int level, const char *message)
{
    struct reading *reading = data;
    if (level <= JITSYM_LOG_WARNING && !reading->fault)
        reading->fault = format_text("%s", message);
}

static void take_function(struct reading *reading, const struct block *function)
{
    unsigned char *code =
        process_read_array(reading->process, (void *)(uintptr_t)function->start, function->size, 1);
    if (code)
        add_function_to_dump(&reading->watched->dump, reading->entry, function, code);
    else if (!reading->fault)
        reading->fault = format_text("the code of %.200s cannot be read", block_name(function));
    free(code);
}

static void take_object(struct reading *reading, const char *bytes, size_t size)
{
    uint64_t hash = hash_words(bytes, size) ^ reading->entry;
    if (hash == reading->watched->last_hash)
        return;
    reading->watched->last_hash = hash;

    static const struct block_owner nobody;
    const struct logger log = {note_fault, .data = reading};
    const struct object_request request = {bytes, size, &nobody, .log = &log};
    struct object *object;
    int error = jitsym__object_read(&request, &object);
    if (!error) {
        FOR_EACH (function, &object->functions)
            take_function(reading, *function);
        jitsym__object_free(object);
    } else if (error == -ENODATA) { /* LLVM makes objects that have only data */
        free(reading->fault);
        reading->fault = NULL;
    } else {
        note_fault(reading, JITSYM_LOG_ERROR, strerror(-error));
    }
}

static void copy_object(struct reading *reading, const struct jit_code_entry *entry)
{
    if (entry->symfile_size > LARGEST_OBJECT) {
        note_fault(reading, JITSYM_LOG_ERROR, "the object is larger than 1 GiB");
        return;
    }
    char *bytes = process_read_array(reading->process, entry->symfile_addr, entry->symfile_size, 1);
    if (bytes)
        take_object(reading, bytes, entry->symfile_size);
    else
        note_fault(reading, JITSYM_LOG_ERROR, "the object cannot be read");
    free(bytes);
}

static void read_entry(struct member *member, uint64_t address)
{
    struct reading reading = {member->owner_data, &member->tracee->process, .entry = address};
    struct jit_code_entry entry;
    process_read(reading.process, address, &entry, sizeof entry);
    if (!is_from_libjitsym(reading.process, entry.symfile_addr)) {
        has_seen_object = true;
        copy_object(&reading, &entry);
    }
    if (reading.fault && fault_count++ < MOST_FAULTS_TOLD)
        say("process %d, JIT entry %#" PRIx64 ": %s", reading.process->id, address, reading.fault);
    free(reading.fault);
}

static uint64_t find_descriptor(struct member *member, const struct hook *hook)
{
    return hook->is_indirect ? process_read_word(&member->tracee->process, hook->descriptor)
                             : hook->descriptor;
}

static void read_announcement(struct member *member, uint64_t address)
{
    struct watched *watched = member->owner_data;
    struct jit_descriptor descriptor;
    process_read(&member->tracee->process, address, &descriptor, sizeof descriptor);
    uint64_t entry = (uintptr_t)descriptor.relevant_entry;
    if (entry && descriptor.action_flag == JIT_REGISTER_FN) {
        read_entry(member, entry);
    } else if (entry && descriptor.action_flag == JIT_UNREGISTER_FN) {
        remove_entry_from_dump(&watched->dump, entry);
        watched->last_hash = 0;
    }
    write_object_dump(&watched->dump);
}

/* JITs put new entries first. The oldest is read first, so that newer code replaces it. */
static void read_list(struct member *member, uint64_t descriptor, struct map *visited)
{
    struct process *process = &member->tracee->process;
    VECTOR(uint64_t) entries = {0};
    uint64_t link = descriptor + offsetof(struct jit_descriptor, first_entry);
    for (uint64_t entry;
         (entry = process_read_word(process, link)) && !jitsym__map_get(visited, entry);
         link = entry + offsetof(struct jit_code_entry, next_entry)) {
        require_memory(jitsym__map_set(visited, entry, true));
        append(&entries, entry);
    }
    for (size_t i = entries.count; i--;)
        read_entry(member, entries.items[i]);
    vector_free(&entries);
}

/* The process runs meanwhile, but a thread that changes a list waits for us in the hook. */
void read_listed_objects(struct member *member)
{
    struct watched *watched = member->owner_data;
    struct map visited = {0}; /* hooks may share a list, and a damaged one may be a circle */
    FOR_EACH (hook, &watched->hooks) {
        if (hook->descriptor)
            read_list(member, find_descriptor(member, hook), &visited);
    }
    jitsym__map_free(&visited);
    write_object_dump(&watched->dump);
}

static void on_start(struct member *member, const struct member *parent)
{
    struct watched *watched = member->owner_data = allocate(1, sizeof *watched);
    const struct watched *inherited = parent ? parent->owner_data : NULL;
    begin_object_dump(&watched->dump, dump_place, member->tracee->process.id,
                      inherited ? &inherited->dump : NULL);
    update_hooks(member);
}

static void on_arrival(struct member *member, uint64_t address)
{
    const struct watched *watched = member->owner_data;
    const struct hook *hook = hook_at(&watched->hooks, address);
    if (hook->descriptor)
        read_announcement(member, find_descriptor(member, hook));
    if (hook->is_loaders)
        update_hooks(member);
}

static void on_end(struct member *member)
{
    struct watched *watched = member->owner_data;
    end_object_dump(&watched->dump);
    vector_free(&watched->hooks);
    free(watched);
}

struct family family_with_gdb_hooks(const struct dump_place *place)
{
    dump_place = place;
    return (struct family){.on_start = on_start, .on_arrival = on_arrival, .on_end = on_end};
}

void explain_missing_objects(void)
{
    if (fault_count > MOST_FAULTS_TOLD)
        say("%zu more JIT entries had faults", fault_count - MOST_FAULTS_TOLD);
    if (has_seen_object)
        return;
    if (has_seen_hook)
        say("record: --gdb-objects found gdb's JIT hook, but no object was registered there; the "
            "runtime may need a switch for that");
    else
        say("record: --gdb-objects found no JIT hook: no program or library, other than libjitsym, "
            "had __jit_debug_register_code and __jit_debug_descriptor. If the runtime is stripped, "
            "install its debug file");
}
