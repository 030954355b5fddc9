#include "tool/serve/wishes.h"

#include "tool/common/tool.h"

#include <unistd.h>

void wishes_store(struct wishes *wishes, size_t offset, const void *value, size_t size)
{
    unsigned char *copy = (unsigned char *)&wishes->copy + offset;
    if (!wishes->library->server_wishes || memcmp(copy, value, size) == 0)
        return;
    memcpy(copy, value, size);
    tracee_write(wishes->tracee, wishes->library->server_wishes + offset, value, size);
}

void wishes_count_key(struct wishes *wishes, uint64_t key, bool is_wanted)
{
    size_t bit = server_filter_bit(key);
    uint64_t count = jitsym__map_get(&wishes->key_counts, bit) + (is_wanted ? 1 : -1);
    if (count)
        require_memory(jitsym__map_set(&wishes->key_counts, bit, count));
    else
        jitsym__map_remove(&wishes->key_counts, bit);
    uint8_t byte = (wishes->copy.filter[bit / 8] & ~(1 << bit % 8)) | (count != 0) << bit % 8;
    wishes_store(wishes, offsetof(struct server_wishes, filter) + bit / 8, &byte, 1);
}

void wishes_clear_keys(struct wishes *wishes)
{
    static const uint8_t none[sizeof wishes->copy.filter];
    jitsym__map_free(&wishes->key_counts);
    wishes_store(wishes, offsetof(struct server_wishes, filter), none, sizeof none);
}

void wishes_withdraw_in_copy(const struct wishes *wishes, int memory)
{
    uint64_t flag = wishes->library->server_wishes + offsetof(struct server_wishes, is_attached);
    if (wishes->library->server_wishes)
        (void)!pwrite(memory, &(bool){false}, sizeof(bool), (off_t)flag);
}

void wishes_repeat(struct wishes *wishes)
{
    bool is_attached = wishes->copy.is_attached;
    wishes->copy.is_attached = false;
    wishes_set(wishes, is_attached, is_attached);
}

void wishes_reset(struct wishes *wishes, bool is_attached)
{
    jitsym__map_free(&wishes->key_counts);
    memset(&wishes->copy, 0, sizeof wishes->copy);
    wishes->copy.is_attached = is_attached;
    tracee_write(wishes->tracee, wishes->library->server_wishes, &wishes->copy,
                 sizeof wishes->copy);
}
