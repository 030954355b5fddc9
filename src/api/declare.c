/*
 * A declared function is a permanent block that only a debugger hears of. Its code is an anchor,
 * with room for one breakpoint on each line.
 */
#include "api/call.h"
#include "api/describe/describe.h"
#include "api/fields.h"
#include "block/anchor.h"
#include "util/bounds.h"
#include "util/host.h"
#include "util/locks.h"

static int check_function(struct jitsym_function *out, const struct jitsym_function *given,
                          const struct logger *log)
{
    if (!given)
        return INVALID(log, "function is NULL");
    int error = jitsym__fields_take(out, sizeof *out, SMALLEST_FUNCTION, given, "function", log);
    if (error)
        return error;
    if (!out->name || !*out->name || !out->file || !*out->file)
        return INVALID(log, "function.name or function.file is missing");
    if (out->line_count && (out->first_line || out->last_line))
        return INVALID(log, "function.lines and function.first_line or last_line are both set");
    if (!out->line_count && (!out->first_line || out->last_line < out->first_line))
        return INVALID(
            log, "function.first_line is 0 or above last_line, and there are no function.lines");
    error = jitsym__fields_array("function.lines", out->lines, "function.line_count",
                                 out->line_count, LIMIT_INSNS, log);
    if (!error)
        error = jitsym__fields_limit("the count of lines up to function.last_line",
                                     out->last_line - out->first_line + 1, LIMIT_INSNS, log);
    if (!error)
        error = jitsym__fields_text("the length of function.name", out->name, log);
    return error ? error : jitsym__fields_text("the length of function.file", out->file, log);
}

static int describe_function(struct jitsym *js, const struct jitsym_function *function,
                             struct block **out)
{
    size_t count = function->line_count ? function->line_count
                                        : function->last_line - function->first_line + 1;
    struct jitsym_line *lines = malloc(count * sizeof *lines);
    if (!lines)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        lines[i] = (struct jitsym_line){
            function->file, function->line_count ? function->lines[i] : function->first_line + i,
            i * LONGEST_TRAP};
    const struct jitsym_block block = {.code_size = count * LONGEST_TRAP,
                                       .name = function->name,
                                       .lines = lines,
                                       .line_count = count,
                                       .flags = DESCRIBES_DECLARATION | JITSYM_BLOCK_PERMANENT |
                                                JITSYM_BLOCK_UNKNOWN_FRAME,
                                       .variables = function->variables,
                                       .variable_count = function->variable_count,
                                       .variable_stride = function->variable_stride};
    int error = jitsym__describe(js, &block, out);
    free(lines);
    return error;
}

static int declare(struct jitsym *js, const struct jitsym_function *given, const void **handle)
{
    struct jitsym_function function;
    struct block *unplaced = NULL;
    int error = check_function(&function, given, &js->settings.log);
    if (!error)
        error = describe_function(js, &function, &unplaced);
    if (error)
        return error;
    struct block *record = jitsym__anchor_copy(unplaced);
    free(unplaced);
    if (!record)
        return -ENOMEM;
    struct change change = {.added = record, .bytes = (const void *)(uintptr_t)record->start};
    jitsym__locks_take(LOCK_OUTPUTS);
    error = jitsym__output_set_apply(&js->outputs, &change) < 0 ? -ENOMEM : 0;
    jitsym__locks_release(LOCK_OUTPUTS);
    if (error)
        free(record);
    else if (handle)
        *handle = change.bytes;
    return error;
}

PUBLIC int jitsym_declare(struct jitsym *js, const struct jitsym_function *function,
                          const void **handle)
{
    if (handle)
        *handle = NULL;
    if (!outputs_of(js))
        return 0;
    struct call call = enter_call();
    return leave_call(call, declare(js, function, handle));
}
