/* Which of the overlays and rival files at an address has its turn. */
#include "tool/serve/files_parts.h"

#include "guest/guest_set.h"
#include "tool/common/tool.h"
#include "tool/serve/files.h"

bool turns_is_of(const struct files *files, const struct remote_context *context,
                 uint32_t module_id)
{
    FOR_EACH (turn, &files->turns) {
        if (turn->context == context && turn->module_id == module_id)
            return true;
    }
    return false;
}

static bool give_turn(struct files *files, struct turn given)
{
    if (turns_is_of(files, given.context, given.module_id))
        return false;
    for (size_t i = files->turns.count; i--;) {
        if (files->turns.items[i].context == given.context &&
            overlap(files->turns.items[i].code, given.code))
            vector_remove(&files->turns, i);
    }
    append(&files->turns, given);
    files->have_turns_changed = true;
    return true;
}

static bool give_turn_to_module(struct files *files, const struct remote_context *context,
                                uint32_t module_id)
{
    FOR_EACH (guest, &context->guests) {
        if (guest->has_rivals && guest->module_id == module_id && guest->code.count)
            return give_turn(
                files, (struct turn){context,
                                     module_id,
                                     {guest->code.items->start, vector_last(&guest->code).end}});
        FOR_EACH (overlay, &guest->overlays) {
            if (overlay->module_id == module_id)
                return give_turn(files, (struct turn){context, module_id, overlay->code});
        }
    }
    return false;
}

/* The library has told the overlays apart by their bytes, and the block's record says its choice.
 */
bool files_note_block(struct files *files, const struct translation *block)
{
    const struct block *head = &block->head;
    bool is_contested = false;
    for (uint32_t i = 0; i < head->insn_count; i++) {
        uint64_t key = context_key(block->context, head->space, block_insns(head)[i].guest_pc);
        is_contested |= key >= files->contested_keys.start && key < files->contested_keys.end;
    }
    struct block *record = is_contested ? blocks_read_record(files->library, block) : NULL;
    bool has_changed = false;
    for (uint32_t i = 0; record && i < block_detail_count(record); i++)
        has_changed |= give_turn_to_module(files, block->context, block_details(record)[i].module);
    free(record);
    return has_changed;
}

static void visit_block(void *files, const struct translation *block)
{
    files_note_block(files, block);
}

void files_note_all_blocks(struct files *files)
{
    FOR_EACH (context, &files->library->contexts) {
        if (files->contested_keys.end)
            blocks_visit_all(*context, visit_block, files);
    }
}

static void widen(struct range *keys, const struct remote_context *context, uint32_t space,
                  struct range code)
{
    uint64_t start = context_key(context, space, code.start);
    uint64_t end = start + (code.end - code.start);
    keys->start = !keys->end || start < keys->start ? start : keys->start;
    keys->end = end > keys->end ? end : keys->end;
}

void turns_find_contested_keys(struct files *files)
{
    struct range keys = {0};
    FOR_EACH (context, &files->library->contexts) {
        FOR_EACH (guest, &(*context)->guests) {
            uint32_t space = guest->space == USERS_SPACE ? files->space : guest->space;
            if (guest->has_rivals && !guest->is_list)
                widen(&keys, *context, space, hull_of(files, &guest->code));
            FOR_EACH (overlay, &guest->overlays)
                widen(&keys, *context, space, overlay->code);
        }
    }
    if (keys.start == files->contested_keys.start && keys.end == files->contested_keys.end)
        return;
    files->contested_keys = keys;
    files_note_all_blocks(files);
}
