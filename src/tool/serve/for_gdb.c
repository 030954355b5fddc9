#include "tool/serve/for_gdb.h"

#include "tool/common/tool.h"
#include "tool/process/parent_gdb.h"
#include "tool/serve/blocks_file.h"
#include "tool/serve/gdb_settings.h"
#include "tool/serve/instructions.h"
#include "tool/serve/protocol/guest_view.h"

#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

static struct {
    struct target target;
    struct file_store store;
    struct guest_view view;
    struct listener listener;
    struct block_frame frame;
    uint64_t program_key, connection_key;
    bool has_torn_blocks; /* they were copied in the middle of a change */
} server;

/* Returns false, for the caller to pass on. */
static bool refuse(struct buffer *reply, const char *outcome, const char *why)
{
    put_text(reply, outcome);
    put_hex_word(reply, why);
    return false;
}

/* Takes the words that name the process. Returns the address of its jitsym_gdb_link. */
static uint64_t take_process(struct cursor *words)
{
    struct process *process = server.target.process;
    uint64_t link = take_hex_word(words);
    pid_t id = (pid_t)take_hex_word(words);
    bool is_local = take_hex_word(words);
    uint64_t key = take_hex_word(words) ^ link;
    if (key != server.program_key || id != process->id)
        target_forget_program(&server.target);
    server.program_key = key;
    process->id = id;
    struct thread *thread = *process->threads.items;
    thread->id = (pid_t)take_hex_word(words);
    *process->root = '\0';
    if (is_local)
        process_find_root(process, thread->id);
    process_forget_memory(process);
    return link;
}

static void take_frame(struct cursor *words)
{
    (*server.target.process->threads.items)->pointer = take_hex_word(words);
    server.frame = (struct block_frame){.kind = take_hex_word(words)};
    server.frame.pc = take_hex_word(words);
    while (bytes_left(words) && !words->overrun) {
        uint64_t number = take_hex_word(words) % MOST_DWARF_REGISTERS;
        server.frame.registers[number] = take_hex_word(words);
        server.frame.known |= UINT32_C(1) << number;
    }
}

/* Returns false, with the reply made, if the library cannot be read. */
static bool read_library(uint64_t link, struct buffer *reply)
{
    struct library *library = &server.target.library;
    cpus_clear(&server.target.cpus);
    if (library_open_at(library, link) != LIBRARY_FOUND)
        return refuse(reply, "failed", ADVICE_ON_ANOTHER_VERSION);
    library_read_contexts(library);
    FOR_EACH (context, &library->contexts) {
        if (server.has_torn_blocks)
            blocks_forget(*context);
    }
    server.has_torn_blocks = library_is_changing(library);
    if (blocks_update(library))
        files_note_all_blocks(&server.target.files);
    return true;
}

/* The context and space of the block, or else of the CPU that the emulator has noted. */
static struct noted_cpu find_home(const struct translation *block)
{
    if (block)
        return (struct noted_cpu){block->context, .space = block->head.space};
    struct noted_cpu home = {0};
    noted_cpu_vector notes = {0};
    library_read_cpus(&server.target.library, &notes);
    FOR_EACH (note, &notes)
        home = note->is_waiting ? home : *note;
    vector_free(&notes);
    return home;
}

static bool open_home(const struct noted_cpu *home, struct buffer *reply)
{
    server.connection_key++;
    cpus_clear(&server.target.cpus);
    char *cause = files_open(&server.target.files, home->context, home->space);
    if (!cause)
        return true;
    refuse(reply, "failed", cause);
    free(cause);
    files_close(&server.target.files);
    return false;
}

/* NULL if the thread has none whose PC is known. */
static struct cpu *find_cpu(void)
{
    struct cpus *cpus = &server.target.cpus;
    cpus_update(cpus);
    struct cpu *cpu = cpus_of_thread(cpus, (*server.target.process->threads.items)->id);
    if (!cpu || !cpu->position.has_pc)
        return NULL;
    cpus_keep_only(cpus, cpu);
    /* Instructions without code share an address. The helper's gdb shows the line of the last. */
    for (uint32_t next;
         cpu->position.kind == POSITION_START &&
         (next = instruction_starting_at(&cpus_block(cpus, cpu)->head, server.frame.pc,
                                         cpu->position.instruction + 1)) != NO_INSTRUCTION;)
        cpus_move_to(cpus, cpu, next);
    return cpu;
}

/* False if another program has replaced the one that is open. */
static bool update_files(const struct cpu *cpu, const struct translation *block)
{
    struct files *files = &server.target.files;
    /* The first update learns where overlays are. The block says best which has its turn. */
    bool has_program = files_update(files, &cpu->self);
    return block && files_note_block(files, block) ? files_update(files, &cpu->self) : has_program;
}

