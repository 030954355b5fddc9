#include "tool/process/library.h"

#include "api/context.h"
#include "gdb/link/link.h"
#include "gdb/link/thread_cpus.h"
#include "tool/common/tool.h"
#include "tool/process/blocks.h"
#include "util/bounds.h"
#include "util/hash.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

enum {
    LONGEST_LIST = 1 << 16 /* ends the walk of a list that a crash has bent into a circle */
};

/* The offset in the file of the section that holds the link, or 0. It outlasts `strip`. */
static uint64_t offset_of_link(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    elf_version(EV_CURRENT);
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
    size_t names;
    uint64_t offset = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; elf && elf_getshdrstrndx(elf, &names) == 0 &&
                                  gelf_getshdr(section = elf_nextscn(elf, section), &header);) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (name && strcmp(name, ".jitsym_link") == 0)
            offset = header.sh_offset;
    }
    elf_end(elf);
    if (fd >= 0)
        close(fd);
    return offset;
}

/* Several areas may show that page of the file. Only the right one has been relocated. */
static uint64_t find_link_in(struct process *process, const char *path, uint64_t offset)
{
    FOR_EACH (area, process_areas(process)) {
        uint64_t address = area->start + (offset - area->offset);
        if (area->path && strcmp(area->path, path) == 0 &&
            offset - area->offset < area->end - area->start &&
            process_read_word(process, address + offsetof(struct gdb_link, self)) == address)
            return address;
    }
    return 0;
}

static bool has_searched(const struct library *library, const struct memory_area *area)
{
    FOR_EACH (range, &library->searched) {
        if (range->start == area->start && range->end == area->end)
            return true;
    }
    return false;
}

/* We read its structs as our own, so each of them must have the same layout. */
static bool is_our_version(struct process *process, const struct gdb_link *link)
{
    const struct gdb_link *ours = &jitsym_gdb_link;
    if (link->version != ours->version || link->table_count != ours->table_count)
        return false;
    void *table = process_read_array(process, link->table, link->table_count, sizeof *link->table);
    bool is_same =
        table && memcmp(table, ours->table, ours->table_count * sizeof *ours->table) == 0;
    free(table);
    return is_same;
}

enum library_search library_find(struct library *library)
{
    struct process *process = library->process;
    FOR_EACH (area, process_areas(process)) {
        if (library->link || !area->path || !area->is_executable || has_searched(library, area))
            continue;
        uint64_t offset = offset_of_link(area->path);
        if (offset)
            library->link = find_link_in(process, area->path, offset);
        else
            append(&library->searched, (struct range){area->start, area->end});
    }
    return library->link ? library_open_at(library, library->link) : LIBRARY_ABSENT;
}

enum library_search library_open_at(struct library *library, uint64_t address)
{
    struct process *process = library->process;
    struct gdb_link link;
    struct roots roots;
    if (!process_read(process, address, &link, sizeof link))
        return LIBRARY_ABSENT;
    if (!is_our_version(process, &link) || !process_read_object(process, link.roots, &roots))
        return LIBRARY_OF_ANOTHER_VERSION;
    library->server_wishes = (uintptr_t)roots.server;
    library->contexts_root = (uintptr_t)roots.contexts;
    library->code_refresher = (uintptr_t)roots.refresh_code;
    library->cpus_root = (uintptr_t)roots.cpus;
    return LIBRARY_FOUND;
}

static void free_description(struct remote_context *context)
{
    for (size_t i = 0; i < context->owner.register_count; i++)
        free((char *)context->owner.registers[i].name);
    free((void *)context->owner.registers);
    free((void *)context->owner.frame.steps);
    free(context->machine.numbers);
    free(context->sysroot);
    context->sysroot = NULL;
    vector_free(&context->mirrors);
    guests_free(context);
    context->owner = (struct block_owner){0};
    context->machine = (struct guest_machine){0};
}

static struct block_owner read_owner(struct process *process, const struct block_owner *theirs)
{
    struct jitsym_register *registers =
        process_read_array(process, theirs->registers, theirs->register_count, sizeof *registers);
    struct jitsym_frame_step *steps =
        process_read_array(process, theirs->frame.steps, theirs->frame.count, sizeof *steps);
    const struct block_owner owner = {{steps, steps ? theirs->frame.count : 0},
                                      registers,
                                      .register_count = registers ? theirs->register_count : 0};
    for (size_t i = 0; i < owner.register_count; i++) {
        char *name = process_read_text(process, registers[i].name);
        registers[i].name = name ? name : format_text("register_%zu", i);
    }
    return owner;
}

