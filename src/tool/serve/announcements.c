#include "tool/serve/target.h"

/* gdb has a breakpoint in the dynamic linker, and so learns of libraries once they are relocated.
 */
static bool follows_linker(const struct target *target)
{
    const struct shown_file *linker = files_interpreter(&target->files);
    /* If the host has a linker of its own under the guest's name for it, gdb has read that one. */
    char *hosts = linker ? realpath(target->files.program.file->facts.interpreter, NULL) : NULL;
    if (hosts && strcmp(hosts, linker->file->path) != 0)
        linker = NULL;
    free(hosts);
    FOR_EACH (each, &target->breakpoints.all) {
        if (linker && (*each)->address >= linker->code.start && (*each)->address < linker->code.end)
            return true;
    }
    return false;
}

static bool has_news(const shown_file_vector *list, const shown_file_vector *other,
                     bool are_ordinary_known)
{
    size_t next = 0;
    FOR_EACH (file, list) {
        if (!(file->is_ordinary && are_ordinary_known) && !files_list_has(other, file, &next))
            return true;
    }
    return false;
}

bool announcements_are_due(struct target *target)
{
    const struct files *files = &target->files;
    if (target->announced_files == files->serial)
        return false;
    target->announced_files = files->serial;
    bool follows = follows_linker(target);
    return has_news(&files->libraries, &files->told, follows) ||
           has_news(&files->told, &files->libraries, follows);
}
