/* The packets for registers, memory, breakpoints and watchpoints. */
#include "tool/serve/protocol/guest_view.h"

#include "tool/common/tool.h"
#include "tool/serve/conditions.h"
#include "tool/serve/instructions.h"
#include "tool/serve/registers.h"

enum {
    NEAR_THE_STACK = 4096, /* gdb puts the code for a call's return there */
    KIND_WRITES = 2,
    KIND_READS = 3,
    KIND_ACCESSES = 4
};

static void read_registers(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    (void)arguments;
    if (!guest_view_has_process(view))
        guest_view_refuse(reply, "");
    for (size_t i = 0; guest_view_has_process(view) && i < view->target->model.registers.count; i++)
        guest_view_put_register(view, reply, guest_view_cpu(view), i);
}

static size_t take_register_index(const struct guest_view *view, struct cursor *arguments)
{
    uint64_t index = take_hex_number(arguments);
    arguments->overrun |= index >= view->target->model.registers.count;
    return index;
}

static void read_register(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    size_t index = take_register_index(view, arguments);
    if (!arguments->overrun)
        guest_view_put_register(view, reply, guest_view_cpu(view), index);
}

/* `return` and calls write several registers. Half of that would wreck the guest.
 */
static void undo_last_writes(struct guest_view *view, struct cpu *cpu)
{
    while (view->last_writes.count) {
        const struct replaced_register *last = &view->last_writes.items[--view->last_writes.count];
        registers_write(view->target, cpu, last->index, last->bytes);
    }
}

static void write_register(void *data, struct cursor *arguments, struct buffer *reply)
{
    struct guest_view *view = data;
    struct cpu *cpu = guest_view_cpu(view);
    struct replaced_register replaced = {.index = take_register_index(view, arguments)};
    unsigned char storage[LARGEST_REGISTER];
    struct buffer bytes = BUFFER_IN(storage);
    take_expected(arguments, "=");
    take_hex_bytes(arguments, &bytes, sizeof storage);
    arguments->overrun = arguments->overrun || !cpu || bytes_left(arguments) ||
                         bytes.size != view->target->model.registers.items[replaced.index].size;
    if (arguments->overrun)
        return;
    view->is_untouched = false;
    bool was_known = registers_read(view->target, cpu, replaced.index, replaced.bytes);
    const char *cause = registers_write(view->target, cpu, replaced.index, bytes.data);
    if (cause && registers_is_of_control(&view->target->model, replaced.index))
        undo_last_writes(view, cpu);
    if (!cause && was_known)
        append(&view->last_writes, replaced);
    if (cause)
        guest_view_refuse_in_reply(view, reply, cause);
    else
        put_text(reply, "OK");
}

static struct range take_range(const struct guest_view *view, struct cursor *arguments)
{
    uint64_t address = take_hex_number(arguments);
    take_expected(arguments, ",");
    uint64_t size = take_hex_number(arguments);
    /* A debugger may extend the sign of a 32-bit address, but any other long one is wild. */
    if (twin_of(address) <= UINT32_MAX && twin_of(address) != address)
        address = model_address(&view->target->model, address);
    return (struct range){address, address + size};
}

/*
 * gdb cannot unwind without the guest's code. Where the emulator does not have that, or we cannot
 * ask its MMU, the file stands in, as it does for gdb itself in a native core.
 */
static size_t read_for_debugger(struct target *target, const struct noted_cpu *cpu,
                                uint64_t address, void *out, size_t size)
{
    size_t got = memory_read(&target->memory, cpu, address, out, size);
    const struct shown_file *shown = got ? NULL : files_at(&target->files, address);
    if (!shown || !files_are_seen_from(&target->files, cpu->context, cpu->space, address))
        return got;
    return elf_facts_read_constant(shown->file->path,
                                   model_address(&target->model, address - shown->bias), out, size);
}

static void read_memory(void *data, struct cursor *arguments, struct buffer *reply)
{
    static unsigned char bytes[LARGEST_PACKET / 2];
    struct guest_view *view = data;
    const struct cpu *cpu = guest_view_cpu(view);
    const struct range range = take_range(view, arguments);
    size_t size = range.end - range.start < sizeof bytes ? range.end - range.start : sizeof bytes;
    size = cpu && !arguments->overrun
               ? read_for_debugger(view->target, &cpu->self, range.start, bytes, size)
               : 0;
    if (size)
        put_hex_bytes(reply, bytes, size);
    else
        guest_view_refuse(reply, "");
}

static void note_found(void *is_found, const struct translation *block)
{
    (void)block;
    *(bool *)is_found = true;
}

/* The emulator would go on running its old translation, since no store of the guest's has told it.
 */
