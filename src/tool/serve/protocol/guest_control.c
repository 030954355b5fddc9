/* The packets that run, stop, start and end the guest. */
#include "tool/serve/protocol/guest_view.h"

#include "tool/serve/run.h"
#include "tool/serve/start.h"
#include "tool/tool.h"

#include <inttypes.h>

/* Stop replies */

static void put_reason(const struct guest_view *view, struct buffer *reply)
{
    const struct stop *stop = &view->stop;
    const struct stored_file *program = view->target->files.program.file;
    if (stop->kind == STOP_BREAKPOINT) {
        put_text(reply, view->is_lldb ? "reason:breakpoint;" : "swbreak:;");
    } else if (stop->kind == STOP_WATCH) {
        put_format(reply, "%s:%" PRIx64 ";", stop->includes_reads ? "awatch" : "watch",
                   stop->address);
    } else if (stop->kind == STOP_FILES) {
        put_text(reply, "library:;");
    } else if (stop->kind == STOP_NEW_PROGRAM && view->knows_exec && program) {
        put_text(reply, "exec:");
        put_hex_bytes(reply, program->path, strlen(program->path));
        put_u8(reply, ';');
    }
}

static void put_stop(struct guest_view *view, struct buffer *reply)
{
    const struct stop *stop = &view->stop;
    const struct model *model = &view->target->model;
    if (stop->kind == STOP_EXITED || stop->kind == STOP_KILLED) {
        bool has_exited = stop->kind == STOP_EXITED;
        put_format(reply, "%c%02x", has_exited ? 'W' : 'X',
                   has_exited ? stop->number : packets_signal_to_gdb(stop->number));
        if (view->has_process_ids)
            put_format(reply, ";process:%x", view->process_id);
        return;
    }
    if (stop->kind == STOP_NOTHING_RUNS && view->knows_nothing_runs) {
        put_u8(reply, 'N');
        return;
    }
    put_format(reply, "T%02x",
               packets_signal_to_gdb(stop->kind == STOP_SIGNAL ? stop->number : SIGTRAP));
    put_reason(view, reply);
    struct cpu *cpu = cpus_with_id(&view->target->cpus, stop->cpu_id);
    for (size_t i = 0; cpu && stop->kind != STOP_NEW_PROGRAM && i < model->registers.count; i++) {
        size_t before = reply->size;
        if (!model->registers.items[i].is_needed_at_stops)
            continue;
        put_format(reply, "%zx:", i);
        guest_view_put_register(view, reply, cpu, i);
        put_u8(reply, ';');
        if (!reply->failed && reply->data[reply->size - 2] == 'x')
            reply->size = before;
    }
    put_text(reply, "thread:");
    guest_view_put_thread(view, reply, stop->cpu_id);
    put_u8(reply, ';');
}

static void tell_last_stop(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    (void)arguments;
    /* lldb would take a trap at the entry for its own, and go on. */
    if (view->is_lldb && view->is_untouched)
        view->stop = (struct stop){STOP_SIGNAL, view->stop.cpu_id, .number = SIGSTOP};
    if (guest_view_has_process(view))
        put_stop(view, reply);
    else
        put_text(reply, "W00");
}

/* Running */

