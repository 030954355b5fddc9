#include "tool/serve/net.h"

#include "tool/serve/instructions.h"

struct casting {
    struct target *target;
    uint64_t key;
};

static void add_to_net(struct target *target, const struct translation *block, uint64_t address)
{
    target->has_any_net = true;
    traps_add(&target->traps, block, address, TRAP_FOR_NET);
}

static void cover_key(void *data, const struct translation *block)
{
    const struct casting *casting = data;
    const struct block *head = &block->head;
    for (uint32_t i = 0; i < head->insn_count; i++) {
        if (instruction_is_start(head, i) &&
            context_key(block->context, head->space, block_insns(head)[i].guest_pc) == casting->key)
            add_to_net(casting->target, block, instruction_address(head, i));
    }
}

static void cover_entry(void *target, const struct translation *block)
{
    for (uint32_t i = 0; i < block->head.insn_count; i++) {
        if (instruction_is_start(&block->head, i)) {
            add_to_net(target, block, instruction_address(&block->head, i));
            return;
        }
    }
}

void net_cover_all(struct target *target)
{
    if (target->has_net_on_all)
        return;
    target->has_net_on_all = true;
    FOR_EACH (context, &target->library.contexts) {
        if (model_fits(&target->model, *context))
            blocks_visit_all(*context, cover_entry, target);
    }
}

void net_cover_new(struct target *target, const struct translation *block)
{
    if (target->has_net_on_all && model_fits(&target->model, block->context))
        cover_entry(target, block);
    FOR_EACH (thread, &target->process->threads) {
        const struct runner *runner = runner_of(*thread);
        if (runner->has_net && runner->pc_watch.size)
            cover_key(&(struct casting){target, runner->net_key}, block);
    }
}

/* A thread that has just stepped out of a block has called a helper, or else will not come back. */
static void cover_return(struct target *target, struct thread *thread)
{
    uint64_t address = host_cpu->link_register
                           ? thread->registers.words[host_cpu->link_register]
                           : process_read_word(target->process, thread_sp(thread));
    if (!runner_of(thread)->is_walking) {
        const struct block_frame frame = stack_find_block(&target->cpus.walker, thread);
        address = frame.kind == FRAME_NONE || frame.kind == FRAME_INNERMOST ? 0 : frame.pc;
    }
    const struct translation *block = blocks_at(&target->library, address);
    if (block &&
        (!runner_of(thread)->is_walking || traps_follow_call(&target->traps, block, address)))
        add_to_net(target, block, address);
}

bool net_set_watches(struct target *target, struct thread *thread)
{
    struct watches watches = target->watchpoints.watches;
    const struct watch pc_watch = runner_of(thread)->pc_watch;
    if (pc_watch.size && watches.count == MOST_WATCHES)
        return false;
    if (pc_watch.size)
        watches.items[watches.count++] = pc_watch;
    return tracee_set_watches(traced(thread), &watches);
}

bool net_watch_pc(struct target *target, struct thread *thread, const struct cpu *cpu)
{
    struct runner *runner = runner_of(thread);
    const struct jitsym_register *pc = &cpu->self.context->machine.pc;
    runner->pc_watch = (struct watch){.size = 1};
    if (pc->size && cpus_home_of(cpu, pc, &runner->pc_watch.address) &&
        net_set_watches(target, thread))
        return true;
    runner->pc_watch = (struct watch){0};
    return false;
}

void net_cast(struct target *target, struct thread *thread, const struct cpu *cpu)
{
    struct runner *runner = runner_of(thread);
    bool is_first = !runner->has_net;
    runner->has_net = true;
    if (is_first)
        cover_return(target, thread);
    uint64_t pc;
    if (!cpu || !cpus_read_stored_pc(&target->cpus, cpu, &pc) ||
        !net_watch_pc(target, thread, cpu)) {
        net_cover_all(target);
        return;
    }
    uint64_t key = context_key(cpu->self.context, cpu->self.space, pc);
    if (is_first || key != runner->net_key)
        blocks_visit_key(cpu->self.context, key, cover_key, &(struct casting){target, key});
    runner->net_key = key;
}

void net_gather(struct target *target)
{
    if (target->has_any_net)
        traps_change_purpose(&target->traps, TRAP_FOR_NET, 0);
    target->has_any_net = target->has_net_on_all = false;
    FOR_EACH (thread, &target->process->threads) {
        runner_of(*thread)->has_net = false;
        runner_of(*thread)->pc_watch = (struct watch){0};
    }
}
