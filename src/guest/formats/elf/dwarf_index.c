#include "guest/formats/elf/dwarf_index.h"

#include "guest/formats/elf/dwarf_decoder.h"
#include "guest/formats/elf/elf_file.h"
#include "jitsym.h"
#include "util/large_stack.h"
#include "util/locks.h"

#include <errno.h>
#include <setjmp.h>
#include <stdio.h>

struct lazy_unit {
    Dwarf_Die die;
    struct unit unit;
    _Atomic bool decoded;
};

struct dwarf_index {
    const struct module *module;
    Dwarf *dwarf, *shared;
    VECTOR(struct lazy_unit) units;
    unit_range_vector ranges;
    bool has_split_units;
    bool abandoned;               /* libdw ran out of memory, and its state is unknown */
    struct dwarf_loss first_loss; /* only this one is reported */
};

/* Work inside libdw. It returns 0 or -ENOMEM, and says in `loss` what it could not read. */
struct libdw_job {
    int (*work)(struct libdw_job *job);
    struct dwarf_index *index;
    struct lazy_unit *unit;
    struct dwarf_loss loss;
};

static _Thread_local jmp_buf *out_of_memory;

/* libdw's own handler exits the process. */
__attribute__((noreturn)) static void leave_libdw(void)
{
    longjmp(*out_of_memory, 1);
}

static int run_guarded(void *data)
{
    struct libdw_job *job = data;
    jmp_buf escape;
    out_of_memory = &escape;
    int error = 0;
    if (setjmp(escape) == 0) {
        error = job->work(job);
    } else {
        job->index->abandoned = true;
        job->loss = (struct dwarf_loss){"libdw ran out of memory", NULL};
    }
    out_of_memory = NULL;
    return error;
}

static void report_loss(struct dwarf_index *index, struct dwarf_loss loss, const struct logger *log)
{
    if (!loss.what || index->first_loss.what)
        return;
    index->first_loss = loss;
    jitsym__log(log, JITSYM_LOG_WARNING,
                "the guest %s keeps its names, but loses lines or inline frames: %s%s%s",
                index->module->path, loss.what, loss.detail ? ": " : "",
                loss.detail ? loss.detail : "");
}

static int run_job(struct libdw_job job, const struct logger *log)
{
    dwarf_errno(); /* forgets an earlier error */
    int error = jitsym__large_stack_run(run_guarded, &job);
    if (!error)
        report_loss(job.index, job.loss, log);
    return error;
}

static void add_unit(struct libdw_job *job, Dwarf_Die *die)
{
    struct dwarf_index *index = job->index;
    struct unit_range range = {.unit = index->units.count};
    bool has_code = false;
    Dwarf_Addr base;
    ptrdiff_t at = 0;
    while ((at = next_code_range(index->module, die, at, &base, &range.start, &range.end)) > 0) {
        if (jitsym__discarded_is_live_range(index->module, range.start, range.end)) {
            vector_push(&index->ranges, range);
            has_code = true;
        }
    }
    if (at < 0 || dwarf_tag(die) == DW_TAG_invalid)
        note_libdw_loss(&job->loss, "the addresses of a compilation unit cannot be read");
    if (has_code)
        vector_push(&index->units, (struct lazy_unit){.die = *die});
}

static int list_units(struct libdw_job *job)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;
    uint8_t type;
    int status;
    bool has_any = false;
    while ((status = dwarf_get_units(job->index->dwarf, unit, &unit, NULL, &type, &die, NULL)) ==
           0) {
        has_any = true;
        job->index->has_split_units |= type == DW_UT_skeleton;
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            add_unit(job, &die);
        else if (type < DW_UT_compile || type > DW_UT_split_type)
            note_libdw_loss(&job->loss, "a compilation unit is of an unknown version or kind");
    }
    if (status < 0 || !has_any)
        note_libdw_loss(&job->loss, "its .debug_info is corrupt");
    return job->index->units.failed || job->index->ranges.failed ? -ENOMEM : 0;
}

/* libdw passes in silence over a section that it cannot expand, which then stays compressed. */
static struct dwarf_loss find_unexpanded_section(Elf *elf)
{
    static const char *const needed[] = {
        ".debug_info", ".debug_abbrev", ".debug_line",     ".debug_line_str",   ".debug_str",
        ".debug_addr", ".debug_ranges", ".debug_rnglists", ".debug_str_offsets"};
    const GElf_Word zstd = 2; /* ELFCOMPRESS_ZSTD, which older headers lack */
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        GElf_Shdr header;
        GElf_Chdr compression;
        Elf_Scn *section = jitsym__elf_file_section_named(elf, needed[i], &header);
        if (!section || !(header.sh_flags & SHF_COMPRESSED) || elf_compress(section, 0, 0) >= 0)
            continue;
        const char *cause = elf_errmsg(-1);
        if (gelf_getchdr(section, &compression) && compression.ch_type == zstd)
            return (struct dwarf_loss){"libelf cannot expand its zstd sections, as `objcopy "
                                       "--decompress-debug-sections` would",
                                       cause};
        return (struct dwarf_loss){"libelf cannot expand its compressed debug sections", cause};
    }
    return (struct dwarf_loss){0};
}