static struct stop run_to_stop_for_client(struct guest_view *view)
{
    struct target *target = view->target;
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
    put_stop(view, reply);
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

/* Starting and ending */

static void kill_process(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    (void)arguments;
    view->is_parked = view->parks_at_kill && view->is_untouched;
    if (!view->is_parked)
        start_kill(view->target);
    put_text(reply, "OK");
}

/* gdb expects no reply to this one, and lldb an exit status. */
static void kill_plainly(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    (void)arguments;
    start_kill(view->target);
    view->sends_no_reply = !view->is_lldb;
    put_text(reply, "X09");
}

static void detach(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    (void)arguments;
    if (guest_view_has_process(view))
        start_detach(view->target);
    put_text(reply, "OK");
}

static void end_start(struct guest_view *view, char *cause, struct stop stop, struct buffer *reply)
{
    if (cause) {
        guest_view_refuse(reply, cause);
        free(cause);
        return;
    }
    guest_view_begin(view, stop);
    put_stop(view, reply);
}

/* The first is gdb's name for the program, which is the guest and so not what we run. */
static void take_arguments(struct guest_view *view, struct cursor *arguments)
{
    struct launcher *launcher = view->launcher;
    text_vector words = {0};
    free(take_hex_text(arguments));
    while (take_if(arguments, ";"))
        append(&words, take_hex_text(arguments));
    arguments->overrun |= bytes_left(arguments);
    texts_clear(arguments->overrun ? &words : &launcher->arguments);
    if (arguments->overrun)
        return;
    launcher->arguments = words;
    for (size_t i = 0; i < launcher->first_arguments.count && launcher->arguments.count == i &&
                       !view->arguments_may_be_empty;
         i++)
        append(&launcher->arguments, format_text("%s", launcher->first_arguments.items[i]));
}

static void run_anew(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    struct target *target = view->target;
    take_arguments(view, arguments);
    if (arguments->overrun)
        return;
    struct stop stop = view->stop;
    char *cause = NULL;
    if (view->is_parked && launcher_would_repeat(view->launcher, target)) {
        breakpoints_clear(&target->breakpoints);
        watchpoints_clear(&target->watchpoints);
    } else {
        if (target->is_attached)
            start_detach(target);
        start_kill(target);
        /* The new launch will say again what the unused one has said. */
        terminal_drain(&view->launcher->terminal);
        if (view->is_parked)
            buffer_free(&view->launcher->terminal.output);
        view->is_parked = false;
        cause = launcher_start(view->launcher, target, &stop);
    }
    end_start(view, cause, stop, reply);
}

static void attach(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    uint64_t id = take_hex_number(arguments);
    arguments->overrun |= !id || id > INT32_MAX || guest_view_has_process(view);
    if (arguments->overrun)
        return;
    struct stop stop = {0};
    start_kill(view->target);
    view->is_parked = false;
    char *cause = start_by_attach(view->target, (pid_t)id, &stop);
    end_start(view, cause, stop, reply);
}

/* An empty text makes it NULL, and a bad one leaves it as it is. */
static void set_text(char **setting, struct cursor *arguments)
{
    char *text = bytes_left(arguments) ? take_hex_text(arguments) : NULL;
    arguments->overrun |= bytes_left(arguments);
    free(arguments->overrun ? text : *setting);
    if (!arguments->overrun)
        *setting = text;
}

/*
 * Our script sends this before gdb's `run`. A guest that has not begun needs no second start, and
 * the reply tells the script that it may kill that one without asking.
 */
static void prepare_run(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    set_text(&view->launcher->terminal_path, arguments);
    view->parks_at_kill = guest_view_has_process(view) && view->is_untouched;
    put_text(reply, view->parks_at_kill ? "untouched" : "OK");
}

static void prepare_return(void *view, struct cursor *arguments, struct buffer *reply)
{
    (void)arguments;
    ((struct guest_view *)view)->awaits_return = true;
    put_text(reply, "OK");
}

static void set_folder(void *view, struct cursor *arguments, struct buffer *reply)
{
    set_text(&((struct guest_view *)view)->launcher->folder, arguments);
    put_text(reply, "OK");
}

static void change_variable(void *view, struct cursor *arguments, struct buffer *reply)
{
    char *change = NULL;
    set_text(&change, arguments);
    if (change)
        append(&((struct guest_view *)view)->launcher->variables, change);
    put_text(reply, "OK");
}

static void reset_variables(void *view, struct cursor *arguments, struct buffer *reply)
{
    (void)arguments;
    texts_clear(&((struct guest_view *)view)->launcher->variables);
    put_text(reply, "OK");
}

static void set_randomisation(void *view, struct cursor *arguments, struct buffer *reply)
{
    ((struct guest_view *)view)->launcher->has_random_addresses = !take_hex_number(arguments);
    put_text(reply, "OK");
}

static void set_shell(void *view, struct cursor *arguments, struct buffer *reply)
{
    ((struct guest_view *)view)->launcher->avoids_shell = !take_hex_number(arguments);
    put_text(reply, "OK");
}

const struct handler guest_control_handlers[] = {
    {"vCont;", .answer = resume_each},
    {"vCont?", .fixed_reply = "vCont;c;C;s;S;r"},
    {"c", .answer = resume_all},
    {"C", .answer = resume_all},
    {"s", .answer = resume_all},
    {"S", .answer = resume_all},
    {"?", .answer = tell_last_stop},
    {"QPassSignals:", .answer = pass_signals},
    {"vKill", .answer = kill_process},
    {"k", .answer = kill_plainly},
    {"D", .answer = detach},
    {"!", .fixed_reply = "OK"},
    {"vRun;", .answer = run_anew},
    {"vAttach;", .answer = attach},
    {"Qjitsym.run:", .answer = prepare_run},
    {"Qjitsym.return", .answer = prepare_return},
    {"QSetWorkingDir:", .answer = set_folder},
    {"QEnvironmentHexEncoded:", .answer = change_variable},
    {"QEnvironmentUnset:", .answer = change_variable},
    {"QEnvironmentReset", .answer = reset_variables},
    {"QDisableRandomization:", .answer = set_randomisation},
    {"QStartupWithShell:", .answer = set_shell},
    {0}};
