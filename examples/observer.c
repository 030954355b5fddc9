/* Feeds a profiler that libjitsym does not know: here, one that wants a CSV file on stdout. */
#include <jitsym.h>
#include <stdio.h>

static void on_added(void *file, const struct jitsym_code *code)
{
    fprintf(file, "load,%p,%zu,%s\n", code->code, code->code_size, code->name);
    for (const struct jitsym_line *line = code->lines; line < code->lines + code->line_count;
         line++)
        fprintf(file, "line,%u,%u,%s\n", line->host_offset, line->line,
                line->file ? line->file : "");
}

static void on_removed(void *file, const void *code, size_t code_size)
{
    fprintf(file, "unload,%p,%zu\n", code, code_size);
}

int main(void)
{
    const struct jitsym_observer observer =
        JITSYM_INIT(jitsym_observer, .data = stdout, .added = on_added, .removed = on_removed);
    const struct jitsym_options options = JITSYM_INIT(jitsym_options, .observer = &observer);
    struct jitsym *js;
    if (jitsym_open(&options, &js) != 0)
        return 1;

    static const unsigned char code[] = {0x31, 0xc0, 0xc3}; /* xor eax, eax; ret */
    const struct jitsym_line line = {"zero.src", 1, 0};
    const struct jitsym_block block =
        JITSYM_INIT(jitsym_block, .code = code, .code_size = sizeof code, .name = "zero",
                    .lines = &line, .line_count = 1);
    jitsym_add_block(js, &block);
    jitsym_flush(js);
    jitsym_close(js);
    return 0;
}