static bool changes_translated_code(struct target *target, struct cpu *cpu, uint64_t address,
                                    const struct buffer *bytes)
{
    const struct model *model = &target->model;
    uint64_t sp;
    if (registers_read_number(
            target, cpu, model_register_named(model, model->architecture->stack_pointer), &sp) &&
        address - model_address(model, sp) + NEAR_THE_STACK < 2 * NEAR_THE_STACK)
        return false;
    unsigned char *present = allocate(bytes->size, 1);
    size_t size = memory_read(&target->memory, &cpu->self, address, present, bytes->size);
    bool is_found = false;
    uint64_t next = 0;
    for (size_t i = 0; i < size && !is_found; i++) {
        uint64_t first = address + i - (model->architecture->longest_instruction - 1);
        for (uint64_t pc = first > next ? first : next;
             present[i] != bytes->data[i] && pc <= address + i; next = ++pc)
            blocks_visit_key(cpu->self.context, context_key(cpu->self.context, cpu->self.space, pc),
                             note_found, &is_found);
    }
    free(present);
    return is_found;
}

static void write_memory(struct guest_view *view, struct cursor *arguments, struct buffer *reply,
                         bool is_binary)
{
    struct cpu *cpu = guest_view_cpu(view);
    const struct range range = take_range(view, arguments);
    struct buffer bytes = {0};
    take_expected(arguments, ":");
    if (is_binary)
        packets_take_escaped(arguments, &bytes);
    else
        take_hex_bytes(arguments, &bytes, SIZE_MAX);
    arguments->overrun |=
        !cpu || bytes.failed || bytes_left(arguments) || bytes.size != range.end - range.start;
    const char *cause = NULL;
    if (!arguments->overrun && bytes.size) {
        view->is_untouched = false;
        cause =
            view->target->tracee && changes_translated_code(view->target, cpu, range.start, &bytes)
                ? "that code has been translated already, so a change to it would not take effect"
                : memory_write(&view->target->memory, &cpu->self, range.start, bytes.data,
                               bytes.size);
    }
    if (cause)
        guest_view_refuse(reply, cause);
    else
        put_text(reply, "OK");
    buffer_free(&bytes);
}

static void write_memory_in_hex(void *view, struct cursor *arguments, struct buffer *reply)
{
    write_memory(view, arguments, reply, false);
}

static void write_memory_in_binary(void *view, struct cursor *arguments, struct buffer *reply)
{
    write_memory(view, arguments, reply, true);
}

/* Each is "X", its size, a comma and its bytes. gdb puts a semicolon before the first only. */
static void take_conditions(struct cursor *arguments, struct buffer *conditions)
{
    while (!arguments->overrun && (take_if(arguments, ";X") || take_if(arguments, "X"))) {
        struct buffer bytecode = {0};
        uint64_t size = take_hex_number(arguments);
        take_expected(arguments, ",");
        take_hex_bytes(arguments, &bytecode, size);
        arguments->overrun |= bytecode.size != size;
        conditions_add(conditions, &bytecode);
        buffer_free(&bytecode);
    }
}

static void change_watchpoint(struct guest_view *view, struct watchpoint watchpoint, bool inserts,
                              struct buffer *reply)
{
    struct watchpoints *watchpoints = &view->target->watchpoints;
    const struct cpu *cpu = guest_view_cpu(view);
    watchpoint.cpu_id = cpu ? cpu->id : 0;
    char *cause = inserts ? watchpoints_insert(watchpoints, watchpoint) : NULL;
    if (!inserts)
        watchpoints_remove(watchpoints, watchpoint);
    if (cause)
        guest_view_refuse(reply, cause);
    else
        put_text(reply, "OK");
    free(cause);
}

/* The host cannot watch for reads alone. gdb then watches for accesses, and tells them apart. */
static void change_point(struct guest_view *view, struct cursor *arguments, struct buffer *reply,
                         bool inserts)
{
    struct target *target = view->target;
    uint64_t kind = take_hex_number(arguments);
    take_expected(arguments, ",");
    const struct range range = take_range(view, arguments);
    struct buffer conditions = {0};
    take_conditions(arguments, &conditions);
    arguments->overrun |= !guest_view_has_process(view);
    if (!arguments->overrun && (kind == KIND_WRITES || kind == KIND_ACCESSES)) {
        change_watchpoint(view,
                          (struct watchpoint){range.start, range.end - range.start,
                                              .includes_reads = kind == KIND_ACCESSES},
                          inserts, reply);
    } else if (!arguments->overrun && kind < KIND_WRITES) {
        uint64_t address = model_code_address(&target->model, range.start);
        if (!inserts)
            breakpoints_remove(&target->breakpoints, address, 1 << kind);
        if (!inserts || breakpoints_insert(&target->breakpoints, address, 1 << kind, &conditions))
            put_text(reply, "OK");
        else
            guest_view_refuse(reply, "there are too many breakpoints; the limit is 1048576");
    }
    buffer_free(&conditions);
}

static void insert_point(void *view, struct cursor *arguments, struct buffer *reply)
{
    change_point(view, arguments, reply, true);
}

static void remove_point(void *view, struct cursor *arguments, struct buffer *reply)
{
    change_point(view, arguments, reply, false);
}

const struct handler guest_data_handlers[] = {{"m", .answer = read_memory},
                                              {"Z", .answer = insert_point},
                                              {"z", .answer = remove_point},
                                              {"g", .answer = read_registers},
                                              {"p", .answer = read_register},
                                              {"P", .answer = write_register},
                                              {"M", .answer = write_memory_in_hex},
                                              {"X", .answer = write_memory_in_binary},
                                              {0}};
