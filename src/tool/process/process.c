#include "tool/process/process.h"

#include "tool/common/tool.h"
#include "util/bounds.h"
#include "util/cursor.h"

#include <elf.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    CACHED_PAGES = 64,
    LARGEST_CACHED_READ = 2 * HOST_PAGE
};

struct cached_page {
    uint64_t address, generation;
    unsigned char bytes[HOST_PAGE];
};

/* The library's structs are small and many, and a system call for each would cost the most. */
static const unsigned char *page_at(struct process *process, uint64_t address)
{
    if (!process->pages) {
        process->pages = allocate(CACHED_PAGES, sizeof *process->pages);
        process->generation++;
    }
    struct cached_page *page = &process->pages[address / HOST_PAGE % CACHED_PAGES];
    if (page->address == address && page->generation == process->generation)
        return page->bytes;
    page->address = address;
    bool is_read = process->type->read(process, address, page->bytes, HOST_PAGE, true);
    page->generation = is_read ? process->generation : 0;
    return is_read ? page->bytes : NULL;
}

static bool read_by_pages(struct process *process, uint64_t address, unsigned char *out,
                          size_t size)
{
    while (size) {
        size_t inset = address % HOST_PAGE;
        size_t part = size < HOST_PAGE - inset ? size : HOST_PAGE - inset;
        const unsigned char *page = page_at(process, address - inset);
        if (!page)
            return false;
        out = store_bytes(out, page + inset, part);
        address += part;
        size -= part;
    }
    return true;
}

bool process_read(struct process *process, uint64_t address, void *out, size_t size)
{
    bool is_read = size > LARGEST_CACHED_READ
                       ? process->type->read(process, address, out, size, true)
                       : read_by_pages(process, address, out, size);
    if (!is_read)
        memset(out, 0, size);
    return is_read;
}

uint64_t process_read_word(struct process *process, uint64_t address)
{
    uintptr_t word;
    process_read(process, address, &word, sizeof word);
    return word;
}

char *process_read_text(struct process *process, const void *pointer)
{
    struct buffer text = {0};
    for (uint64_t address = (uintptr_t)pointer; address && text.size <= LIMIT_RECORD_SIZE;) {
        size_t inset = address % HOST_PAGE;
        const char *page = (const char *)page_at(process, address - inset);
        if (!page)
            break;
        size_t length = strnlen(page + inset, HOST_PAGE - inset);
        bool has_end = length < HOST_PAGE - inset;
        append_bytes(&text, page + inset, length + has_end);
        if (has_end)
            return (char *)text.data;
        address += length;
    }
    buffer_free(&text);
    return NULL;
}

/* A count may be garbage, as in the core of a crash. So its end is tried before memory is taken. */
void *process_read_array(struct process *process, const void *pointer, size_t count, size_t size)
{
    uint64_t address = (uintptr_t)pointer;
    unsigned char last;
    if (!count || count > UINT32_MAX ||
        !process_read(process, address + count * size - 1, &last, 1))
        return NULL;
    void *items = malloc(count * size);
    if (items && process_read(process, address, items, count * size))
        return items;
    free(items);
    return NULL;
}

void process_fetch_items(struct process *process, struct vector *vector, size_t item_size)
{
    void *items = process_read_array(process, vector->items, vector->count, item_size);
    size_t count = items ? vector->count : 0;
    *vector = (struct vector){.items = items, .count = count, .capacity = count, .on_heap = true};
}

void process_forget_memory(struct process *process)
{
    process->generation++;
    process->has_areas = false;
}

static void clear_areas(struct process *process)
{
    FOR_EACH (area, &process->areas)
        free(area->path);
    vector_free(&process->areas);
}

const area_vector *process_areas(struct process *process)
{
    if (!process->has_areas) {
        clear_areas(process);
        process->type->list_areas(process, &process->areas);
        process->has_areas = true;
    }
    return &process->areas;
}

static const struct memory_area *area_at(struct process *process, uint64_t address)
{
    const area_vector *areas = process_areas(process);
    const struct memory_area *area = vector_last_at_or_below(areas, address);
    return area && address < area->end ? area : NULL;
}

void process_find_aliases(struct process *process, uint64_t address, bool must_be_writable,
                          range_vector *aliases)
{
    const struct memory_area *own = area_at(process, address);
    if (own && (own->is_writable || !must_be_writable))
        append(aliases, (struct range){address, own->end});
    if (!own || !own->is_shared)
        return;
    uint64_t offset = own->offset + (address - own->start);
    FOR_EACH (other, &process->areas) {
        if (other != own && other->is_shared && other->inode == own->inode &&
            other->device == own->device && offset - other->offset < other->end - other->start &&
            (other->is_writable || !must_be_writable))
            append(aliases, (struct range){other->start + (offset - other->offset), other->end});
    }
}

const char *process_program(struct process *process)
{
    const struct buffer *vector = &process->auxiliary_vector;
    struct cursor entries = {.at = vector->data, .end = vector->data + vector->size};
    while (bytes_left(&entries)) {
        uint64_t kind = take_u64(&entries);
        uint64_t value = take_u64(&entries);
        const struct memory_area *area = kind == AT_ENTRY ? area_at(process, value) : NULL;
        if (area)
            return area->path;
    }
    return NULL;
}

bool process_read_vector_from_floats(struct process *process, const struct thread *thread,
                                     unsigned number, void *out, size_t size)
{
    number -= host_cpu->vectors.first_number;
    if (number >= host_cpu->vectors.count || size > host_cpu->vectors.size)
        return false;
    struct cursor floats = process->type->read_set(process, thread, NT_FPREGSET);
    take_bytes(&floats, host_cpu->vectors.offset + number * host_cpu->vectors.size);
    take_into(&floats, out, size);
    return !floats.overrun;
}

bool is_same_file(const char *path, const char *other_path)
{
    struct stat one;
    struct stat other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

void process_find_root(struct process *process, pid_t thread_id)
{
    snprintf(process->root, sizeof process->root, "/proc/%d/root", thread_id);
    if (is_same_file(process->root, "/"))
        *process->root = '\0';
}

struct thread *process_thread(const struct process *process, pid_t id)
{
    FOR_EACH (thread, &process->threads) {
        if ((*thread)->id == id)
            return *thread;
    }
    return NULL;
}

void process_free(struct process *process)
{
    clear_areas(process);
    vector_free(&process->threads);
    buffer_free(&process->auxiliary_vector);
    free(process->pages);
}
