#include "guest/guest_memory.h"

#include "util/host_memory.h"

enum {
    TRANSLATED_PAGE = 4096 /* as jitsym_machine.translate promises */
};

static bool read_within_page(const struct memory_place *place, uint64_t address, size_t size,
                             unsigned char *out)
{
    size_t offset = address % TRANSLATED_PAGE;
    const void *page = place->memory->translate((void *)place->cpu, address - offset);
    return page && jitsym__host_memory_read(out, (uintptr_t)page + offset, size) == 0;
}

/* This and the next return how many bytes they have read. */
static size_t read_onwards(const struct memory_place *place, size_t size, unsigned char *out)
{
    size_t done = 0;
    while (done < size) {
        size_t rest_of_page = TRANSLATED_PAGE - (place->address + done) % TRANSLATED_PAGE;
        size_t part = size - done < rest_of_page ? size - done : rest_of_page;
        if (!read_within_page(place, place->address + done, part, out + done))
            break;
        done += part;
    }
    return done;
}

static size_t read_backwards(const struct memory_place *place, size_t size, unsigned char *out)
{
    size_t done = 0;
    while (done < size) {
        size_t start_of_page = (place->address - done - 1) % TRANSLATED_PAGE + 1;
        size_t part = size - done < start_of_page ? size - done : start_of_page;
        if (!read_within_page(place, place->address - done - part, part, out - done - part))
            break;
        done += part;
    }
    return done;
}

bool jitsym__guest_memory_read(const struct memory_place *place, struct surroundings *around,
                               unsigned char *out)
{
    if (!place->memory->translate) {
        uintptr_t start = place->memory->base + place->address - around->before;
        return jitsym__host_memory_read(out - around->before, start,
                                        around->before + around->after) == 0;
    }
    around->after = read_onwards(place, around->after, out);
    around->before = around->after ? read_backwards(place, around->before, out) : 0;
    return around->after;
}
