#include "tool/process/stack.h"

#include "block/machine_code.h"
#include "tool/common/tool.h"
#include "util/hash.h"
#include "util/host.h"

#include <elfutils/libdwfl.h>
#include <elfutils/version.h>

enum {
    DEEPEST_HELPER = 512 /* in frames */
};

static pid_t next_thread(Dwfl *files, void *walker, void **thread_data)
{
    (void)files;
    bool is_first = !*thread_data;
    *thread_data = walker;
    return is_first ? ((struct stack_walker *)walker)->thread->id : 0;
}

/* At any of its instructions, which are each as long as a trap. */
static bool is_signal_return(struct process *process, uint64_t pc)
{
    unsigned char code[sizeof host_cpu->signal_return.code];
    size_t size = host_cpu->signal_return.size;
    for (size_t done = 0; done < size; done += jitsym__host()->traps->size) {
        if (process_read(process, pc - done, code, size) &&
            memcmp(code, host_cpu->signal_return.code, size) == 0)
            return true;
    }
    return false;
}

/* Older versions of libdw know of no signatures, so we take them off the words that it reads. */
static uint64_t without_signature(struct process *process, uint64_t word)
{
    uint64_t address = word & ~process->signature_bits;
    unsigned char before[LONGEST_TRAP];
    if (address == word || !process_read(process, address - sizeof before, before, sizeof before))
        return word;
    return jitsym__machine_code_is_aarch64_call(before) || is_signal_return(process, address)
               ? address
               : word;
}

static bool read_word(Dwfl *files, Dwarf_Addr address, Dwarf_Word *word, void *walker)
{
    (void)files;
    struct process *process = ((struct stack_walker *)walker)->library->process;
    bool is_read = process_read(process, address, word, sizeof *word);
    *word = without_signature(process, *word);
    return is_read;
}

static struct block_frame innermost_frame(const struct thread *thread)
{
    struct block_frame frame = {FRAME_INNERMOST, thread_pc(thread), .known = 0};
    for (unsigned number = 0; number < host_cpu->dwarf_count; number++) {
        frame.registers[number] = thread->registers.words[host_cpu->by_dwarf_number[number]];
        frame.known |= UINT32_C(1) << number;
    }
    return frame;
}

static bool set_first_registers(Dwfl_Thread *thread, void *data)
{
    const struct stack_walker *walker = data;
    struct block_frame frame = innermost_frame(walker->thread);
    uint64_t *link = &frame.registers[jitsym__host()->return_column];
    *link = without_signature(walker->library->process, *link);
    dwfl_thread_state_register_pc(thread, frame.pc);
    return dwfl_thread_state_registers(thread, 0, host_cpu->dwarf_count, frame.registers);
}

/* .eh_frame is in the file itself, and a search for more could ask a server on the network. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *path, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)path, (void)link, (void)checksum,
        (void)found;
    return -1;
}

/* A file's areas follow each other, from the one with its header on. */
static void report_files(Dwfl *files, const area_vector *areas)
{
    for (size_t first = 0, end; first < areas->count; first = end) {
        const struct memory_area *head = &areas->items[first];
        bool has_code = head->is_executable;
        for (end = first + 1; head->path && end < areas->count && areas->items[end].path &&
                              strcmp(areas->items[end].path, head->path) == 0;
             end++)
            has_code |= areas->items[end].is_executable;
        if (head->path && has_code && !head->offset)
            dwfl_report_module(files, head->path, head->start, areas->items[end - 1].end);
    }
    dwfl_report_end(files, NULL, NULL);
}

