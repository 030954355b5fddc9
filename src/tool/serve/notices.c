#include "tool/serve/notices.h"

#include "gdb/breakpoints/patches.h"
#include "tool/common/tool.h"
#include "tool/serve/arrivals.h"
#include "tool/serve/net.h"
#include "util/bounds.h"

/*
 * To tell the debugger of a change, we read all guests anew, and it stops to read our files.
 * An emulator may add a list for every function that it finds, or load thousands of files. So past
 * this number, changes are told in batches.
 */
enum {
    CHANGES_TOLD_AT_ONCE = 64
};

static uint64_t address_of_notice(const struct thread *thread)
{
    return thread->registers.words[host_cpu->arguments[0]];
}

static struct notice read_notice(struct target *target, const struct thread *thread)
{
    struct notice notice;
    process_read(target->process, address_of_notice(thread), &notice, sizeof notice);
    return notice;
}

static void set_answer(struct target *target, uint64_t notice, int answer)
{
    tracee_write(target->tracee, notice + offsetof(struct notice, answer), &answer, sizeof answer);
}

bool notices_is_one(struct target *target, const struct thread *thread)
{
    return target->library.server_wishes &&
           thread->registers.words[host_cpu->arguments[1]] == target->library.server_wishes &&
           !traps_at(&target->traps, thread_pc(thread) - host_cpu->pc_after_trap);
}

void notices_cancel(struct target *target)
{
    FOR_EACH (thread, &target->process->threads) {
        const uint64_t *words = (*thread)->registers.words;
        uint64_t end = words[host_cpu->arguments[2]];
        if (words[host_cpu->arguments[1]] == target->library.server_wishes &&
            end - thread_pc(*thread) <= NOTICE_CODE_SIZE)
            tracee_jump(traced(*thread), end);
    }
}

bool notices_needs_halt(struct target *target, const struct thread *thread)
{
    enum notice_kind kind = read_notice(target, thread).kind;
    return kind == NOTICE_PATCH || kind == NOTICE_REREAD || kind == NOTICE_CPU;
}

static void see_off_blocks(struct target *target, const struct change *change)
{
    struct block added = {0};
    struct block moved = {0};
    if (change->added)
        process_read_object(target->process, change->added, &added);
    if (change->moved)
        process_read_object(target->process, change->moved, &moved);
    traps_remove(&target->traps,
                 &(struct trap_removal){
                     .context = remote_context_of(&target->library, change->owner),
                     .range = {change->low, change->high},
                     .overwritten = {added.start, block_end(&added)},
                     .spares_permanent = change->flush,
                     .distance_of_copy = change->moved ? (int64_t)(added.start - moved.start) : 0});
}

bool notices_require_machine(struct target *target)
{
    FOR_EACH (context, &target->library.contexts) {
        if ((*context)->machine.is_declared)
            return true;
    }
    if (!target->failure)
        target->failure = format_text(
            "the emulator has declared no machine, so its guest's registers and memory are "
            "not known; see `man jitsym_set_machine`, or use `jitsym gdb`");
    return false;
}

static void consider_as_first(struct target *target, const struct translation *block)
{
    if (!block->head.insn_count || block->head.flags & (BLOCK_TOKEN | BLOCK_DECLARED) ||
        target->first_context)
        return;
    if (files_can_be_home(&target->files, block->context, block->head.space)) {
        target->first_context = block->context;
        target->first_space = block->head.space;
    }
    target->needs_pause |= target->first_context || !notices_require_machine(target);
}

static void welcome_block(struct target *target, const struct change *change)
{
    if (target->wishes.copy.wants_every_block)
        blocks_update(&target->library);
    struct translation *block =
        change->added ? blocks_read_one(&target->library, change->added) : NULL;
    if (block && target->phase == PHASE_SEEKING_BLOCK) {
        consider_as_first(target, block);
    } else if (block && !(block->head.flags & (BLOCK_TOKEN | BLOCK_DECLARED))) {
        breakpoints_plant_in(&target->breakpoints, block);
        net_cover_new(target, block);
        target->needs_pause |= files_note_block(&target->files, block);
    }
    free(block);
}

static void write_patch(struct target *target, const struct thread *thread, const void *pointer)
{
    struct patch patch;
    process_read_object(target->process, pointer, &patch);
    void *bytes = patch.size > LIMIT_BLOCK_SIZE
                      ? NULL
                      : process_read_array(target->process, patch.bytes, patch.size, 1);
    uint64_t address = (uintptr_t)patch.code;
    if (bytes && traps_patch(&target->traps, address, (uintptr_t)patch.writable, bytes, patch.size))
        set_answer(target, address_of_notice(thread), true);
    free(bytes);
    for (uint64_t at = address; at < address + patch.size;) {
        const struct translation *block = blocks_at(&target->library, at);
        if (block)
            breakpoints_plant_in(&target->breakpoints, block);
        at = block ? block_end(&block->head) : at + 1;
    }
}

static void mend_block(struct target *target, const void *record)
{
    struct translation *block = blocks_read_one(&target->library, record);
    if (!block)
        return;
    traps_repair(&target->traps, (struct range){block->head.start, block_end(&block->head)});
    breakpoints_plant_in(&target->breakpoints, block);
    free(block);
}

