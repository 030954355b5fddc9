#include "tool/inject/original_addresses.h"

#include "elf/encoding.h"
#include "tool/common/progress.h"
#include "tool/inject/sample.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

struct appendix_end {
    uint64_t size; /* of what comes before this */
    char magic[8];
};

#define APPENDIX_MAGIC "JsymAdr1"

void note_symbol_file(struct original_addresses *originals, const char *argument)
{
    char *folder = *argument == '/' ? NULL : getcwd(NULL, 0);
    if (folder) {
        put_text(&originals->symbol_files, folder);
        put_u8(&originals->symbol_files, '/');
    }
    put_string(&originals->symbol_files, argument);
    free(folder);
}

void note_original_address(struct original_addresses *originals, uint64_t sample, size_t offset,
                           uint64_t address)
{
    put_uleb(&originals->entries, sample - originals->last_sample);
    put_uleb(&originals->entries, offset);
    put_sleb(&originals->entries, (int64_t)(address - originals->last_address));
    originals->last_sample = sample;
    originals->last_address = address;
}

void write_original_addresses(struct original_addresses *originals, FILE *out)
{
    struct buffer *names = &originals->symbol_files;
    struct buffer *entries = &originals->entries;
    put_u8(names, 0);
    require_memory(!names->failed && !entries->failed);
    if (entries->size) {
        const struct appendix_end end = {names->size + entries->size, APPENDIX_MAGIC};
        fwrite(names->data, 1, names->size, out);
        fwrite(entries->data, 1, entries->size, out);
        fwrite(&end, 1, sizeof end, out);
    }
    buffer_free(names);
    buffer_free(entries);
}

static bool skip_samples(const struct perf_data *data, struct cursor *events, uint64_t count,
                         struct event *sample)
{
    while (count && next_event(data, events, sample))
        count -= has_addresses(sample);
    return !count;
}

static bool apply_entries(const struct perf_data *data, struct cursor entries)
{
    struct cursor events = events_of(data);
    struct event sample;
    if (!skip_samples(data, &events, 1, &sample))
        return false;
    for (uint64_t address = 0; bytes_left(&entries);) {
        show_progress("restoring addresses", events.at - data->file.at, bytes_left(&data->file));
        bool has_sample = skip_samples(data, &events, take_leb128(&entries, false), &sample);
        uint64_t offset = take_leb128(&entries, false);
        address += take_leb128(&entries, true);
        if (!has_sample || entries.overrun || offset < sizeof sample.header ||
            offset > sample.header.size - sizeof address)
            return false;
        memcpy((unsigned char *)sample.start + offset, &address, sizeof address);
    }
    return true;
}

const char *restore_original_addresses(const struct perf_data *data, word_vector *symbol_files)
{
    const char *damage = "the list of real addresses at its end is damaged; record again";
    const unsigned char *events_end = events_of(data).end;
    struct appendix_end end;
    /* A recording that was injected twice may have two. */
    for (const unsigned char *at = data->file.end; (size_t)(at - events_end) >= sizeof end;) {
        memcpy(&end, at -= sizeof end, sizeof end);
        if (memcmp(end.magic, APPENDIX_MAGIC, sizeof end.magic) != 0)
            break;
        if (end.size > (size_t)(at - events_end))
            return damage;
        /* The mapping is private, so the file stays as it is. */
        if (mprotect((void *)data->file.at, bytes_left(&data->file), PROT_READ | PROT_WRITE) != 0)
            return strerror(errno);
        struct cursor appendix = {.at = at - end.size, .end = at};
        at = appendix.at;
        for (const char *name; *(name = take_string(&appendix));)
            append(symbol_files, name);
        if (appendix.overrun || !apply_entries(data, appendix))
            return damage;
    }
    return NULL;
}
