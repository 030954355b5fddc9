/* A process in a core file, as the kernel and gdb's `gcore` write them. */
#include "tool/process/process.h"

#include "tool/common/safe_files.h"
#include "tool/common/tool.h"
#include "util/host.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/procfs.h>
#include <unistd.h>

struct core_thread {
    struct thread thread;
    struct cursor floats, whole_state;
};

struct segment_in_core {
    uint64_t start, end;
    struct cursor contents; /* the rest is as in the mapped file, or else zero */
    uint64_t dumped_size;   /* larger than the contents if the file was cut short */
    bool is_readable;
};

struct core {
    struct process process;
    VECTOR(struct segment_in_core) segments; /* by address */
    area_vector files;                       /* by address */
};

static size_t size_within(uint64_t address, size_t size, uint64_t end)
{
    return size < end - address ? size : end - address;
}

static size_t read_mapped_file(const struct memory_area *file, uint64_t address, void *out,
                               size_t size)
{
    int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return 0;
    size = size_within(address, size, file->end);
    memset(out, 0, size); /* a mapping's last page may reach past the file's end */
    ssize_t got = pread(fd, out, size, (off_t)(file->offset + (address - file->start)));
    close(fd);
    return got > 0 ? size : 0;
}

/* Returns how many bytes it has read. The kernel leaves out what files hold, and untouched pages.
 */
static size_t read_part(const struct core *core, uint64_t address, void *out, size_t size,
                        bool is_forced)
{
    const struct segment_in_core *segment = vector_last_at_or_below(&core->segments, address);
    const struct memory_area *file = vector_last_at_or_below(&core->files, address);
    segment = segment && address < segment->end ? segment : NULL;
    if (segment && !segment->is_readable && !is_forced)
        return 0;
    if (segment && address - segment->start < segment->dumped_size) {
        uint64_t end = segment->start + bytes_left(&segment->contents);
        size = address < end ? size_within(address, size, end) : 0;
        if (size)
            memcpy(out, segment->contents.at + (address - segment->start), size);
        return size;
    }
    /* Anonymous memory that is left out may be untouched, but also filtered: it is not known. */
    return file && address < file->end ? read_mapped_file(file, address, out, size) : 0;
}

static bool read_core(struct process *process, uint64_t address, void *out, size_t size,
                      bool is_forced)
{
    for (size_t done = 0, part; done < size; done += part) {
        part = read_part((struct core *)process, address + done, (char *)out + done, size - done,
                         is_forced);
        if (!part)
            return false;
    }
    return true;
}

/* Only files are known, and not which parts of them may run. */
static void list_core_areas(struct process *process, area_vector *areas)
{
    FOR_EACH (file, &((struct core *)process)->files) {
        append(areas, *file);
        vector_last(areas).path = format_text("%s", file->path);
        vector_last(areas).is_executable = true;
    }
}

static struct cursor read_core_set(struct process *process, const struct thread *thread,
                                   uint32_t set)
{
    (void)process;
    const struct core_thread *notes = (const struct core_thread *)thread;
    return set == NT_FPREGSET ? notes->floats : notes->whole_state;
}

static void take_thread(struct core *core, struct cursor note)
{
    struct elf_prstatus status;
    take_into(&note, &status, sizeof status);
    struct core_thread *added = allocate(1, sizeof *added);
    added->thread.id = status.pr_pid;
    /* Every thread's note names the signal, and the first thread is the one that got it. */
    added->thread.signal.si_signo = core->process.threads.count ? 0 : status.pr_cursig;
    memcpy(&added->thread.registers, &status.pr_reg, host_cpu->word_count * sizeof(uint64_t));
    if (host_cpu->thread_pointer)
        added->thread.pointer = added->thread.registers.words[host_cpu->thread_pointer];
    append(&core->process.threads, &added->thread);
}

static void take_files(struct core *core, struct cursor note)
{
    uint64_t count = take_u64(&note);
    uint64_t page_size = take_u64(&note);
    struct cursor rows = take_part(&note, count > UINT32_MAX ? UINT64_MAX : count * 24);
    while (bytes_left(&rows)) {
        struct memory_area file = {.start = take_u64(&rows)};
        file.end = take_u64(&rows);
        file.offset = take_u64(&rows) * page_size;
        file.path = (char *)take_string(&note);
        append(&core->files, file);
    }
}