static size_t count_guests(const struct library *library)
{
    size_t count = 0;
    FOR_EACH (context, &library->contexts)
        count += (*context)->guests.count;
    return count;
}

static size_t count_lists(const struct library *library)
{
    size_t count = 0;
    FOR_EACH (context, &library->contexts) {
        FOR_EACH (guest, &(*context)->guests)
            count += guest->is_list;
    }
    return count;
}

void notices_read_contexts(struct target *target)
{
    size_t first_closed = target->library.closed.count;
    library_read_contexts(&target->library);
    target->read_list_count = count_lists(&target->library);
    target->unread_list_count = 0;
    target->has_unread_files = false;
    for (size_t i = first_closed; i < target->library.closed.count; i++)
        traps_remove(&target->traps, &(struct trap_removal){target->library.closed.items[i],
                                                            .range = {0, UINT64_MAX}});
    if (!library_is_changing(&target->library))
        blocks_update(&target->library);
}

/* A batch of lists is as large as all that are known. One of files ends with the pause that it
 * causes, or at a block that comes first. */
static bool joins_batch(struct target *target, enum notice_kind kind)
{
    if (kind == NOTICE_NAMES)
        return target->read_list_count >= CHANGES_TOLD_AT_ONCE &&
               ++target->unread_list_count < target->read_list_count;
    if (kind != NOTICE_FILES || count_guests(&target->library) < CHANGES_TOLD_AT_ONCE)
        return false;
    target->has_unread_files = true;
    target->needs_pause |= target->phase == PHASE_HAS_GUEST;
    return true;
}

/* Which breakpoints a block gets depends on the files that its space has. */
static bool may_plant_breakpoints(enum notice_kind kind)
{
    return kind == NOTICE_ADDED || kind == NOTICE_PATCH || kind == NOTICE_REREAD;
}

static void follow_guests(struct target *target)
{
    notices_read_contexts(target);
    target->needs_pause |= target->phase == PHASE_HAS_GUEST;
    if (target->phase == PHASE_SEEKING_BLOCK && !target->library.contexts.count &&
        library_has_any_context(&target->library) && !target->has_said_outputs_are_off) {
        say("waiting for the emulator to switch on its JITSYM_RECORDS output");
        target->has_said_outputs_are_off = true;
    }
}

/* A called function returns to a breakpoint where there is no code, and that is no signal. */
static bool may_be_at_breakpoint(struct target *target, const struct thread *thread, int number)
{
    const struct cpu *cpu = cpus_of_thread(&target->cpus, thread->id);
    uint64_t pc;
    return is_signal_of_fetch(number) && cpu && cpus_read_stored_pc(&target->cpus, cpu, &pc) &&
           breakpoints_find(&target->breakpoints, pc);
}

static void take_signal(struct target *target, struct thread *thread, int number)
{
    struct runner *runner = runner_of(thread);
    runner->leave_from = 0;
    bool is_expected = runner->expects_report && number == runner->approved_signal;
    runner->expects_report &= !is_expected;
    if (target->phase != PHASE_HAS_GUEST || number > SIGRTMAX || is_expected ||
        (target->passed_signals >> (number - 1) & 1 &&
         !may_be_at_breakpoint(target, thread, number))) {
        runner->approved_signal = number;
        return;
    }
    runner->open_notice = address_of_notice(thread);
    runner_stop(target, thread, (struct stop){STOP_SIGNAL, .number = number});
}

void notices_decide_signal(struct target *target, struct thread *thread, int number)
{
    set_answer(target, runner_of(thread)->open_notice, number);
    runner_of(thread)->open_notice = 0;
}

void notices_answer(struct target *target, struct thread *thread)
{
    const struct notice notice = read_notice(target, thread);
    struct change change;
    bool needed_pause = target->needs_pause;
    target->needs_pause = false;
    traced(thread)->event = EVENT_NONE;
    thread->signal.si_signo = 0;
    if (!host_cpu->pc_after_trap)
        tracee_jump(traced(thread), thread_pc(thread) + jitsym__host()->traps->size);
    if (target->has_unread_files && may_plant_breakpoints(notice.kind))
        follow_guests(target);
    if (notice.kind == NOTICE_REMOVING &&
        process_read_object(target->process, notice.change, &change))
        see_off_blocks(target, &change);
    else if (notice.kind == NOTICE_ADDED &&
             process_read_object(target->process, notice.change, &change))
        welcome_block(target, &change);
    else if (notice.kind == NOTICE_PATCH)
        write_patch(target, thread, notice.patch);
    else if (notice.kind == NOTICE_REREAD)
        mend_block(target, notice.block);
    else if (notice.kind == NOTICE_CPU)
        arrivals_of_new_cpu(target, thread);
    else if (notice.kind == NOTICE_SIGNAL && notice.answer > 0)
        take_signal(target, thread, notice.answer);
    else if (!joins_batch(target, notice.kind))
        follow_guests(target);
    runner_of(thread)->has_caused_pause = target->needs_pause;
    target->needs_pause |= needed_pause;
}