static Dwarf *begin_dwarf(struct dwarf_index *index, Elf *elf, const char *failure,
                          const struct logger *log)
{
    struct dwarf_loss loss = {0};
    dwarf_errno();
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (dwarf)
        dwarf_new_oom_handler(dwarf, leave_libdw);
    else
        note_libdw_loss(&loss, failure);
    report_loss(index, find_unexpanded_section(elf), log);
    report_loss(index, loss, log);
    return dwarf;
}

static int decode(struct libdw_job *job)
{
    return jitsym__dwarf_unit_decode(&job->unit->die, job->index->module, &job->unit->unit,
                                     &job->loss);
}

static int decode_once(struct dwarf_index *index, struct lazy_unit *unit, const struct logger *log)
{
    if (unit->decoded)
        return 0;
    int error =
        index->abandoned ? 0 : run_job((struct libdw_job){decode, index, .unit = unit}, log);
    if (error || index->abandoned)
        jitsym__unit_free(&unit->unit);
    unit->decoded = !error;
    return error;
}

static void end_dwarf(struct dwarf_index *index)
{
    dwarf_end(index->dwarf);
    dwarf_end(index->shared);
    index->dwarf = index->shared = NULL;
}

static int decode_all(struct dwarf_index *index, const struct logger *log)
{
    int error = 0;
    for (size_t i = 0; !error && i < index->units.count; i++)
        error = decode_once(index, &index->units.items[i], log);
    return error;
}

static int begin_index(struct dwarf_index *index, Elf *elf, Elf *shared, const struct logger *log)
{
    index->dwarf = begin_dwarf(index, elf, "libdw refuses its debug sections", log);
    if (index->dwarf && shared)
        index->shared = begin_dwarf(index, shared, "libdw refuses the file that dwz made", log);
    if (index->shared)
        dwarf_setalt(index->dwarf, index->shared);

    int error = index->dwarf ? run_job((struct libdw_job){list_units, .index = index}, log) : 0;
    vector_sort(&index->ranges, compare_addresses);
    return error;
}

int jitsym__dwarf_index_open(Elf *elf, Elf *shared, const struct module *module,
                             const struct logger *log, struct dwarf_index **out)
{
    struct dwarf_index *index = calloc(1, sizeof *index);
    if (!index)
        return -ENOMEM;
    index->module = module;
    int error = begin_index(index, elf, shared, log);
    bool is_usable = !error && index->dwarf && !index->abandoned;
    /*
     * libdw opens the .dwo and .dwp files of split units by itself. It keeps them mapped, and a
     * .dwp open, until dwarf_end(). A rebuild of the guest would then end the emulator with SIGBUS.
     */
    if (is_usable && index->has_split_units) {
        error = decode_all(index, log);
        end_dwarf(index);
    }
    if (error || !is_usable)
        jitsym__dwarf_index_close(index);
    else
        *out = index;
    return error;
}

int jitsym__dwarf_index_open_whole(Elf *elf, const struct module *module, struct dwarf_index **out,
                                   char *cause, size_t cause_size)
{
    static const struct logger silent;
    struct dwarf_index *index = calloc(1, sizeof *index);
    if (!index)
        return -ENOMEM;
    index->module = module;
    errno = 0;
    int error = begin_index(index, elf, NULL, &silent);
    if (!error)
        error = decode_all(index, &silent);
    const struct dwarf_loss *loss = &index->first_loss;
    /* libdw can take a lack of memory for damage, or pass over it in silence. */
    if (errno == ENOMEM || index->abandoned)
        error = -ENOMEM;
    if (!error && loss->what) {
        snprintf(cause, cause_size, "%s%s%s", loss->what, loss->detail ? ": " : "",
                 loss->detail ? loss->detail : "");
        error = -ENOEXEC;
    }
    if (error)
        jitsym__dwarf_index_close(index);
    else
        *out = index;
    return error;
}

const struct unit *jitsym__dwarf_index_unit_at(const struct dwarf_index *index, size_t number)
{
    return number < index->units.count ? &index->units.items[number].unit : NULL;
}

void jitsym__dwarf_index_close(struct dwarf_index *index)
{
    FOR_EACH (unit, &index->units)
        jitsym__unit_free(&unit->unit);
    vector_free(&index->units);
    vector_free(&index->ranges);
    end_dwarf(index);
    free(index);
}

const unit_range_vector *jitsym__dwarf_index_ranges(const struct dwarf_index *index)
{
    return &index->ranges;
}

int jitsym__dwarf_index_find_unit(struct dwarf_index *index, const unit_range_vector *ranges,
                                  uint64_t address, const struct logger *log,
                                  const struct unit **out)
{
    const struct unit_range *range = vector_last_at_or_below(ranges, address);
    if (!range || address >= range->end)
        return 0;
    struct lazy_unit *unit = &index->units.items[range->unit];
    int error = 0;
    if (!unit->decoded) {
        jitsym__locks_take(LOCK_LIBDW);
        error = decode_once(index, unit, log);
        jitsym__locks_release(LOCK_LIBDW);
    }
    if (!error)
        *out = &unit->unit;
    return error;
}