static void take_note(struct core *core, uint32_t type, struct cursor note)
{
    struct process *process = &core->process;
    struct thread *last = process->threads.count ? vector_last(&process->threads) : NULL;
    if (type == NT_PRSTATUS) {
        take_thread(core, note);
    } else if (type == NT_FPREGSET && last) {
        ((struct core_thread *)last)->floats = note;
    } else if (type == host_cpu->whole_state && last) {
        ((struct core_thread *)last)->whole_state = note;
    } else if (type == NT_SIGINFO && last && last->signal.si_signo) {
        take_into(&note, &last->signal, sizeof last->signal);
    } else if (type == NT_PRPSINFO) {
        struct elf_prpsinfo info;
        take_into(&note, &info, sizeof info);
        process->id = info.pr_pid;
    } else if (type == NT_AUXV) {
        append_bytes(&process->auxiliary_vector, note.at, bytes_left(&note));
    } else if (type == NT_FILE) {
        take_files(core, note);
    } else if (type == host_cpu->thread_pointer_set && last) {
        last->pointer = take_u64(&note);
    } else if (type == NT_ARM_PAC_MASK) {
        take_u64(&note); /* the mask for data */
        process->signature_bits = take_u64(&note);
    }
}

static bool is_from(const unsigned char *name, size_t size, const char *owner)
{
    return size == strlen(owner) + 1 && memcmp(name, owner, size) == 0;
}

static void take_notes(struct core *core, Elf *elf, const GElf_Phdr *segment)
{
    Elf_Data *data =
        elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_NHDR);
    GElf_Nhdr header;
    size_t name;
    size_t contents;
    for (size_t next = 0; data && (next = gelf_getnote(data, next, &header, &name, &contents));) {
        const unsigned char *bytes = data->d_buf;
        if (is_from(bytes + name, header.n_namesz, "CORE") ||
            is_from(bytes + name, header.n_namesz, "LINUX"))
            take_note(
                core, header.n_type,
                (struct cursor){.at = bytes + contents, .end = bytes + contents + header.n_descsz});
    }
}

/* False if the file ends before the segment does. */
static bool take_segment(struct core *core, struct cursor file, const GElf_Phdr *segment)
{
    take_bytes(&file, segment->p_offset);
    bool is_whole = segment->p_filesz <= bytes_left(&file);
    append(&core->segments,
           (struct segment_in_core){segment->p_vaddr, segment->p_vaddr + segment->p_memsz,
                                    is_whole ? take_part(&file, segment->p_filesz) : file,
                                    segment->p_filesz, segment->p_flags & PF_R});
    return is_whole;
}

struct process *process_open_core(const char *path)
{
    static const struct process_type type = {read_core, list_core_areas, read_core_set,
                                             process_read_vector_from_floats};
    struct cursor file;
    const char *cause = map_input(path, &file);
    if (cause)
        die(EXIT_BAD_INPUT, "cannot read the core %s: %s", path, cause);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)file.at, bytes_left(&file));
    GElf_Ehdr header;
    size_t count;
    if (!gelf_getehdr(elf, &header) || header.e_type != ET_CORE || elf_getphdrnum(elf, &count) != 0)
        die(EXIT_BAD_INPUT, "%s is not a core file", path);
    if (header.e_machine != jitsym__host_machine() || header.e_ident[EI_CLASS] != ELFCLASS64)
        die(EXIT_BAD_INPUT,
            "%s is the core of another kind of host; give the emulator's core, "
            "on the host that it ran on",
            path);

    struct core *core = allocate(1, sizeof *core);
    core->process.type = &type;
    bool is_whole = true;
    GElf_Phdr segment;
    for (size_t i = 0; i < count && gelf_getphdr(elf, (int)i, &segment); i++) {
        if (segment.p_type == PT_NOTE)
            take_notes(core, elf, &segment);
        else if (segment.p_type == PT_LOAD)
            is_whole &= take_segment(core, file, &segment);
    }
    if (!core->process.threads.count)
        die(EXIT_BAD_INPUT, "the core %s has no thread; it may have been cut short", path);
    if (!is_whole)
        say("warning: the core %s has been cut short, so some memory is missing", path);
    vector_sort(&core->segments, compare_addresses);
    vector_sort(&core->files, compare_addresses);
    return &core->process;
}
