#include "tool/serve/false_hits.h"

#include "tool/tool.h"
#include "util/hash.h"

bool false_hits_must_tell(struct false_hits *hits, uint64_t address, uint32_t cpu_id, uint64_t sp)
{
    const uint64_t place[] = {address, cpu_id};
    uint64_t key = hash_bytes(EMPTY_HASH, place, sizeof place);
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
