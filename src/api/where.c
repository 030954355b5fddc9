/* The look-up that signal handlers can make. It takes no lock, allocates nothing and never logs. */
#include "api/context.h"
#include "api/sizes.h"
#include "util/gate.h"

#include <errno.h>
#include <signal.h>

static int row_is_after(const void *row, const void *offset)
{
    return ((const struct row *)row)->offset > *(const uint32_t *)offset;
}

static int instruction_is_after(const void *insn, const void *offset)
{
    return ((const struct jitsym_insn *)insn)->host_offset > *(const uint32_t *)offset;
}

/* Returns the length of the copy. */
static size_t copy_start(char *out, size_t size, const char *text, uint32_t *flags)
{
    size_t length = strnlen(text, size - 1);
    memcpy(out, text, length);
    out[length] = '\0';
    *flags |= text[length] ? JITSYM_LOCATION_CUT : 0;
    return length;
}

static void name_stretch(struct jitsym_location *location, const struct block *block,
                         const struct scope *stretch)
{
    char storage[sizeof "+0xffffffff"];
    struct buffer suffix = {.data = (void *)storage, .capacity = sizeof storage, .fixed = true};
    if (stretch->flags & SCOPE_CONTINUES)
        jitsym__block_put_scope_offset(&suffix, block, stretch);
    put_u8(&suffix, 0);
    size_t length = copy_start(location->block, sizeof location->block,
                               block_string(block, stretch->name), &location->flags);
    copy_start(location->block + length, sizeof location->block - length, storage,
               &location->flags);
}

/* Returns the stretch that holds the offset. */
static const struct scope *name_functions(struct jitsym_location *location,
                                          const struct block *block, uint32_t offset)
{
    const struct scope *stretch = block_scopes(block);
    const struct scope *innermost = stretch;
    for (const struct scope *scope = stretch;
         scope < block_scopes(block) + block->scope_count && scope->start <= offset; scope++) {
        stretch = scope->depth ? stretch : scope;
        innermost = offset < scope->end ? scope : innermost;
    }
    name_stretch(location, block, stretch);
    copy_start(location->function, sizeof location->function, block_string(block, innermost->name),
               &location->flags);
    location->inline_depth = innermost->depth;
    return stretch;
}

static void describe_place(struct jitsym_location *location, const struct block *block,
                           uint32_t offset)
{
    /* The caller's struct may be shorter than today's, so it is not assigned as a whole. */
    size_t struct_size = location->struct_size;
    memset(location, 0, struct_size < sizeof *location ? struct_size : sizeof *location);
    location->struct_size = struct_size;
    location->code = (const void *)(uintptr_t)block->start;
    location->code_size = block->size;
    location->space = block->space;
    const struct scope *stretch = name_functions(location, block, offset);
    const struct row *row =
        last_not_above(block_rows(block), block->row_count, sizeof *row, &offset, row_is_after);
    if (row && row->line && row->offset >= stretch->start) {
        const char *file = block_file(block, row->file);
        size_t length = strlen(file);
        size_t cut = length < sizeof location->file ? 0 : length + 1 - sizeof location->file;
        memcpy(location->file, file + cut, length - cut);
        location->flags |= cut ? JITSYM_LOCATION_CUT : 0;
        location->line = row->line;
    }
    if (block->flags & BLOCK_PREAMBLE && offset < block->entry_point)
        offset = block->entry_point;
    const struct jitsym_insn *insn = last_not_above(block_insns(block), block->insn_count,
                                                    sizeof *insn, &offset, instruction_is_after);
    if (insn && !(insn->flags & JITSYM_INSN_NO_PC)) {
        location->guest_pc = insn->guest_pc;
        location->flags |= JITSYM_LOCATION_GUEST_PC;
    }
}

static int look_up(const struct jitsym *js, uint64_t address, struct jitsym_location *location)
{
    if (!jitsym__gate_enter())
        return -EAGAIN;
    const struct block *block = NULL;
    if (outputs_of(js)) {
        struct index_cursor cursor = jitsym__index_seek(&js->outputs.blocks, address);
        block = jitsym__index_next(&js->outputs.blocks, &cursor);
    }
    bool is_found = block && block->start <= address;
    if (is_found)
        describe_place(location, block, address - block->start);
    jitsym__gate_leave();
    return is_found ? 0 : -ENOENT;
}

PUBLIC int jitsym_where(struct jitsym *js, const void *host_pc, struct jitsym_location *location)
{
    if (!location || location->struct_size < SMALLEST_LOCATION)
        return -EINVAL;
    if (!outputs_of(js))
        return -ENOENT;
    int saved_errno = errno;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int error = look_up(js, (uintptr_t)host_pc, location);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = saved_errno;
    return error;
}
