#include "tool/serve/memory.h"

#include "tool/common/tool.h"

enum {
    UNMAPPED = 1 /* in the map of pages, which cannot hold 0 */
};

static uint64_t translate_page(struct memory *memory, const struct noted_cpu *cpu, uint64_t page)
{
    if (memory->pages_cpu != cpu->address)
        memory_forget_pages(memory);
    memory->pages_cpu = cpu->address;
    uint64_t known = jitsym__map_get(&memory->pages, page);
    if (known)
        return known;
    uint64_t function = (uintptr_t)cpu->context->machine.translate;
    if (!function || !memory->tracee || !cpu->thread ||
        !tracee_call(memory->tracee, traced(cpu->thread), function,
                     (const uint64_t[]){cpu->address, page}, &known) ||
        !known)
        known = UNMAPPED;
    require_memory(jitsym__map_set(&memory->pages, page, known));
    return known;
}

bool memory_locate(struct memory *memory, const struct noted_cpu *cpu, uint64_t address,
                   uint64_t *host_address)
{
    const struct guest_machine *machine = &cpu->context->machine;
    if (!machine->is_declared || address != model_address(memory->model, address))
        return false;
    if (machine->flags & JITSYM_MACHINE_MMU) {
        uint64_t page = translate_page(memory, cpu, address - address % GUEST_PAGE);
        *host_address = page + address % GUEST_PAGE;
        return page != UNMAPPED;
    }
    /* Only the original is sure to be there, since an emulator may mask its addresses. */
    uint64_t original =
        model_address(memory->model, context_key(cpu->context, cpu->space, address));
    return !__builtin_add_overflow(machine->memory, original, host_address) &&
           (!machine->memory_size || original < machine->memory_size);
}

/* How many bytes from there on follow each other in the host too. Mirrors need no alignment. */
static size_t locate_run(struct memory *memory, const struct noted_cpu *cpu, uint64_t address,
                         size_t size, uint64_t *host_address)
{
    size_t room = GUEST_PAGE - address % GUEST_PAGE;
    size = size < room ? size : room;
    if (!memory_locate(memory, cpu, address, host_address))
        return 0;
    uint64_t last;
    while (!memory_locate(memory, cpu, address + size - 1, &last) ||
           last != *host_address + size - 1)
        size /= 2;
    return size;
}

size_t memory_read(struct memory *memory, const struct noted_cpu *cpu, uint64_t address, void *out,
                   size_t size)
{
    struct process *process = memory->process;
    size_t done = 0;
    while (done < size) {
        uint64_t host_address;
        size_t part = locate_run(memory, cpu, address + done, size - done, &host_address);
        if (!part || !process->type->read(process, host_address, (char *)out + done, part, false))
            break;
        done += part;
    }
    return done;
}

bool memory_read_number(struct memory *memory, const struct noted_cpu *cpu, uint64_t address,
                        size_t size, uint64_t *value)
{
    unsigned char bytes[sizeof *value];
    if (memory_read(memory, cpu, model_address(memory->model, address), bytes, size) != size)
        return false;
    *value = model_number(memory->model, bytes, size);
    return true;
}

const char *memory_write(struct memory *memory, const struct noted_cpu *cpu, uint64_t address,
                         const void *bytes, size_t size)
{
    if (!memory->tracee)
        return "a core cannot be changed";
    void *before = allocate(size, 1);
    bool is_mapped = memory_read(memory, cpu, address, before, size) == size;
    free(before);
    if (!is_mapped)
        return "";
    for (size_t done = 0, part; done < size; done += part) {
        uint64_t host_address;
        part = locate_run(memory, cpu, address + done, size - done, &host_address);
        if (!part || !tracee_write(memory->tracee, host_address, (const char *)bytes + done, part))
            return "the emulator has that memory only in a shared mapping that cannot be written";
    }
    memory_forget_pages(memory);
    return NULL;
}

void memory_forget_pages(struct memory *memory)
{
    jitsym__map_free(&memory->pages);
}

/* Memory at address 0 does not count, since the emulator's own null pointers lead there too. */
bool memory_is_guests(const struct memory *memory, const struct remote_context *context,
                      uint64_t host_address)
{
    const struct guest_machine *machine = &context->machine;
    uint64_t address = host_address - machine->memory;
    return machine->memory && host_address >= machine->memory &&
           (memory->model->identity.word_size == sizeof(uint32_t) ? address <= UINT32_MAX
                                                                  : address < machine->memory_size);
}
