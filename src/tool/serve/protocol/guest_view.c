#include "tool/serve/protocol/guest_view.h"

#include "tool/common/tool.h"
#include "tool/serve/registers.h"

#include <inttypes.h>

/* What a debugger that may only look gets for the packets that would change something. */
static const struct handler read_only_handlers[] = {
    {"vCont;", .fixed_reply = "E01"},
    {"c", .fixed_reply = "E01"},
    {"C", .fixed_reply = "E01"},
    {"s", .fixed_reply = "E01"},
    {"S", .fixed_reply = "E01"},
    {"P", .fixed_reply = "E01"},
    {"M", .fixed_reply = "E01"},
    {"X", .fixed_reply = "E01"},
    {"qjitsym.", .fixed_reply = "E01"},
    /* gdb has breakpoints of its own in the dynamic linker, and warns if it cannot set them. */
    {"Z", .fixed_reply = "OK"},
    {"z", .fixed_reply = "OK"},
    {"D", .fixed_reply = "OK"},
    {0}};

void guest_view_answer(struct guest_view *view, struct cursor packet)
{
    static struct buffer reply;
    reply.size = 0;
    view->sends_no_reply = false;
    if (!bytes_left(&packet) || !strchr("PHXMZzm", *packet.at))
        view->last_writes.count = 0;
    const struct handler *const tables[] = {
        view->launcher ? guest_process_handlers : read_only_handlers, guest_data_handlers,
        guest_control_handlers, guest_query_handlers, guest_file_handlers};
    for (size_t i = 0;
         i < COUNT_OF(tables) && !connection_dispatch(tables[i], view, packet, &reply);)
        i++;
    require_memory(!reply.failed);
    if (!view->sends_no_reply)
        connection_send(view->connection, &reply);
}

void guest_view_begin(struct guest_view *view, struct stop stop)
{
    view->stop = stop;
    view->process_id = view->target->process->id ? view->target->process->id : 1;
    view->selected_id = stop.cpu_id;
    view->is_untouched = view->target->tracee && !view->target->is_attached;
    view->is_parked = view->parks_at_kill = false;
}

void guest_view_forward_output(struct guest_view *view)
{
    struct buffer *output = &view->launcher->terminal.output;
    terminal_drain(&view->launcher->terminal);
    if (!view->is_running)
        return;
    for (size_t done = 0, size; done < output->size; done += size) {
        struct buffer packet = {0};
        size = output->size - done < LARGEST_PACKET / 4 ? output->size - done : LARGEST_PACKET / 4;
        put_u8(&packet, 'O');
        put_hex_bytes(&packet, output->data + done, size);
        connection_send(view->connection, &packet);
        buffer_free(&packet);
    }
    buffer_free(output);
}

bool guest_view_has_process(const struct guest_view *view)
{
    return view->target->process && !view->is_parked;
}

struct cpu *guest_view_cpu(const struct guest_view *view)
{
    const struct cpus *cpus = &view->target->cpus;
    struct cpu *cpu = cpus_with_id(cpus, view->selected_id);
    if (!guest_view_has_process(view) || !cpus->count)
        return NULL;
    return cpu ? cpu : *cpus->items;
}

static uint32_t take_id(struct cursor *cursor)
{
    if (take_if(cursor, "-1"))
        return EVERY_THREAD;
    uint64_t id = take_hex_number(cursor);
    cursor->overrun |= id > UINT32_MAX;
    return id;
}

uint32_t guest_view_take_thread(struct cursor *cursor)
{
    if (!take_if(cursor, "p"))
        return take_id(cursor);
    take_id(cursor);
    return take_if(cursor, ".") ? take_id(cursor) : EVERY_THREAD;
}

void guest_view_put_thread(const struct guest_view *view, struct buffer *out, uint32_t id)
{
    if (view->has_process_ids)
        put_format(out, "p%x.", view->process_id);
    put_format(out, "%" PRIx32, id ? id : 1);
}

void guest_view_put_register(struct guest_view *view, struct buffer *out, struct cpu *cpu,
                             size_t index)
{
    const struct described_register *described = &view->target->model.registers.items[index];
    unsigned char bytes[LARGEST_REGISTER] = {0};
    /* gdb cannot stop at all without a PC. */
    if (cpu ? registers_read(view->target, cpu, index, bytes)
            : described->fallback != FALLBACK_UNAVAILABLE)
        put_hex_bytes(out, bytes, described->size);
    else
        put_unavailable_bytes(out, described->size);
}

void guest_view_refuse(struct buffer *reply, const char *cause)
{
    if (*cause)
        say("%s", cause);
    put_text(reply, "E01");
}

void guest_view_refuse_in_reply(const struct guest_view *view, struct buffer *reply,
                                const char *cause)
{
    if (view->is_lldb) {
        guest_view_refuse(reply, cause);
        return;
    }
    put_text(reply, "E.");
    put_text(reply, cause);
}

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

static int signal_of(const struct stop *stop)
{
    /* By default gdb goes on from this one in silence, and Linux has no such signal. */
    const int gdbs_sigwaiting = 36;
    if (stop->kind == STOP_POSTPONED)
        return gdbs_sigwaiting;
    return packets_signal_to_gdb(stop->kind == STOP_SIGNAL ? stop->number : SIGTRAP);
}

void guest_view_put_stop(struct guest_view *view, struct buffer *reply)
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
    put_format(reply, "T%02x", signal_of(stop));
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
