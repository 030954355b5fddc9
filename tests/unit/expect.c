#include "expect.h"

static const char *end_of(const char *path, const char *file)
{
    return strlen(path) > strlen(file) ? path + strlen(path) - strlen(file) : path;
}

void expect_at(size_t offset, const char *name, const char *file, int line)
{
    struct gdb_view view = gdb_view_of(arena + offset);
    assert_string_equal(view.symbol, name);
    assert_int_equal(view.line, line);

    struct dump dump = read_dump(dump_path(getpid()));
    const struct load *load = load_at(&dump, arena + offset);
    const char *dumped_file = "";
    assert_non_null(load);
    assert_string_equal(load->name, name);
    assert_int_equal(line_at(load, arena + offset, &dumped_file), line);
    if (line) {
        assert_string_equal(end_of(view.file, file), file);
        assert_string_equal(dumped_file, view.file);
    }
    free_dump(&dump);
}