static void open_files(struct stack_walker *walker)
{
    static const Dwfl_Callbacks file_calls = {.find_elf = dwfl_linux_proc_find_elf,
                                              .find_debuginfo = find_no_debug_file};
    static const Dwfl_Thread_Callbacks thread_calls = {.next_thread = next_thread,
                                                       .memory_read = read_word,
                                                       .set_initial_registers =
                                                           set_first_registers};
    struct process *process = walker->library->process;
    uint64_t hash = EMPTY_HASH;
    FOR_EACH (area, process_areas(process)) {
        if (area->path && area->is_executable)
            hash = hash_text(hash_bytes(hash, &area->start, sizeof area->start), area->path);
    }
    if (walker->files && hash == walker->hash_of_files)
        return;
    stack_walker_free(walker);
    walker->hash_of_files = hash;
    walker->files = dwfl_begin(&file_calls);
    require_memory(walker->files);
    report_files(walker->files, process_areas(process));
    dwfl_attach_state(walker->files, NULL, process->id, &thread_calls, walker);
}

/*
 * Where no rule names a register that calls preserve, it has kept its value. libdw forgets rbx
 * then, since its defaults for x86-64 have the wrong number for it.
 */
static void take_registers(struct block_frame *frame, Dwfl_Frame *state, bool is_interrupted)
{
    const struct host *host = jitsym__host();
    uint32_t kept = UINT32_C(1) << host->stack_register;
    for (size_t i = 0; i < host->kept_address_count; i++)
        kept |= UINT32_C(1) << host->kept[i];
    frame->known &= kept;
#if _ELFUTILS_PREREQ(0, 188)
    for (unsigned number = 0; number < host_cpu->dwarf_count; number++) {
        Dwarf_Word value;
        if ((is_interrupted || kept >> number & 1) && dwfl_frame_reg(state, number, &value) == 0) {
            frame->registers[number] = value;
            frame->known |= UINT32_C(1) << number;
        }
    }
#else
    (void)state, (void)is_interrupted;
    frame->known = 0;
#endif
}

struct walk {
    const struct library *library;
    struct block_frame frame;
    size_t depth;
    bool is_at_first_frame, has_found;
    uint64_t interrupted; /* where a signal's frame has the registers from which to go on, or 0 */
};

static bool has_guest_code(const struct library *library, uint64_t address)
{
    const struct translation *block = blocks_at(library, address);
    return block && block->head.insn_count;
}

static int visit_frame(Dwfl_Frame *state, void *data)
{
    struct walk *walk = data;
    Dwarf_Addr pc;
    bool is_interrupted;
    if (!dwfl_frame_pc(state, &pc, &is_interrupted) || walk->depth++ >= DEEPEST_HELPER)
        return DWARF_CB_ABORT;
    if (!walk->is_at_first_frame) {
        take_registers(&walk->frame, state, is_interrupted);
        walk->frame.pc = pc;
        walk->frame.kind = is_interrupted ? FRAME_INTERRUPTED : FRAME_CALLING;
    }
    walk->is_at_first_frame = false;
    walk->has_found = has_guest_code(walk->library, frame_address(&walk->frame));
    if (!walk->has_found && walk->frame.known && is_signal_return(walk->library->process, pc))
        walk->interrupted = walk->frame.registers[jitsym__host()->stack_register] +
                            host_cpu->signal_return.registers_offset;
    return walk->has_found || walk->interrupted ? DWARF_CB_ABORT : DWARF_CB_OK;
}

struct block_frame stack_find_block(struct stack_walker *walker, struct thread *thread)
{
    if (walker->given_frame)
        return *walker->given_frame;
    struct walk walk = {walker->library, .frame = innermost_frame(thread)};
    struct thread start = *thread;
    while (!has_guest_code(walker->library, frame_address(&walk.frame))) {
        open_files(walker);
        walk.is_at_first_frame = true;
        walk.interrupted = 0;
        walker->thread = &start;
        dwfl_getthread_frames(walker->files, thread->id, visit_frame, &walk);
        walker->thread = NULL;
        if (walk.has_found)
            break;
        if (!walk.interrupted || !process_read(walker->library->process, walk.interrupted,
                                               &start.registers, sizeof start.registers))
            return (struct block_frame){.kind = FRAME_NONE};
        walk.frame = innermost_frame(&start);
        walk.frame.kind = FRAME_INTERRUPTED;
    }
    return walk.frame;
}

void stack_walker_free(struct stack_walker *walker)
{
    dwfl_end(walker->files);
    walker->files = NULL;
}
