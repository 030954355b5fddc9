/* The packets that start and end the emulator's process. */
#include "tool/serve/protocol/guest_view.h"

#include "tool/common/tool.h"
#include "tool/serve/start.h"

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
    guest_view_put_stop(view, reply);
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

/* Our script sends this too: the text of `show args`, and then its words. */
static void note_typed_arguments(void *view, struct cursor *arguments, struct buffer *reply)
{
    struct launcher *launcher = ((struct guest_view *)view)->launcher;
    free(launcher->typed_arguments);
    texts_clear(&launcher->typed_words);
    launcher->typed_arguments = take_hex_text(arguments);
    while (take_if(arguments, ";"))
        append(&launcher->typed_words, take_hex_text(arguments));
    arguments->overrun |= bytes_left(arguments);
    if (arguments->overrun) {
        free(launcher->typed_arguments);
        launcher->typed_arguments = NULL;
    }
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

const struct handler guest_process_handlers[] = {
    {"vKill", .answer = kill_process},
    {"k", .answer = kill_plainly},
    {"D", .answer = detach},
    {"!", .fixed_reply = "OK"},
    {"vRun;", .answer = run_anew},
    {"vAttach;", .answer = attach},
    {"Qjitsym.run:", .answer = prepare_run},
    {"Qjitsym.arguments:", .answer = note_typed_arguments},
    {"Qjitsym.return", .answer = prepare_return},
    {"QSetWorkingDir:", .answer = set_folder},
    {"QEnvironmentHexEncoded:", .answer = change_variable},
    {"QEnvironmentUnset:", .answer = change_variable},
    {"QEnvironmentReset", .answer = reset_variables},
    {"QDisableRandomization:", .answer = set_randomisation},
    {"QStartupWithShell:", .answer = set_shell},
    {0}};
