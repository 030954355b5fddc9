#include "tool/serve/false_hits.h"

#include "tool/common/tool.h"

enum {
    UNUSED_ADDRESS_BITS_START = 48
};

bool false_hits_must_tell(struct false_hits *hits, uint64_t address, uint32_t cpu_id, uint64_t sp)
{
    uint64_t key = address ^ (uint64_t)cpu_id << UNUSED_ADDRESS_BITS_START;
    bool is_higher = sp >= jitsym__map_get(&hits->highest, key);
    if (is_higher && sp != UINT64_MAX)
        require_memory(jitsym__map_set(&hits->highest, key, sp + 1));
    bool must_tell = is_higher || hits->is_stepping_off;
    hits->is_ending_run |= must_tell;
    return must_tell;
}

void false_hits_note_stop(struct false_hits *hits)
{
    if (!hits->is_ending_run && !hits->is_stepping_off)
        false_hits_forget(hits);
    hits->is_stepping_off = hits->is_ending_run;
    hits->is_ending_run = false;
}

void false_hits_forget(struct false_hits *hits)
{
    jitsym__map_free(&hits->highest);
    *hits = (struct false_hits){0};
}
