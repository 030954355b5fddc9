/* The packets that ask what the guest is: its processor and its threads. */
#include "tool/serve/protocol/guest_view.h"

#include "tool/common/tool.h"
#include "tool/serve/early_traps.h"

#include <inttypes.h>

static bool mentions(const struct cursor *arguments, const char *feature)
{
    return memmem(arguments->at, bytes_left(arguments), feature, strlen(feature));
}

static void tell_features(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    view->has_process_ids = mentions(arguments, "multiprocess+");
    view->knows_exec = mentions(arguments, "exec-events+");
    view->knows_nothing_runs = mentions(arguments, "no-resumed+");
    put_format(
        reply,
        "PacketSize=%x;QStartNoAckMode+;vContSupported+;swbreak+;hwbreak+;ConditionalBreakpoints+;"
        "QPassSignals+;qXfer:features:read+;qXfer:auxv:read+;qXfer:exec-file:read+;qXfer:threads:"
        "read+;"
        "qXfer:libraries-svr4:read+;qXfer:libraries:read+;QEnvironmentHexEncoded+;"
        "QEnvironmentReset+;QEnvironmentUnset+;"
        "QSetWorkingDir+;QDisableRandomization+;QStartupWithShell+%s%s%s",
        LARGEST_PACKET, view->has_process_ids ? ";multiprocess+" : "",
        view->knows_exec ? ";exec-events+" : "", view->knows_nothing_runs ? ";no-resumed+" : "");
}

static void stop_acknowledging(void *view, struct cursor *arguments, struct buffer *reply)
{
    (void)arguments;
    ((struct guest_view *)view)->connection->omits_acknowledgements = true;
    put_text(reply, "OK");
}

static void tell_if_attached(void *view, struct cursor *arguments, struct buffer *reply)
{
    const struct target *target = ((struct guest_view *)view)->target;
    (void)arguments;
    put_text(reply, target->tracee && !target->is_attached ? "0" : "1");
}

static bool has_thread(const struct guest_view *view, uint32_t id)
{
    const struct cpus *cpus = &view->target->cpus;
    return guest_view_has_process(view) && (cpus->count ? cpus_with_id(cpus, id) != NULL : id == 1);
}

static void select_thread(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    bool is_for_running = take_u8(arguments) == 'c';
    uint32_t id = guest_view_take_thread(arguments);
    bool is_one = id && id != EVERY_THREAD;
    if (is_for_running)
        view->resumed_id = id;
    else if (is_one && has_thread(view, id))
        view->selected_id = id;
    put_text(reply, is_one && !has_thread(view, id) ? "E01" : "OK");
}

static void check_thread(void *view, struct cursor *arguments, struct buffer *reply)
{
    put_text(reply, has_thread(view, guest_view_take_thread(arguments)) ? "OK" : "E01");
}

static void tell_selected_thread(void *view, struct cursor *arguments, struct buffer *reply)
{
    const struct cpu *cpu = guest_view_cpu(view);
    (void)arguments;
    if (!guest_view_has_process(view))
        return;
    put_text(reply, "QC");
    guest_view_put_thread(view, reply, cpu ? cpu->id : 0);
}

static size_t thread_count(const struct guest_view *view)
{
    return !guest_view_has_process(view) ? 0
           : view->target->cpus.count    ? view->target->cpus.count
                                         : 1;
}

static const struct cpu *cpu_at(const struct guest_view *view, size_t index)
{
    return view->target->cpus.count ? view->target->cpus.items[index] : NULL;
}

/*
 * gdb asks for the threads when it shows a stop to its user, and not between steps of its own. A
 * Ctrl-C that has crossed that stop on its way has had its effect, so it must not end the next run.
 */
static void note_end_of_command(struct guest_view *view)
{
    false_hits_forget(&view->target->false_hits);
    early_traps_end_waiting(view->target);
    view->target->is_interrupted = false;
}

static void list_threads(void *view, struct cursor *arguments, struct buffer *reply)
{
    (void)arguments;
    note_end_of_command(view);
    for (size_t i = 0; i < thread_count(view); i++) {
        put_u8(reply, i ? ',' : 'm');
        guest_view_put_thread(view, reply, cpu_at(view, i) ? cpu_at(view, i)->id : 0);
    }
    if (!thread_count(view))
        put_u8(reply, 'l');
}

static void describe_threads(void *view, struct cursor *arguments, struct buffer *reply)
{
    struct buffer document = {0};
    note_end_of_command(view);
    put_text(&document, "<threads>");
    for (size_t i = 0; i < thread_count(view); i++) {
        const struct cpu *cpu = cpu_at(view, i);
        put_text(&document, "<thread id=\"");
        guest_view_put_thread(view, &document, cpu ? cpu->id : 0);
        put_text(&document, "\">");
        if (!cpu)
            put_text(&document, "no guest CPU runs");
        else
            put_format(&document, "%s thread %d", cpu->self.is_waiting ? "waits for" : "on",
                       cpu->thread_id);
        if (cpu && cpu->self.space)
            put_format(&document, ", space %" PRIu32, cpu->self.space);
        put_text(&document, "</thread>");
    }
    put_text(&document, "</threads>");
    connection_put_part_and_free(reply, arguments, &document);
}

static void describe_processor(void *view, struct cursor *arguments, struct buffer *reply)
{
    connection_put_part(reply, arguments, &((struct guest_view *)view)->target->model.description);
}

/* Only lldb asks this. */
static void describe_for_lldb(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    const struct model *model = &view->target->model;
    const char *triple = architecture_triple(model->architecture, &model->identity);
    (void)arguments;
    view->is_lldb = true;
    put_format(reply, "pid:%x;endian:%s;ptrsize:%u;watchpoint_exceptions_received:%s;triple:",
               view->process_id, model->identity.is_big_endian ? "big" : "little",
               model->identity.word_size,
               model->architecture->watches_stop_after ? "after" : "before");
    put_hex_bytes(reply, triple, strlen(triple));
    put_u8(reply, ';');
}

/* For our script's command `emulator`: what a second gdb needs to see the emulator at this stop. */
static void offer_host_view(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    const struct cpu *cpu = cpus_with_id(&view->target->cpus, take_hex_number(arguments));
    if (guest_view_has_process(view))
        host_view_offer(view->host_view, cpu, reply);
    else
        guest_view_refuse(reply, "");
}

const struct handler guest_query_handlers[] = {
    {"H", .answer = select_thread},
    {"T", .answer = check_thread},
    {"qXfer:threads:read:", .answer = describe_threads},
    {"qCRC:", .fixed_reply = ""},
    {"qC", .answer = tell_selected_thread},
    {"qfThreadInfo", .answer = list_threads},
    {"qsThreadInfo", .fixed_reply = "l"},
    {"qSupported", .answer = tell_features},
    {"QStartNoAckMode", .answer = stop_acknowledging},
    {"qAttached", .answer = tell_if_attached},
    {"qXfer:features:read:", .answer = describe_processor},
    {"qSymbol:", .fixed_reply = "OK"},
    {"qHostInfo", .answer = describe_for_lldb},
    {"qProcessInfo", .answer = describe_for_lldb},
    {"qjitsym.emulator:", .answer = offer_host_view},
    {0}};
