#include "tool/inject/timeline.h"

#include "tool/common/safe_files.h"
#include "tool/common/tool.h"

enum {
    SHORTEST_NAME = 3 /* perf drops a line with less */
};

static void add_line(struct timeline *ranges, char *line)
{
    uint64_t start = strtoull(line, &line, 16);
    uint64_t size = strtoull(line, &line, 16);
    if (strlen(line) > SHORTEST_NAME)
        timeline_add(ranges, 0, start, size, 0);
}

void read_perf_map(struct timeline *ranges, uint32_t pid)
{
    char *path = format_text("/tmp/perf-%u.map", pid);
    struct cursor contents;
    if (!map_input(path, &contents)) {
        char *text = strndup((const char *)contents.at, bytes_left(&contents));
        require_memory(text);
        for (char *rest = text; rest;)
            add_line(ranges, strsep(&rest, "\n"));
        free(text);
    }
    timeline_index(ranges);
    free(path);
}
