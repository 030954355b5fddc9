#include "guest/dwarf_index.h"

#include "core/sorted.h"
#include "guest/dwarf_unit.h"
#include "guest/elf_file.h"
#include "jitsym.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>

struct lazy_unit {
    Dwarf_Die die;
    struct unit unit;
    _Atomic bool decoded;
};

/* From the units' own ranges, since clang writes no .debug_aranges. */
struct unit_range {
    uint64_t start, end;
    size_t unit;
};

struct dwarf_index {
    const struct guest *guest;
    Dwarf *dwarf, *shared;
    struct buffer units, ranges;
    pthread_mutex_t libdw_lock; /* taken only under the guest lock, so a fork never holds it */
    bool abandoned;             /* libdw ran out of memory, and its state is unknown */
    bool reported_damage;
};

static _Thread_local jmp_buf *out_of_memory;

/* libdw's own handler exits the process. */
__attribute__((noreturn)) static void leave_libdw(void)
{
    longjmp(*out_of_memory, 1);
}

static int guard(int (*work)(struct dwarf_index *, struct lazy_unit *), struct dwarf_index *index,
                 struct lazy_unit *unit)
{
    jmp_buf escape;
    out_of_memory = &escape;
    if (setjmp(escape) != 0) {
        out_of_memory = NULL;
        index->abandoned = true;
        return -ENOMEM;
    }
    int error = work(index, unit);
    out_of_memory = NULL;
    return error;
}

static void add_unit(struct dwarf_index *index, Dwarf_Die *die)
{
    struct unit_range range = {.unit = BUFFER_COUNT(&index->units, struct lazy_unit)};
    bool has_code = false;
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &range.start, &range.end)) > 0;) {
        if (jitsym__is_live_range(index->guest, range.start, range.end)) {
            put_bytes(&index->ranges, &range, sizeof range);
            has_code = true;
        }
    }
    struct lazy_unit unit = {.die = *die};
    if (has_code)
        put_bytes(&index->units, &unit, sizeof unit);
}

static int list_units(struct dwarf_index *index, struct lazy_unit *unused)
{
    (void)unused;
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;
    uint8_t type;
    int status;
    while ((status = dwarf_get_units(index->dwarf, unit, &unit, NULL, &type, &die, NULL)) == 0) {
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            add_unit(index, &die);
    }
    if (index->units.failed || index->ranges.failed)
        return -ENOMEM;
    sort_items(&index->ranges, sizeof(struct unit_range), compare_addresses);
    return status < 0 ? -ENOEXEC : 0;
}

bool jitsym__has_dwarf(Elf *elf)
{
    GElf_Shdr header;
    return jitsym__elf_section_named(elf, ".debug_info", &header) ||
           jitsym__elf_section_named(elf, ".zdebug_info", &header);
}

int jitsym__dwarf_open(Elf *elf, Elf *shared, const struct guest *guest, struct dwarf_index **out,
                       const char **cause)
{
    struct dwarf_index *index = calloc(1, sizeof *index);
    if (!index)
        return -ENOMEM;
    index->guest = guest;
    pthread_mutex_init(&index->libdw_lock, NULL);

    errno = 0;
    int error = -ENOEXEC;
    index->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    index->shared = index->dwarf && shared ? dwarf_begin_elf(shared, DWARF_C_READ, NULL) : NULL;
    if (index->shared) {
        dwarf_new_oom_handler(index->shared, leave_libdw);
        dwarf_setalt(index->dwarf, index->shared);
    }
    if (index->dwarf) {
        dwarf_new_oom_handler(index->dwarf, leave_libdw);
        error = guard(list_units, index, NULL);
    }
    if (!error) {
        *out = index;
        return 0;
    }
    *cause = dwarf_errmsg(-1);
    error = errno == ENOMEM ? -ENOMEM : error;
    jitsym__dwarf_close(index);
    return error;
}

void jitsym__dwarf_close(struct dwarf_index *index)
{
    for (size_t i = 0; i < BUFFER_COUNT(&index->units, struct lazy_unit); i++)
        jitsym__unit_free(&((struct lazy_unit *)index->units.data)[i].unit);
    buffer_free(&index->units);
    buffer_free(&index->ranges);
    dwarf_end(index->dwarf);
    dwarf_end(index->shared);
    pthread_mutex_destroy(&index->libdw_lock);
    free(index);
}

static int decode(struct dwarf_index *index, struct lazy_unit *unit)
{
    return jitsym__decode_unit(&unit->die, index->guest, &unit->unit);
}

/* A unit that cannot be decoded stays empty: its functions keep their names. */
static int decode_once(struct dwarf_index *index, struct lazy_unit *unit, const struct logger *log)
{
    if (unit->decoded)
        return 0;
    int error = index->abandoned ? 0 : guard(decode, index, unit);
    if (error)
        jitsym__unit_free(&unit->unit);
    if (error == -ENOMEM && !index->abandoned)
        return error;
    if (error && !index->reported_damage) {
        index->reported_damage = true;
        jitsym__log(log, JITSYM_LOG_ERROR, "the guest %s loses lines: %s", index->guest->path,
                    index->abandoned ? strerror(ENOMEM) : dwarf_errmsg(-1));
    }
    unit->decoded = true;
    return 0;
}

int jitsym__dwarf_find_unit(struct dwarf_index *index, uint64_t address, const struct logger *log,
                            const struct unit **out)
{
    const struct unit_range *range = last_at_or_below(&index->ranges, sizeof *range, address);
    if (!range || address >= range->end)
        return 0;
    struct lazy_unit *unit = (struct lazy_unit *)index->units.data + range->unit;
    int error = 0;
    if (!unit->decoded) {
        pthread_mutex_lock(&index->libdw_lock);
        error = decode_once(index, unit, log);
        pthread_mutex_unlock(&index->libdw_lock);
    }
    if (!error)
        *out = &unit->unit;
    return error;
}
