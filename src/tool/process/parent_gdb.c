#include "tool/process/parent_gdb.h"

#include "tool/common/hex.h"
#include "tool/common/tool.h"

#include <inttypes.h>
#include <stdio.h>

static struct {
    struct process process;
    struct thread thread;
    /* The guest's memory is read in small pieces, and each would cost a turn of the helper. */
    struct {
        uint64_t address, generation;
        bool is_readable;
        unsigned char bytes[HOST_PAGE];
    } guest_page;
} parent;

struct cursor parent_gdb_take_line(void)
{
    static char *line;
    static size_t room;
    ssize_t size = fflush(stdout) == 0 ? getline(&line, &room, stdin) : 0;
    if (size <= 0)
        exit(EXIT_SUCCESS);
    return (struct cursor){.at = (unsigned char *)line, .end = (unsigned char *)line + size - 1};
}

void parent_gdb_send_line(const struct buffer *line)
{
    require_memory(!line->failed);
    fwrite(line->data, 1, line->size, stdout);
    putchar('\n');
    fflush(stdout);
}

static bool ask(const char *request, uint64_t what, void *out, size_t size)
{
    printf("%s %" PRIx64 " %zx\n", request, what, size);
    struct cursor line = parent_gdb_take_line();
    uint64_t given = take_hex_number(&line);
    if (line.overrun || given > size)
        die(EXIT_FAILURE, "gdb's helper is of another version than this command");
    if (fread(out, 1, given, stdin) != given)
        exit(EXIT_SUCCESS);
    return given == size;
}

static bool read_memory(struct process *process, uint64_t address, void *out, size_t size,
                        bool is_forced)
{
    size_t inset = address % HOST_PAGE;
    if (is_forced || size > HOST_PAGE - inset)
        return ask(is_forced ? "read" : "read-as-guest", address, out, size);
    __auto_type page = &parent.guest_page;
    if (page->address != address - inset || page->generation != process->generation) {
        page->address = address - inset;
        page->generation = process->generation;
        page->is_readable = ask("read-as-guest", page->address, page->bytes, HOST_PAGE);
    }
    if (page->is_readable)
        memcpy(out, page->bytes + inset, size);
    return page->is_readable;
}

static void list_no_areas(struct process *process, area_vector *areas)
{
    (void)process, (void)areas;
}

static bool read_vector(struct process *process, const struct thread *thread, unsigned number,
                        void *out, size_t size)
{
    (void)process, (void)thread;
    return ask("vector", number, out, size);
}

struct process *parent_gdb_open(void)
{
    static const struct process_type type = {read_memory, list_no_areas,
                                             .read_vector = read_vector};
    parent.process.type = &type;
    append(&parent.process.threads, &parent.thread);
    return &parent.process;
}
