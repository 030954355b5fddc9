/* A perf.data file: its events, processes and samples, and the copy of what surrounds them. */
#include "target.h"

#include "tool/inject/processes.h"
#include "tool/inject/sample.h"

#include <stdlib.h>

static void check_offset(void *event, size_t offset, uint64_t address, enum address_role role)
{
    (void)address;
    (void)role;
    if (offset + sizeof address > ((const struct event *)event)->header.size)
        abort();
}

static void read_samples(const struct perf_data *recording)
{
    struct processes processes = {0};
    find_processes(&processes, recording, "input");
    struct cursor events = events_of(recording);
    for (struct event event; next_event(recording, &events, &event);) {
        block_at(process_at(&processes, event.pid, event.time), event.time, event.time);
        if (has_addresses(&event))
            visit_addresses(&event, check_offset, &event);
        if (event.header.type == PERF_RECORD_SAMPLE)
            read_sample_stack(&event);
    }
    free_processes(&processes);
}

static uint64_t pretend_to_double(const struct perf_data *recording, void *unused, FILE *out)
{
    (void)unused;
    (void)out;
    return bytes_left(&recording->file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static FILE *nowhere;
    if (!nowhere)
        nowhere = fopen("/dev/null", "we");
    struct perf_data recording;
    if (!open_perf_data(&recording, (struct cursor){.at = data, .end = data + size})) {
        struct cursor events = events_of(&recording);
        for (struct event event; next_event(&recording, &events, &event);)
            continue;
        if (!events.overrun) /* the command would exit */
            read_samples(&recording);
        recorded_build_id(&recording, "input");
        write_perf_data(&recording, pretend_to_double, NULL, nowhere);
    }
    free_perf_data(&recording);
    return 0;
}
