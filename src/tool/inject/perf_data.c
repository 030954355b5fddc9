#include "tool/inject/perf_data.h"

#include "tool/common/safe_files.h"
#include "tool/common/tool.h"

enum {
    PIPE_HEADER_SIZE = 16,
    LONGEST_BUILD_ID = 20,
    MISC_BUILD_ID_SIZE = 1 << 15, /* its entry says how long it is */
    FEATURE_BUILD_ID = 2,
    FEATURE_AUXTRACE = 18,
    FEATURE_DIR_FORMAT = 24,
    FEATURE_COMPRESSED = 27,
    FIRST_TOOL_EVENT = 64 /* from here on, events are perf's own and have no trailer */
};

static struct cursor section_of(const struct perf_data *data, struct file_section section)
{
    struct cursor file = data->file;
    take_bytes(&file, section.offset);
    struct cursor part = take_part(&file, section.size);
    part.overrun = file.overrun;
    return part;
}

static struct file_section feature_table(const struct perf_header *header)
{
    struct file_section table = {header->data.offset + header->data.size, 0};
    for (size_t i = 0; i < COUNT_OF(header->features); i++)
        table.size += __builtin_popcountll(header->features[i]) * sizeof(struct file_section);
    return table;
}

static const char *check_kind(const struct perf_header *header, bool is_whole)
{
    if (memcmp(header->magic, "2ELIFREP", sizeof header->magic) == 0)
        return "it was recorded on a host of the other byte order; inject it there";
    if (memcmp(header->magic, "PERFILE2", sizeof header->magic) != 0)
        return "not a perf.data file; make one with `perf record -k 1 -o FILE`";
    if (header->size == PIPE_HEADER_SIZE)
        return "it was recorded in pipe mode; record into a file with `perf record -k 1 -o FILE`";
    if (!is_whole || header->size < sizeof *header)
        return "its header is cut short";
    if (header->features[0] >> FEATURE_COMPRESSED & 1)
        return "it is compressed; record without -z: `perf record -k 1 -o FILE`";
    if (header->features[0] >> FEATURE_DIR_FORMAT & 1)
        return "it is part of a --threads recording; record without that: `perf record -k 1 -o "
               "FILE`";
    if (header->features[0] >> FEATURE_AUXTRACE & 1)
        return "it holds a hardware trace, which needs real addresses; use `perf inject -j`";
    if (!header->data.size)
        return "perf record was killed, or is still running; record again, and end it with Ctrl-C";
    return NULL;
}

static bool read_attrs(struct perf_data *data)
{
    uint64_t size = data->header.attr_size;
    struct cursor attrs = section_of(data, data->header.attrs);
    if (size < PERF_ATTR_SIZE_VER0 + sizeof(struct file_section) || bytes_left(&attrs) < size)
        return false;
    data->attr_count = bytes_left(&attrs) / size;
    data->attrs = allocate(data->attr_count, sizeof *data->attrs);
    size -= sizeof(struct file_section);

    for (size_t i = 0; i < data->attr_count; i++) {
        struct cursor attr = take_part(&attrs, size);
        take_into(&attr, &data->attrs[i], size < sizeof *data->attrs ? size : sizeof *data->attrs);
        struct file_section section;
        take_into(&attrs, &section, sizeof section);
        struct cursor ids = section_of(data, section);
        if (ids.overrun || data->ids.count * sizeof(uint64_t) > bytes_left(&data->file))
            return false;
        while (bytes_left(&ids))
            append(&data->ids, (struct event_id){take_u64(&ids), i});
    }
    vector_sort(&data->ids, compare_addresses);
    return true;
}

const char *open_perf_data(struct perf_data *data, struct cursor file)
{
    *data = (struct perf_data){.file = file};
    bool is_whole = bytes_left(&file) >= sizeof data->header;
    take_into(&file, &data->header, is_whole ? sizeof data->header : bytes_left(&file));
    const char *refusal = check_kind(&data->header, is_whole);
    if (refusal)
        return refusal;
    if (data->header.data.offset < sizeof data->header || events_of(data).overrun ||
        section_of(data, feature_table(&data->header)).overrun || !read_attrs(data))
        return "it is cut short or corrupt";
    return NULL;
}

double open_recording(struct perf_data *data, const char *path)
{
    struct stat status = {0};
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        die(EXIT_BAD_INPUT,
            "%s: a folder, as --threads and --kcore record; record without them: "
            "`perf record -k 1 -o FILE`",
            path);
    struct cursor contents;
    const char *failure = map_input(path, &contents);
    if (!failure)
        failure = open_perf_data(data, contents);
    if (failure)
        die(EXIT_BAD_INPUT, "%s: %s", path, failure);
    return time_of_last_write(&status);
}

