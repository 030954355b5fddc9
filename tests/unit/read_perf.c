#include "read_perf.h"

#include "support.h"

enum {
    HEADER_SIZE = 40,
    PREFIX_SIZE = 16,
    LINE_FIELDS_SIZE = 16,
    LOAD = 0,
    DEBUG = 2,
    UNWINDING = 4
};

static uint32_t u32_at(const char *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static uint64_t u64_at(const char *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

const char *dump_path(pid_t pid)
{
    static char path[64];
    snprintf(path, sizeof path, "jit-%d.dump", pid);
    return path;
}

const char *map_path(pid_t pid)
{
    static char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", pid);
    return path;
}

static void read_load(struct load *load, const char *body, const char *end)
{
    assert_true(!load->lines || load->address == u64_at(body + 16));
    load->pid = u32_at(body);
    load->tid = u32_at(body + 4);
    load->address = u64_at(body + 16);
    load->size = u64_at(body + 24);
    load->name = body + 40;
    load->code = (const unsigned char *)load->name + strlen(load->name) + 1;
    assert_int_not_equal(load->size, 0);
    assert_ptr_equal(load->code + load->size, end);
}

struct dump read_dump(const char *path)
{
    struct dump dump = {0};
    dump.bytes = read_file(path, &dump.size);
    assert_true(dump.size >= HEADER_SIZE);
    assert_int_equal(u32_at(dump.bytes), 0x4a695444);
    assert_int_equal(u32_at(dump.bytes + 4), 1);
    dump.loads = calloc(dump.size / HEADER_SIZE + 1, sizeof *dump.loads);

    uint64_t time = u64_at(dump.bytes + 24);
    uint64_t next_index = 0;
    const char *record = dump.bytes + HEADER_SIZE;
    for (dump.unused = dump.size - HEADER_SIZE; dump.unused >= PREFIX_SIZE;) {
        uint32_t size = u32_at(record + 4);
        if (!size || size > dump.unused)
            break;
        assert_true(u64_at(record + 8) >= time);
        time = u64_at(record + 8);

        struct load *load = &dump.loads[dump.count];
        const char *body = record + PREFIX_SIZE;
        if (u32_at(record) == DEBUG) {
            assert_null(load->lines);
            load->address = u64_at(body);
            load->line_count = u64_at(body + 8);
            load->lines = body + 16;
        } else if (u32_at(record) == UNWINDING) {
            load->has_unwinding = true;
        } else {
            assert_int_equal(u32_at(record), LOAD);
            assert_true(u64_at(body + 32) >= next_index);
            next_index = u64_at(body + 32) + 1;
            read_load(load, body, record + size);
            dump.count++;
        }
        record += size;
        dump.unused -= size;
    }
    return dump;
}

void free_dump(struct dump *dump)
{
    free(dump->bytes);
    free(dump->loads);
}

size_t own_load_count(void)
{
    struct dump dump = read_dump(dump_path(getpid()));
    free_dump(&dump);
    return dump.count;
}

const struct load *load_at(const struct dump *dump, const void *address)
{
    for (size_t i = dump->count; i--;) {
        if ((uintptr_t)address - dump->loads[i].address < dump->loads[i].size)
            return &dump->loads[i];
    }
    return NULL;
}

uint32_t line_at(const struct load *load, const void *address, const char **file)
{
    uint32_t line = 0;
    const char *entry = load->lines;
    for (uint64_t i = 0; i < load->line_count; i++) {
        /* The last entry only ends the one before it. A lone one keeps the record from being empty.
         */
        if (i && i + 1 == load->line_count)
            assert_int_equal(u64_at(entry), load->address + load->size);
        if (u64_at(entry) <= (uintptr_t)address) {
            line = u32_at(entry + 8);
            *file = entry + LINE_FIELDS_SIZE;
        }
        entry += LINE_FIELDS_SIZE + strlen(entry + LINE_FIELDS_SIZE) + 1;
    }
    return line;
}
