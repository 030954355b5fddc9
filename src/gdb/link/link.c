#include "gdb/link/link.h"

#include "gdb/breakpoints/patches.h"
#include "gdb/link/thread_cpus.h"
#include "gdb/list/descriptor.h"
#include "gdb/list/state.h"
#include "guest/guest_set.h"
#include "output/output_set.h"
#include "output/server_notices.h"
#include "util/host_memory.h"

#define SIZE_OF(type, member) sizeof(__typeof__(((struct type *)0)->member))
#define MEMBER(type, member)                                                                       \
    {                                                                                              \
#type "." #member, offsetof(struct type, member), SIZE_OF(type, member)                    \
    }
#define STRUCT(type)                                                                               \
    {                                                                                              \
#type, 0, sizeof(struct type)                                                              \
    }
#define CONSTANT(name)                                                                             \
    {                                                                                              \
#name, name, 0                                                                             \
    }

/* The helper also reads the core files of earlier releases, so a row keeps its name. */
static const struct published layout_table[] = {
    STRUCT(roots),
    MEMBER(roots, first),
    MEMBER(roots, last),
    MEMBER(roots, request),
    MEMBER(roots, report),
    MEMBER(roots, hook),
    MEMBER(roots, descriptor),
    MEMBER(roots, contexts),
    MEMBER(roots, outputs_ever_on),
    MEMBER(roots, refresh_code),
    STRUCT(context_list),
    MEMBER(context_list, head),
    MEMBER(context_list, outputs_offset),
    MEMBER(context_list, next_offset),
    STRUCT(output_set),
    MEMBER(output_set, settings),
    MEMBER(output_set, on),
    MEMBER(output_set, blocks.leaves.items),
    MEMBER(output_set, blocks.leaves.count),
    MEMBER(output_set, blocks.serial),
    MEMBER(output_set, is_changing),
    STRUCT(leaf_link),
    MEMBER(leaf_link, leaf),
    MEMBER(leaf_link, end),
    STRUCT(leaf),
    MEMBER(leaf, count),
    MEMBER(leaf, blocks),
    CONSTANT(JITSYM_GDB),
    CONSTANT(JITSYM_JITDUMP),
    CONSTANT(JITSYM_PERFMAP),

    MEMBER(helper_request, armed),
    MEMBER(helper_request, filtering),
    MEMBER(helper_request, wants_gdb_output),
    MEMBER(helper_request, pattern_count),
    MEMBER(helper_request, watched_count),
    MEMBER(helper_request, has_unmatchable),
    MEMBER(helper_request, leaves_no_trap),
    MEMBER(helper_request, has_addresses),
    MEMBER(helper_request, copied_serial),
    MEMBER(helper_request, evaluates_at_hits),
    MEMBER(helper_request, watched_serial),
    MEMBER(helper_request, sites_start),
    MEMBER(helper_request, sites_end),
    MEMBER(helper_request, watched),
    MEMBER(helper_request, patterns),
    STRUCT(pattern),
    MEMBER(pattern, line),
    MEMBER(pattern, nearest),
    MEMBER(pattern, text),
    MEMBER(helper_report, any_quiet),
    MEMBER(helper_report, is_switching),
    MEMBER(helper_report, uncatalogued_count),
    MEMBER(helper_report, unmatched_count),
    MEMBER(helper_report, site_added),
    MEMBER(helper_report, sites_removed),
    MEMBER(helper_report, patch),
    MEMBER(helper_report, hook),
    MEMBER(helper_report, host),
    MEMBER(helper_report, anchor),
    MEMBER(helper_report, empty_file),
    STRUCT(change),
    MEMBER(change, owner),
    MEMBER(change, low),
    MEMBER(change, high),
    MEMBER(change, flush),
    STRUCT(patch),
    MEMBER(patch, code),
    MEMBER(patch, bytes),
    MEMBER(patch, size),
    MEMBER(host, traps),
    STRUCT(trap),
    MEMBER(trap, size),
    MEMBER(trap, bytes),
    CONSTANT(MOST_PATTERNS),
    CONSTANT(MOST_WATCHED_PCS),
    CONSTANT(LONGEST_TRAP),

    STRUCT(entry),
    MEMBER(entry, link.next_entry),
    MEMBER(entry, link.symfile_addr),
    MEMBER(entry, link.symfile_size),
    MEMBER(entry, file.first_start),
    MEMBER(entry, file.end),
    MEMBER(entry, file.placements.items),
    MEMBER(entry, file.placements.count),
    MEMBER(entry, file.units.items),
    MEMBER(entry, file.units.count),
    MEMBER(entry, is_code),
    MEMBER(entry, serial),
    MEMBER(entry, state),
    CONSTANT(ENTRY_QUIET),
    CONSTANT(ENTRY_ANNOUNCED),

    STRUCT(growing_unit),
    MEMBER(growing_unit, range.start),
    MEMBER(growing_unit, order.items),
    MEMBER(growing_unit, order.count),
    STRUCT(placement),
    MEMBER(placement, block),

    STRUCT(block),
    MEMBER(block, space),
    MEMBER(block, start),
    MEMBER(block, size),
    {"block.entry", offsetof(struct block, entry_point), SIZE_OF(block, entry_point)},
    MEMBER(block, insn_count),
    MEMBER(block, scope_count),
    MEMBER(block, row_count),
    MEMBER(block, mark_count),
    MEMBER(block, owner),
    MEMBER(block, step_count),
    MEMBER(block, variable_count),
    MEMBER(block, flags),
    CONSTANT(BLOCK_PERMANENT),
    CONSTANT(BLOCK_HAS_DETAILS),
    CONSTANT(BLOCK_CONTINUES),
    CONSTANT(BLOCK_OWN_FRAME),
    CONSTANT(BLOCK_UNKNOWN_FRAME),
    CONSTANT(BLOCK_DECLARED),
    CONSTANT(BLOCK_PREAMBLE),
    STRUCT(jitsym_insn),
    MEMBER(jitsym_insn, guest_pc),
    MEMBER(jitsym_insn, host_offset),
    MEMBER(jitsym_insn, flags),
    CONSTANT(JITSYM_INSN_NO_PC),
    CONSTANT(JITSYM_INSN_CONTINUES),
    STRUCT(scope),
    MEMBER(scope, start),
    MEMBER(scope, end),
    MEMBER(scope, name),
    MEMBER(scope, depth),
    MEMBER(scope, flags),
    CONSTANT(SCOPE_CONTINUES),
    CONSTANT(SCOPE_HAS_BODY),
    CONSTANT(SCOPE_SHARES_START),
    STRUCT(scope_detail),
    MEMBER(scope_detail, module),
    MEMBER(scope_detail, guest_offset),
    MEMBER(scope_detail, linkage),
    MEMBER(scope_detail, symbol),
    MEMBER(scope_detail, body),
    MEMBER(scope_detail, first_insn),
    STRUCT(row),
    MEMBER(row, offset),
    STRUCT(mark),
    STRUCT(variable),
    STRUCT(jitsym_frame_step),

    STRUCT(settings),
    MEMBER(settings, has_frame),
    MEMBER(settings, owner),
    MEMBER(settings, guest.shows_listing),
    MEMBER(settings, sources),
    MEMBER(settings, machine.is_declared),
    MEMBER(settings, machine.memory),
    MEMBER(settings, machine.guests),
    CONSTANT(JITSYM_ALL_SPACES),

    STRUCT(sources),
    MEMBER(sources, all.items),
    MEMBER(sources, all.count),
    MEMBER(sources, change_count),
    STRUCT(source),
    MEMBER(source, name),
    MEMBER(source, text.data),
    MEMBER(source, text.size),
    MEMBER(source, number),

    STRUCT(guest_set),
    MEMBER(guest_set, spaces.items),
    MEMBER(guest_set, spaces.count),
    MEMBER(guest_set, mirrors.items),
    MEMBER(guest_set, mirrors.count),
    MEMBER(guest_set, mirrors.is_64_bit),
    STRUCT(mirror),
    MEMBER(mirror, space),
    MEMBER(mirror, start),
    MEMBER(mirror, last),
    MEMBER(mirror, original),
    CONSTANT(LONGEST_MIRROR_CHAIN),
    STRUCT(range_node),
    MEMBER(range_node, value),
    STRUCT(space),
    MEMBER(space, id),
    MEMBER(space, mappings.items),
    MEMBER(space, mappings.count),
    STRUCT(mapping),
    MEMBER(mapping, module),
    MEMBER(mapping, bias),
    MEMBER(mapping, order),
    MEMBER(mapping, has_rivals),
    STRUCT(module),
    MEMBER(module, path),
    MEMBER(module, symbols.items),
    MEMBER(module, symbols.count),
    MEMBER(module, data.items),
    MEMBER(module, data.count),
    MEMBER(module, overlays.items),
    MEMBER(module, overlays.count),
    MEMBER(module, section_name),
    STRUCT(data_symbol),
    MEMBER(data_symbol, start),
    MEMBER(data_symbol, end),
    MEMBER(data_symbol, name),
    STRUCT(symbol),
    MEMBER(symbol, start),
    MEMBER(symbol, end),
    MEMBER(symbol, name.symbol),

    /*
     * The helper uses none of the rest. The server copies whole structs out of a library whose
     * table equals its own, so these rows make it refuse one of another version or layout.
     */
    CONSTANT(JITSYM_VERSION),
    STRUCT(thread_cpu),
    STRUCT(jitsym_register),
    STRUCT(server_wishes),
    STRUCT(notice),
    STRUCT(file_name),
};

static struct context_list context_list;

static const struct roots roots = {
    .first = &jitsym__gdb.first,
    .last = &jitsym__gdb.last,
    .request = &jitsym__mailbox.request,
    .report = &jitsym__mailbox.report,
    .hook = __jit_debug_register_code,
    .descriptor = &__jit_debug_descriptor,
    .cpus = &jitsym__thread_cpus,
    .contexts = &context_list,
    .server = &jitsym__server_wishes,
    .outputs_ever_on = &jitsym__outputs_ever_on,
    .refresh_code = jitsym__host_memory_refresh_code,
};

/* In a section of its own, by which the helper finds it in a program without any symbol. */
__attribute__((used, visibility("default"), section(".jitsym_link")))
const struct gdb_link jitsym_gdb_link = {
    .version = LINK_VERSION,
    .self = &jitsym_gdb_link,
    .table = layout_table,
    .table_count = COUNT_OF(layout_table),
    .roots = &roots,
};

void jitsym__link_set_contexts(struct context_list list)
{
    /* Keeps the linker from dropping the section as unused. */
    __asm__ volatile("" : : "r"(&jitsym_gdb_link) : "memory");
    context_list = list;
}