struct cursor recorded_build_id(const struct perf_data *data, const char *path)
{
    uint64_t features = data->header.features[0];
    struct cursor table = section_of(data, feature_table(&data->header));
    struct file_section section = {0};
    take_array(&table, __builtin_popcountll(features & ((1 << FEATURE_BUILD_ID) - 1)),
               sizeof section);
    if (features >> FEATURE_BUILD_ID & 1)
        take_into(&table, &section, sizeof section);
    for (struct cursor entries = section_of(data, section);
         bytes_left(&entries) && !entries.overrun;) {
        struct perf_event_header header;
        take_into(&entries, &header, sizeof header);
        struct cursor entry = take_part(&entries, (uint64_t)header.size - sizeof header);
        take_u32(&entry); /* a PID */
        struct cursor id = take_part(&entry, LONGEST_BUILD_ID);
        uint32_t size = take_u8(&entry);
        take_bytes(&entry, 3);
        if (strcmp(take_string(&entry), path) == 0)
            return header.misc & MISC_BUILD_ID_SIZE ? take_part(&id, size) : id;
    }
    return (struct cursor){0};
}

void free_perf_data(struct perf_data *data)
{
    free(data->attrs);
    vector_free(&data->ids);
}

struct cursor events_of(const struct perf_data *data)
{
    return section_of(data, data->header.data);
}

static size_t field_bytes(uint64_t sample_type, uint64_t fields)
{
    return __builtin_popcountll(sample_type & fields) * sizeof(uint64_t);
}

/* perf makes sure that the id has the same place in every event's records. */
static const struct perf_event_attr *attr_of(const struct perf_data *data, struct cursor body,
                                             bool is_sample)
{
    uint64_t type = data->attrs->sample_type;
    if (data->attr_count == 1 || !(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
        return data->attrs;
    uint64_t before = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
    uint64_t after = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
    size_t inset =
        type & PERF_SAMPLE_IDENTIFIER ? 0 : field_bytes(type, is_sample ? before : after);
    take_bytes(&body, is_sample ? inset : bytes_left(&body) - inset - sizeof(uint64_t));

    uint64_t id = take_u64(&body);
    const struct event_id *found = vector_last_at_or_below(&data->ids, id);
    return found && found->id == id ? &data->attrs[found->attr] : data->attrs;
}

static void read_identity(struct event *event)
{
    uint64_t type = event->attr->sample_type;
    struct cursor fields = event->body;
    if (event->header.type == PERF_RECORD_SAMPLE) {
        take_bytes(&fields, field_bytes(type, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP));
    } else if (event->attr->sample_id_all) {
        uint64_t trailer = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                           PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
        event->body = take_part(&fields, bytes_left(&fields) - field_bytes(type, trailer));
    } else {
        return;
    }
    if (type & PERF_SAMPLE_TID) {
        event->pid = take_u32(&fields);
        take_u32(&fields);
    }
    if (type & PERF_SAMPLE_TIME)
        event->time = take_u64(&fields);
}

bool next_event(const struct perf_data *data, struct cursor *events, struct event *event)
{
    if (!bytes_left(events))
        return false;
    struct cursor cursor = *events;
    *event = (struct event){.start = cursor.at, .attr = data->attrs};
    take_into(&cursor, &event->header, sizeof event->header);
    event->body = take_part(&cursor, (uint64_t)event->header.size - sizeof event->header);
    if (cursor.overrun) {
        events->overrun = true;
        return false;
    }
    *events = cursor;
    if (event->header.type < FIRST_TOOL_EVENT) {
        event->attr = attr_of(data, event->body, event->header.type == PERF_RECORD_SAMPLE);
        read_identity(event);
    }
    return true;
}

/* A copy of part of the file, in which offsets are corrected. */
struct patched_part {
    struct buffer bytes;
    uint64_t start, growth;
};

static void add_to_word(struct patched_part *part, uint64_t position, uint64_t threshold)
{
    uint64_t word;
    if (position < part->start || position - part->start + sizeof word > part->bytes.size)
        return;
    memcpy(&word, part->bytes.data + (position - part->start), sizeof word);
    word += word >= threshold ? part->growth : 0;
    patch_bytes(&part->bytes, position - part->start, &word, sizeof word);
}

/* What lies before or after the events, for a file whose events are `growth` bytes longer. */
static void write_outside_events(const struct perf_data *data, bool after, uint64_t growth,
                                 FILE *out)
{
    const struct perf_header *header = &data->header;
    struct file_section features = feature_table(header);
    struct patched_part part = {.start = after ? features.offset : 0, .growth = growth};
    append_bytes(&part.bytes, data->file.at + part.start,
                 after ? bytes_left(&data->file) - part.start : header->data.offset);

    add_to_word(&part, offsetof(struct perf_header, data.size), 0);
    add_to_word(&part, offsetof(struct perf_header, attrs.offset), features.offset);
    for (size_t i = 1; i <= data->attr_count; i++)
        add_to_word(&part,
                    header->attrs.offset + i * header->attr_size - sizeof(struct file_section),
                    features.offset);
    for (uint64_t at = 0; at < features.size; at += sizeof(struct file_section))
        add_to_word(&part, features.offset + at, features.offset);
    if (part.bytes.size)
        fwrite(part.bytes.data, 1, part.bytes.size, out);
    buffer_free(&part.bytes);
}

void write_perf_data(const struct perf_data *data, event_writer *write_events, void *context,
                     FILE *out)
{
    fseeko(out, (off_t)data->header.data.offset, SEEK_SET);
    uint64_t growth = write_events(data, context, out);
    write_outside_events(data, true, growth, out);
    fseeko(out, 0, SEEK_SET);
    write_outside_events(data, false, growth, out);
    fseeko(out, 0, SEEK_END);
}