static void put_facts(const struct cpu *cpu, struct buffer *reply)
{
    const struct files *files = &server.target.files;
    put_format(reply, "shown %" PRIx64 " %" PRIx32 " %" PRIx64 " %" PRIx64 " %" PRIx64,
               remote_context_owner(cpu->self.context), cpu->self.space, cpu->self.address,
               server.connection_key, files->serial);
    put_hex_word(reply, cpu->position.is_approximate ? REMARK_ON_APPROXIMATE_PC : "");
    put_hex_word(reply, server.listener.address);
    put_hex_word(reply, files->program.file->path);
    char *settings[GDB_SETTING_COUNT];
    gdb_settings_make(files, settings);
    for (size_t i = 0; i < GDB_SETTING_COUNT; i++) {
        put_hex_word(reply, settings[i]);
        free(settings[i]);
    }
}

/* Makes the reply. Returns whether a CPU is shown. */
static bool show_thread(struct buffer *reply)
{
    const struct files *files = &server.target.files;
    const struct translation *block =
        server.frame.kind == FRAME_NONE
            ? NULL
            : blocks_at(&server.target.library, frame_address(&server.frame));
    const struct noted_cpu home = find_home(block);
    bool has_machine = false;
    FOR_EACH (context, &server.target.library.contexts)
        has_machine |=
            (*context)->machine.is_declared && (!home.context || *context == home.context);
    if (!has_machine)
        return refuse(reply, "none",
                      "the emulator has declared no machine; see `man jitsym_set_machine`");
    if (!home.context)
        return refuse(
            reply, "none",
            "this thread is in no block, and has not said by jitsym_set_cpu() which CPU it runs");
    if ((files->context != home.context || files->space != home.space) && !open_home(&home, reply))
        return false;
    const struct cpu *cpu = find_cpu();
    if (cpu && !update_files(cpu, block)) {
        if (!open_home(&home, reply))
            return false;
        if ((cpu = find_cpu()))
            update_files(cpu, block);
    }
    if (!cpu)
        return refuse(reply, "none",
                      block ? "this frame has lost its pointer to the CPU; see `man jitsym_set_cpu`"
                            : "this thread is in no block, and its machine has no `pc`");
    guest_view_begin(&server.view, (struct stop){STOP_STEP, .cpu_id = cpu->id});
    put_facts(cpu, reply);
    return true;
}

static void describe_blocks(bool has_no_entries, const char *prefix, struct buffer *reply)
{
    struct file_series series = {.prefix = prefix};
    blocks_file_write_all(&server.target.library, has_no_entries, &series);
    if (series.failure) {
        refuse(reply, "failed", series.failure);
    } else {
        put_format(reply, "written %zx", series.file_count);
        FOR_EACH (start, &series.run_starts)
            put_format(reply, " %" PRIx64, *start);
    }
    vector_free(&series.run_starts);
}

static void hear_helper(void)
{
    struct cursor words = parent_gdb_take_line();
    bool is_look = take_if(&words, "look");
    if (!is_look)
        take_expected(&words, "describe");
    uint64_t link = take_process(&words);
    struct buffer prefix = {0};
    bool has_no_entries = false;
    if (is_look) {
        take_frame(&words);
    } else {
        has_no_entries = take_hex_word(&words);
        while (bytes_left(&words) && !words.overrun)
            put_u8(&prefix, take_hex_word(&words));
        append_bytes(&prefix, "", 1);
    }
    if (words.overrun)
        die(EXIT_USAGE, "serve: --for-gdb is for the helper of this version of jitsym alone");
    struct buffer reply = {0};
    put_text(&reply, "reply ");
    if (read_library(link, &reply)) {
        if (is_look)
            show_thread(&reply);
        else
            describe_blocks(has_no_entries, (const char *)prefix.data, &reply);
    }
    parent_gdb_send_line(&reply);
    buffer_free(&reply);
    buffer_free(&prefix);
}

static void replace_child(struct connection *connection)
{
    if (server.view.connection)
        connection_free(server.view.connection);
    server.view.connection = connection;
}

static void hear_child(void)
{
    struct connection *connection = server.view.connection;
    struct cursor packet;
    connection_receive(connection);
    for (enum message message; (message = connection_next(connection, &packet)) != MESSAGE_NONE;) {
        if (message == MESSAGE_PACKET)
            guest_view_answer(&server.view, packet);
    }
    if (connection->is_closed)
        replace_child(NULL);
}

static void remove_files(void)
{
    file_store_free(&server.store);
}

void for_gdb_run(char *const *other_paths)
{
    struct target *target = &server.target;
    signal(SIGPIPE, SIG_IGN);
    server.store.other_paths = other_paths;
    atexit(remove_files);
    target_init(target, &server.store, NULL);
    target_take(target, parent_gdb_open(), NULL);
    target->library.is_slow_to_read = true;
    target->cpus.walker.given_frame = &server.frame;
    server.view.target = target;
    server.listener = listener_open_private();
    for (;;) {
        const struct connection *child = server.view.connection;
        struct pollfd sources[] = {{STDIN_FILENO, .events = POLLIN},
                                   {child ? child->fd : -1, .events = POLLIN},
                                   {server.listener.fd, .events = POLLIN}};
        poll(sources, COUNT_OF(sources), -1);
        if (sources[0].revents)
            hear_helper();
        if (sources[1].revents && server.view.connection)
            hear_child();
        int fd = sources[2].revents ? listener_accept(&server.listener) : -1;
        if (fd >= 0)
            replace_child(connection_new(fd));
    }
}
