#include "tool/inject/load_record.h"

#include "block/draft.h"
#include "tool/common/tool.h"
#include "tool/dump/dump_reader.h"

#include <inttypes.h>
#include <stdlib.h>

/* perf prints names as they are, and talks to addr2line in lines. */
static uint32_t draft_name(struct draft *draft, const char *name, size_t length)
{
    char *part = format_text("%.*s", (int)length, name);
    uint32_t string = jitsym__draft_string(draft, printable(part));
    free(part);
    return string;
}

static uint32_t take_name(struct draft *draft, struct cursor *cursor)
{
    const char *name = take_string(cursor);
    return draft_name(draft, name, strlen(name));
}

static const char *printable_path(const struct load_style *style, const char *file)
{
    return printable(path_of_source(style->sources, file, style->place));
}

/* The name ends in "guest-0xPC", after any prefix. Returns the new one, for the caller to free. */
static char *name_by_module(struct dump_load *load)
{
    const char *dash = strrchr(load->name, '-');
    int prefix_length = dash ? (int)(dash - load->name - strlen("guest")) : 0;
    uint32_t offset = load->module.function_offset;
    char *function =
        format_text("%.*s%s:0x%" PRIx64, prefix_length > 0 ? prefix_length : 0, load->name,
                    load->module_name, load->tail.guest_pc - load->module.bias - offset);
    char *name =
        offset ? format_text("%s+0x%" PRIx32, function, offset) : format_text("%s", function);
    load->name = name;
    load->function_length = strlen(function);
    load->tail.guest_offset = offset;
    free(function);
    return name;
}

static void draft_function(struct draft *draft, const struct dump_load *load,
                           const struct load_style *style)
{
    bool fold = style->folds;
    const char *name = *load->name ? load->name : "<unnamed>";
    bool is_whole_name = !fold || !*load->name || !load->name[load->function_length];
    struct scope_detail *detail = jitsym__draft_open(
        draft,
        (struct scope){
            .name = draft_name(draft, name, is_whole_name ? strlen(name) : load->function_length),
            .flags = style->scope_flags});
    detail->guest_offset = load->tail.guest_offset;
    detail->identity = load->tail.identity;
    detail->aliases = jitsym__draft_string(draft, style->aliases);
    if (fold || !load->name[load->function_length])
        detail->linkage = draft_name(draft, load->linkage, strlen(load->linkage));
}

/* The calls come parents first. The first one that does not nest ends them. */
static void draft_calls(struct draft *draft, struct dump_load *load, const struct load_style *style)
{
    uint32_t ends[LIMIT_INLINE_DEPTH + 1] = {load->fields.code_size};
    uint32_t position = 0;
    size_t depth = 0;
    for (uint32_t i = 0; i < load->tail.call_count; i++) {
        struct scope call = {.start = take_u32(&load->calls)};
        call.end = take_u32(&load->calls);
        uint32_t call_depth = take_u32(&load->calls);
        uint32_t call_line = take_u32(&load->calls);
        if (!call_depth || call_depth > depth + 1 || call_depth > LIMIT_INLINE_DEPTH)
            break;
        for (; depth >= call_depth; depth--)
            jitsym__draft_close(draft, depth, position = ends[depth]);
        if (load->calls.overrun || call.start < position || call.start >= call.end ||
            call.end > ends[depth])
            break;
        call.name = take_name(draft, &load->calls);
        call.depth = ++depth;
        ends[depth] = call.end;
        position = call.start;
        struct scope_detail *detail = jitsym__draft_open(draft, call);
        detail->call_line = call_line;
        detail->linkage = take_name(draft, &load->calls);
        detail->call_file =
            jitsym__draft_file(draft, printable_path(style, take_string(&load->calls)));
    }
    for (; depth; depth--)
        jitsym__draft_close(draft, depth, ends[depth]);
}

/* An entry before the code holds from its start. */
static void draft_lines(struct draft *draft, struct dump_load *load, const struct load_style *style)
{
    uint64_t position = 0;
    const char *file = "";
    for (uint64_t i = 0; i < load->line_count; i++) {
        struct dump_line line = take_line(&load->lines);
        uint64_t offset = line.address > load->line_base ? line.address - load->line_base : 0;
        if (strcmp(line.file, "\xff") != 0) /* the specification's "same file again" */
            file = line.file;
        if (offset < position || offset >= load->fields.code_size)
            continue;
        uint32_t number = line.line ? jitsym__draft_file(draft, printable_path(style, file)) : 0;
        draft_line(draft, position = offset, line.line, number, true);
    }
}

struct block *record_from_load(struct dump_load load, const struct load_style *style)
{
    static const struct block_owner nobody;
    step_vector steps = {0};
    struct block head = {
        .size = load.fields.code_size, .flags = BLOCK_UNKNOWN_FRAME, .owner = &nobody};
    if (read_frame_steps(&load, &steps)) {
        head.flags = BLOCK_OWN_FRAME;
        head.step_count = steps.count;
    }

    head.flags |= BLOCK_HAS_DETAILS; /* namesakes.c may give it an identity later */
    struct draft draft;
    jitsym__draft_init(&draft, &head);
    draft.steps = steps.items;
    bool is_unnamed = style->by_module && load.module_name && load.tail.flags & TAIL_UNNAMED;
    char *new_name = is_unnamed ? name_by_module(&load) : NULL;
    draft_function(&draft, &load, style);
    draft_calls(&draft, &load, style);
    draft_lines(&draft, &load, style);

    struct block *block = NULL;
    int error = jitsym__draft_record_finish(&draft, &block);
    if (error)
        die(EXIT_BAD_INPUT, "cannot describe the block %.200s: %s", load.name, strerror(-error));
    vector_free(&steps);
    free(new_name);
    return block;
}
