#include "tool/serve/protocol/host_view.h"

#include "tool/common/tool.h"
#include "tool/serve/blocks_file.h"

#include <elf.h>

static void put_field(struct buffer *reply, const char *text)
{
    put_hex_bytes(reply, text, text ? strlen(text) : 0);
    put_u8(reply, ';');
}

void host_view_offer(struct host_view *view, const struct cpu *cpu, struct buffer *reply)
{
    struct target *target = view->target;
    if (!view->listener.address)
        view->listener = listener_open_private();
    view->thread_id = !cpu ? 0 : cpu->signalled_thread ? cpu->signalled_thread : cpu->thread_id;
    put_field(reply, view->listener.address);
    put_field(reply, *target->process->root ? target->process->root : "/");
    put_field(reply, process_program(target->process));
    put_field(reply, blocks_file_make(&target->library, target->files.store));
}

static struct thread *selected_thread(const struct host_view *view)
{
    const struct process *process = view->target->process;
    struct thread *thread = process_thread(process, view->thread_id);
    return thread ? thread : *process->threads.items;
}

static void tell_stop(void *view, struct cursor *arguments, struct buffer *reply)
{
    (void)arguments;
    put_format(reply, "T05thread:%x;", selected_thread(view)->id);
}

static void tell_selected_thread(void *view, struct cursor *arguments, struct buffer *reply)
{
    (void)arguments;
    put_format(reply, "QC%x", selected_thread(view)->id);
}

static void list_threads(void *view, struct cursor *arguments, struct buffer *reply)
{
    (void)arguments;
    FOR_EACH (thread, &((struct host_view *)view)->target->process->threads)
        put_format(reply, "%c%x", reply->size ? ',' : 'm', (*thread)->id);
}

static void select_thread(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct host_view *view = data;
    pid_t id = take_if(arguments, "-1") ? 0 : (pid_t)take_hex_number(arguments);
    view->thread_id = id ? id : view->thread_id;
    put_text(reply, "OK");
}

static struct further_registers further_registers_of(const struct host_view *view)
{
    struct process *process = view->target->process;
    const struct thread *thread = selected_thread(view);
    return (struct further_registers){
        process->type->read_set(process, thread, NT_FPREGSET),
        process->type->read_set(process, thread, host_cpu->whole_state), process->signature_bits};
}

static void read_registers(void *view, struct cursor *arguments, struct buffer *reply)
{
    (void)arguments;
    const struct further_registers further = further_registers_of(view);
    host_cpu->put_for_gdb(reply, &selected_thread(view)->registers, &further);
}

static void read_memory(void *view, struct cursor *arguments, struct buffer *reply)
{
    struct target *target = ((struct host_view *)view)->target;
    unsigned char bytes[HOST_PAGE];
    uint64_t address = take_hex_number(arguments);
    take_expected(arguments, ",");
    uint64_t size = take_hex_number(arguments);
    size = size < HOST_PAGE - address % HOST_PAGE ? size : HOST_PAGE - address % HOST_PAGE;
    if (!process_read(target->process, address, bytes, size)) {
        put_text(reply, "E01");
        return;
    }
    traps_hide(&target->traps, address, bytes, size);
    put_hex_bytes(reply, bytes, size);
}

static void send_auxiliary_vector(void *view, struct cursor *arguments, struct buffer *reply)
{
    connection_put_part(reply, arguments,
                        &((struct host_view *)view)->target->process->auxiliary_vector);
}

static void send_description(void *view, struct cursor *arguments, struct buffer *reply)
{
    const struct further_registers further = further_registers_of(view);
    struct buffer xml = {0};
    if (host_cpu->describe_for_gdb)
        host_cpu->describe_for_gdb(&xml, &further);
    connection_put_part_and_free(reply, arguments, &xml);
}

static void tell_features(void *view, struct cursor *arguments, struct buffer *reply)
{
    (void)view, (void)arguments;
    put_format(reply, "PacketSize=4000;QStartNoAckMode+;qXfer:auxv:read+;qXfer:features:read%c",
               host_cpu->describe_for_gdb ? '+' : '-');
}

static void stop_acknowledging(void *view, struct cursor *arguments, struct buffer *reply)
{
    (void)arguments;
    ((struct host_view *)view)->connection->omits_acknowledgements = true;
    put_text(reply, "OK");
}

#define READ_ONLY "E.the emulator is shown read-only"

static const struct handler handlers[] = {{"m", .answer = read_memory},
                                          {"g", .answer = read_registers},
                                          {"?", .answer = tell_stop},
                                          {"Hg", .answer = select_thread},
                                          {"H", .fixed_reply = "OK"},
                                          {"T", .fixed_reply = "OK"},
                                          {"D", .fixed_reply = "OK"},
                                          {"qCRC:", .fixed_reply = ""},
                                          {"qC", .answer = tell_selected_thread},
                                          {"qfThreadInfo", .answer = list_threads},
                                          {"qsThreadInfo", .fixed_reply = "l"},
                                          {"qSupported", .answer = tell_features},
                                          {"qXfer:features:read:", .answer = send_description},
                                          {"QStartNoAckMode", .answer = stop_acknowledging},
                                          {"qXfer:auxv:read:", .answer = send_auxiliary_vector},
                                          {"qAttached", .fixed_reply = "1"},
                                          {"vKill", .fixed_reply = READ_ONLY},
                                          {"c", .fixed_reply = READ_ONLY},
                                          {"C", .fixed_reply = READ_ONLY},
                                          {"s", .fixed_reply = READ_ONLY},
                                          {"S", .fixed_reply = READ_ONLY},
                                          {"G", .fixed_reply = READ_ONLY},
                                          {"M", .fixed_reply = READ_ONLY},
                                          {"P", .fixed_reply = READ_ONLY},
                                          {"X", .fixed_reply = READ_ONLY},
                                          {0}};

void host_view_answer(struct host_view *view, struct cursor packet)
{
    const struct process *process = view->target->process;
    struct buffer reply = {0};
    if (process && process->threads.count)
        connection_dispatch(handlers, view, packet, &reply);
    else
        put_text(&reply, "E01");
    require_memory(!reply.failed);
    connection_send(view->connection, &reply);
    buffer_free(&reply);
}
