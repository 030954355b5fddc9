#include "output/server_notices.h"

#include "guest/guest_set.h"
#include "output/settings.h"

struct server_wishes jitsym__server_wishes;

_Static_assert(offsetof(struct server_wishes, is_attached) == 0, "the code below reads it there");

/*
 * The second register tells this trap from any that the emulator has. The third has the address
 * after it, where a server that leaves puts a thread that has seen it attached.
 */
int jitsym__server_notices_give(struct notice notice)
{
#if defined(__x86_64__)
    __asm__ volatile("lea 1f(%%rip), %%rdx; cmpb $0, (%%rsi); je 1f; int3; 1:"
                     :
                     : "D"(&notice), "S"(&jitsym__server_wishes)
                     : "rdx", "cc", "memory");
#elif defined(__aarch64__)
    register void *first __asm__("x0") = &notice;
    register void *second __asm__("x1") = &jitsym__server_wishes;
    __asm__ volatile("adr x2, 1f; ldrb w3, [x1]; cbz w3, 1f; brk 0; 1:"
                     :
                     : "r"(first), "r"(second)
                     : "x2", "x3", "memory");
#endif
    return notice.answer;
}

static bool server_wants(const struct block *block)
{
    const struct server_wishes *wishes = &jitsym__server_wishes;
    const struct mirrors *mirrors = &settings_of(block->owner)->machine.guests->mirrors;
    for (uint32_t i = 0; i < block->insn_count; i++) {
        uint64_t key = mirrors_key(mirrors, block->space, block_insns(block)[i].guest_pc);
        size_t bit = server_filter_bit(key);
        if (wishes->filter[bit / 8] >> bit % 8 & 1 ||
            (key >= wishes->keys.start && key < wishes->keys.end))
            return true;
    }
    return wishes->wants_every_block;
}

void jitsym__server_notices_before_change(const struct change *change)
{
    struct index_cursor cursor = jitsym__index_seek(change->index, change->low);
    const struct block *block;
    while ((block = jitsym__index_next(change->index, &cursor)) && block->start < change->high) {
        if (change_removes(change, block) && server_wants(block)) {
            jitsym__server_notices_give((struct notice){NOTICE_REMOVING, .change = change});
            return;
        }
    }
}

void jitsym__server_notices_after_change(const struct change *change)
{
    if (change->added ? server_wants(change->added) : jitsym__server_wishes.wants_every_block)
        jitsym__server_notices_give((struct notice){NOTICE_ADDED, .change = change});
}

bool jitsym__server_notices_after_reread(const struct block *block)
{
    bool is_wanted = server_wants(block);
    if (is_wanted)
        jitsym__server_notices_give((struct notice){NOTICE_REREAD, .block = block});
    return is_wanted;
}
