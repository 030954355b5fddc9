#include "gdb/breakpoints/shared_code.h"

#include "gdb/list/debugger.h"
#include "gdb/list/descriptor.h"
#include "gdb/list/entry_table.h"
#include "util/host_memory.h"
#include "util/protections.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>

static struct {
    protection_vector opened; /* each with the protection that it had */
    bool is_debugged, has_warned;
    uint64_t last_page; /* that was tried */
} shared_code;

static bool holds_listed_block(struct range range)
{
    const struct entry *entry = entry_table_at(jitsym__entry_table_seek(range.start));
    const struct block *block =
        entry ? file_block(&entry->file, jitsym__debugger_file_seek(&entry->file, range.start))
              : NULL;
    return block && block->start < range.end;
}

static void open_mapping(const struct protected_range *mapping, const struct logger *log)
{
    if (mprotect((void *)mapping->start, mapping->end - mapping->start,
                 mapping->prot | PROT_WRITE) == 0) {
        if (!shared_code.opened.count || vector_last(&shared_code.opened).start != mapping->start)
            vector_push(&shared_code.opened, *mapping);
        jitsym__descriptor_wake_debugger(); /* so that it tries its breakpoints again */
    } else if (!shared_code.has_warned) {
        shared_code.has_warned = true;
        jitsym__log(log, JITSYM_LOG_WARNING,
                    "only `hbreak` can stop in the shared mapping at %#" PRIxPTR ", which cannot "
                    "be made writable for a debugger's breakpoints: %s",
                    mapping->start, strerror(errno));
    }
}

static void open_mappings(const struct block *added, const struct logger *log)
{
    protection_vector mappings = {0};
    jitsym__protections_list((struct range){0, UINTPTR_MAX}, &mappings);
    FOR_EACH (mapping, &mappings) {
        bool has_added = added && added->start < mapping->end && mapping->start < block_end(added);
        if (mapping->is_shared && (mapping->prot & (PROT_WRITE | PROT_EXEC)) == PROT_EXEC &&
            (has_added || holds_listed_block((struct range){mapping->start, mapping->end})))
            open_mapping(mapping, log);
    }
    vector_free(&mappings);
}

/* Tries it as a debugger would. A replayed block may be running, so that is not written to. */
static bool takes_breakpoints(const struct change *change, bool is_seen)
{
    uint64_t page = change->added->start / SMALLEST_PAGE;
    bool is_known = (!is_seen || change->replay) && page == shared_code.last_page;
    shared_code.last_page = page;
    unsigned char byte;
    return is_known ||
           (!change->replay && jitsym__host_memory_read(&byte, change->added->start, 1) == 0 &&
            jitsym__host_memory_write(change->added->start, &byte, 1) == 0);
}

void jitsym__shared_code_update(const struct change *change, bool is_seen, const struct logger *log)
{
    if (!jitsym__debugger_attached()) {
        if (shared_code.is_debugged)
            jitsym__shared_code_restore();
        return;
    }
    if (!shared_code.is_debugged || (change->added && !takes_breakpoints(change, is_seen)))
        open_mappings(change->added, log);
    shared_code.is_debugged = true;
}

/* The emulator may have put other memory there since. */
void jitsym__shared_code_restore(void)
{
    FOR_EACH (opened, &shared_code.opened) {
        protection_vector parts = {0};
        jitsym__protections_list((struct range){opened->start, opened->end}, &parts);
        FOR_EACH (part, &parts) {
            if (part->is_shared && part->prot == (opened->prot | PROT_WRITE))
                mprotect((void *)part->start, part->end - part->start, opened->prot);
        }
        vector_free(&parts);
    }
    vector_free(&shared_code.opened);
    shared_code.is_debugged = false;
}