static bool have_same_mirrors(const struct mirrors *a, const struct mirrors *b)
{
    return a->count == b->count && a->is_64_bit == b->is_64_bit &&
           (!a->count || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

static void read_context(struct process *process, struct remote_context *context, struct jitsym *js)
{
    process_fetch_vector(process, &js->guests.mirrors);
    if (!have_same_mirrors(&context->mirrors, &js->guests.mirrors))
        blocks_forget(context); /* their keys have changed */
    free_description(context);
    context->outputs = js->outputs.on;
    context->owner = read_owner(process, &js->settings.owner);
    context->machine = js->settings.machine;
    context->machine.numbers = process_read_array(process, js->settings.machine.numbers,
                                                  context->owner.register_count, sizeof(uint16_t));
    context->sysroot = process_read_text(process, js->settings.guest.sysroot);
    context->elf_machine = js->guests.declared.elf_machine;
    context->address_bits = js->guests.declared.address_bits;
    context->mirrors.any = js->guests.mirrors.any;
    context->mirrors.is_64_bit = js->guests.mirrors.is_64_bit;
    guests_read(process, &js->guests, context);
}

static uint64_t newest_context(const struct library *library)
{
    uint64_t head = process_read_word(library->process,
                                      library->contexts_root + offsetof(struct context_list, head));
    return head ? process_read_word(library->process, head) : 0;
}

bool library_has_any_context(const struct library *library)
{
    return newest_context(library);
}

/* Takes it out of the library's list, or makes a new one. */
static struct remote_context *take_context(struct library *library, uint64_t address)
{
    for (size_t i = 0; i < library->contexts.count; i++) {
        struct remote_context *context = library->contexts.items[i];
        if (context->address == address) {
            vector_remove(&library->contexts, i);
            return context;
        }
    }
    struct remote_context *context = allocate(1, sizeof *context);
    context->address = address;
    return context;
}

static void close_contexts(struct library *library)
{
    FOR_EACH (context, &library->contexts) {
        blocks_forget(*context);
        free_description(*context);
        vector_free(&(*context)->displacements);
        (*context)->outputs = 0;
        append(&library->closed, *context);
    }
    vector_free(&library->contexts);
}

void library_read_contexts(struct library *library)
{
    __typeof__(library->contexts) open = {0};
    struct jitsym js;
    uint64_t address = newest_context(library);
    for (size_t count = 0; address && count < LONGEST_LIST; count++) {
        if (process_read(library->process, address, &js, sizeof js) && js.outputs.on) {
            struct remote_context *context = take_context(library, address);
            read_context(library->process, context, &js);
            require_memory(vector_splice(&open, 0, 0, &context, 1));
        }
        address = (uintptr_t)js.next;
    }
    close_contexts(library);
    library->contexts = open;
    library->hash_of_guests = EMPTY_HASH;
    FOR_EACH (context, &open)
        library->hash_of_guests = guests_hash(library->hash_of_guests, *context);
    library->serial++;
}

bool library_is_changing(const struct library *library)
{
    bool is_changing = false;
    for (size_t i = 0; !is_changing && i < library->contexts.count; i++)
        process_read(library->process,
                     library->contexts.items[i]->address +
                         offsetof(struct jitsym, outputs.is_changing),
                     &is_changing, sizeof is_changing);
    return is_changing;
}

/* A pthread_t points to the thread pointer's place on x86, and a little below it on other hosts. */
static struct thread *thread_by_pthread_id(const struct process *process, uintptr_t id)
{
    FOR_EACH (thread, &process->threads) {
        if (id && (*thread)->pointer - id < HOST_PAGE)
            return *thread;
    }
    return NULL;
}

static void note_cpu(noted_cpu_vector *cpus, struct noted_cpu cpu)
{
    if (cpu.context && cpu.thread)
        append(cpus, cpu);
}

void library_read_cpus(const struct library *library, noted_cpu_vector *cpus)
{
    struct thread_cpu slot;
    uint64_t address = process_read_word(library->process, library->cpus_root);
    for (size_t count = 0; address && count < LONGEST_LIST; count++) {
        process_read(library->process, address, &slot, sizeof slot);
        struct thread *thread = thread_by_pthread_id(library->process, slot.thread);
        note_cpu(cpus, (struct noted_cpu){remote_context_of(library, slot.owner),
                                          (uintptr_t)slot.cpu, slot.space, thread, false});
        for (const struct waiting_cpu *each = slot.waiting; each < slot.waiting + WAITING_PLACES;
             each++)
            note_cpu(cpus, (struct noted_cpu){remote_context_of(library, each->owner),
                                              (uintptr_t)each->cpu, each->space, thread, true});
        address = (uintptr_t)slot.next;
    }
}

void library_free(struct library *library)
{
    close_contexts(library);
    FOR_EACH (context, &library->closed)
        free(*context);
    vector_free(&library->closed);
    vector_free(&library->searched);
    *library = (struct library){.process = library->process,
                                .is_slow_to_read = library->is_slow_to_read,
                                .serial = library->serial + 1};
}
