#include "tool/serve/gdb_settings.h"

#include "tool/common/tool.h"
#include "tool/serve/files.h"

#include <libgen.h>
#include <unistd.h>

#define DEBUG_FOLDER "/usr/lib/debug"

/*
 * We name each library by its path on the host. gdb looks for the dynamic linker by the guest's own
 * name for it, and needs it to follow `dlopen`. A sysroot would hide all the libraries, since gdb
 * puts it before their paths too. So the linker's folder is searched instead.
 */
static char *set_search_path(const struct files *files)
{
    const struct shown_file *linker = files_interpreter(files);
    char *path = format_text("%s", linker ? linker->file->path : "/");
    char *setting = format_text("set solib-search-path %s", dirname(path));
    free(path);
    return setting;
}

static void put_debug_folder(struct buffer *out, const char *root)
{
    char *folder = format_text("%s" DEBUG_FOLDER, root);
    if (access(folder, X_OK) == 0) {
        put_text(out, folder);
        put_u8(out, ':');
    }
    free(folder);
}

/* The same roots as the library has searched. Empty if that adds nothing to gdb's own setting. */
static char *set_debug_folders(const struct files *files)
{
    struct buffer folders = {0};
    if (files->context->sysroot)
        put_debug_folder(&folders, files->context->sysroot);
    char *root = format_text("%s", files->program.file->path);
    for (char *slash; (slash = strrchr(root, '/')) && slash != root;) {
        *slash = '\0';
        put_debug_folder(&folders, root);
    }
    require_memory(!folders.failed);
    char *setting = folders.size ? format_text("set debug-file-directory %.*s" DEBUG_FOLDER,
                                               (int)folders.size, folders.data)
                                 : format_text("%s", "");
    buffer_free(&folders);
    free(root);
    return setting;
}

void gdb_settings_make(const struct files *files, char *settings[GDB_SETTING_COUNT])
{
    settings[0] = format_text("set sysroot /");
    settings[1] = set_search_path(files);
    settings[2] = set_debug_folders(files);
}
