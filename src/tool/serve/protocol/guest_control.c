/* The packets that run and stop the guest. */
#include "tool/serve/protocol/guest_view.h"

#include "tool/common/tool.h"
#include "tool/serve/early_traps.h"
#include "tool/serve/run.h"
#include "tool/serve/start.h"

static void tell_last_stop(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    (void)arguments;
    /* lldb would take a trap at the entry for its own, and go on. */
    if (view->is_lldb && view->is_untouched)
        view->stop = (struct stop){STOP_SIGNAL, view->stop.cpu_id, .number = SIGSTOP};
    if (guest_view_has_process(view))
        guest_view_put_stop(view, reply);
    else
        put_text(reply, "W00");
}

static struct stop run_to_stop_for_client(struct guest_view *view)
{
    struct target *target = view->target;
    const struct cpu *postponed = early_traps_postpone_step(target, !view->is_lldb);
    if (postponed)
        return (struct stop){STOP_POSTPONED, .cpu_id = postponed->id};
    struct stop stop = run_resume(target, guest_view_cpu(view));
    while (stop.kind == STOP_FILES && !view->reads_libraries)
        stop = run_resume(target, NULL);
    if (!target->failure)
        return stop;
    /* The program that the emulator has become has no guest for us. */
    say("%s", target->failure);
    if (target->is_attached)
        start_detach(target);
    return (struct stop){STOP_KILLED, .number = SIGKILL};
}

static void resume(struct guest_view *view, struct buffer *reply)
{
    struct terminal *terminal = &view->launcher->terminal;
    if (!guest_view_has_process(view) || !view->target->tracee) {
        guest_view_refuse_in_reply(
            view, reply, view->target->process ? "a core cannot run" : "there is no process");
        return;
    }
    view->is_untouched = false;
    view->is_running = true;
    if (terminal->output.size)
        guest_view_forward_output(view);
    terminal_lend(terminal);
    /* Its Ctrl-C may have come together with this packet. */
    view->target->is_interrupted |=
        view->connection->input_used < view->connection->input.size &&
        view->target->interrupter.wants_stop(view->target->interrupter.data);
    view->stop = run_to_stop_for_client(view);
    false_hits_note_stop(&view->target->false_hits);
    terminal_take_back(terminal);
    terminal_drain(terminal);
    if (view->stop.remark) {
        put_text(&terminal->output, view->stop.remark);
        put_u8(&terminal->output, '\n');
    }
    guest_view_forward_output(view);
    view->is_running = false;
    view->selected_id = view->stop.cpu_id;
    guest_view_put_stop(view, reply);
    if (view->stop.kind == STOP_EXITED || view->stop.kind == STOP_KILLED)
        start_kill(view->target);
}

struct order {
    enum action action;
    int signal;
    struct range step_range;
};

static struct order take_order(struct cursor *arguments)
{
    struct order order = {0};
    uint8_t letter = take_u8(arguments);
    arguments->overrun |= !letter || !strchr("cCsSr", letter);
    order.action = letter == 'c' || letter == 'C' ? ACTION_CONTINUE : ACTION_STEP;
    if (letter == 'C' || letter == 'S')
        order.signal = packets_signal_from_gdb(take_hex_number(arguments));
    if (letter == 'r') {
        order.step_range.start = take_hex_number(arguments);
        take_expected(arguments, ",");
        order.step_range.end = take_hex_number(arguments);
    }
    return order;
}

static void clear_orders(struct guest_view *view)
{
    /* lldb names each thread that it knows even when it means all. */
    view->target->cpus.locks_new = !view->is_lldb;
    FOR_EACH (cpu, &view->target->cpus) {
        (*cpu)->action = ACTION_NONE;
        (*cpu)->signal = 0;
        (*cpu)->is_new = (*cpu)->is_decided = false;
    }
}

/* The first order that names a CPU counts. A step or a signal for all is for the selected one. */
static void give_order(struct guest_view *view, struct order order, uint32_t id)
{
    const struct cpu *selected = guest_view_cpu(view);
    view->target->cpus.locks_new &= id != EVERY_THREAD && view->target->cpus.count;
    FOR_EACH (each, &view->target->cpus) {
        struct cpu *cpu = *each;
        bool is_named = id == cpu->id || ((!id || id == EVERY_THREAD) && cpu == selected);
        if (cpu->action != ACTION_NONE || (!is_named && id != EVERY_THREAD))
            continue;
        cpu->action = is_named ? order.action : ACTION_CONTINUE;
        cpu->signal = is_named ? order.signal : 0;
        cpu->step_range = order.step_range;
    }
}

static void resume_each(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    clear_orders(view);
    do {
        const struct order order = take_order(arguments);
        give_order(view, order,
                   take_if(arguments, ":") ? guest_view_take_thread(arguments) : EVERY_THREAD);
    } while (take_if(arguments, ";"));
    bool moves_any = !view->target->cpus.count;
    FOR_EACH (cpu, &view->target->cpus)
        moves_any |= (*cpu)->action != ACTION_NONE;
    arguments->overrun |= bytes_left(arguments) || !moves_any;
    if (!arguments->overrun)
        resume(view, reply);
}

/* The old packets c, C, s and S, whose letter is just before their arguments. */
static void resume_all(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    arguments->at--;
    const struct order order = take_order(arguments);
    arguments->overrun |= bytes_left(arguments);
    clear_orders(view);
    if (cpus_with_id(&view->target->cpus, view->resumed_id))
        give_order(view, order, view->resumed_id);
    else
        give_order(view, order, EVERY_THREAD);
    if (!arguments->overrun)
        resume(view, reply);
}

static void pass_signals(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    uint64_t passed = 0;
    while (bytes_left(arguments) && !arguments->overrun) {
        int number = packets_signal_from_gdb(take_hex_number(arguments));
        passed |= number ? UINT64_C(1) << (number - 1) : 0;
        take_if(arguments, ";");
    }
    if (!arguments->overrun)
        view->target->passed_signals = passed;
    put_text(reply, "OK");
}

const struct handler guest_control_handlers[] = {{"vCont;", .answer = resume_each},
                                                 {"vCont?", .fixed_reply = "vCont;c;C;s;S;r"},
                                                 {"c", .answer = resume_all},
                                                 {"C", .answer = resume_all},
                                                 {"s", .answer = resume_all},
                                                 {"S", .answer = resume_all},
                                                 {"?", .answer = tell_last_stop},
                                                 {"QPassSignals:", .answer = pass_signals},
                                                 {0}};
