/* The gdb commands that let it find a guest's libraries and separate debug files. */
#ifndef JITSYM_TOOL_SERVE_GDB_SETTINGS_H
#define JITSYM_TOOL_SERVE_GDB_SETTINGS_H

#include "tool/serve/shown_files.h"

enum {
    GDB_SETTING_COUNT = 3
};

/* gdb must run them before it reads the program's file. The caller frees each. */
void gdb_settings_make(const struct files *files, char *settings[GDB_SETTING_COUNT]);

#endif
