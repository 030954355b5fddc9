#include "tool/common/tool.h"

#include "tool/common/progress.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <libgen.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void require_memory(bool available)
{
    if (!available) {
        fputs("jitsym: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
}

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format, va_list list)
{
    char *text;
    require_memory(vasprintf(&text, format, list) >= 0);
    return text;
}

char *format_text(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    char *text = format_list(format, list);
    va_end(list);
    return text;
}

void put_format(struct buffer *out, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    char *text = format_list(format, list);
    va_end(list);
    put_text(out, text);
    free(text);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    require_memory(memory);
    return memory;
}

void append_bytes(struct buffer *buffer, const void *bytes, size_t size)
{
    put_bytes(buffer, bytes, size);
    require_memory(!buffer->failed);
}

const char *printable(const char *text)
{
    static struct buffer line;
    line.size = 0;
    jitsym__text_put_printable(&line, text);
    append_bytes(&line, "", 1);
    return (const char *)line.data;
}

__attribute__((format(printf, 1, 0))) static void say_list(const char *format, va_list list)
{
    char *text = format_list(format, list);
    end_progress();
    fflush(stdout);
    fprintf(stderr, "jitsym: %s\n", printable(text));
    free(text);
}

void say(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    say_list(format, list);
    va_end(list);
}

void die(int status, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    say_list(format, list);
    va_end(list);
    exit(status);
}

void die_of_option(char **argv, int option)
{
    die(EXIT_USAGE, "%s: %s %s; see `jitsym %s --help`", argv[0], argv[optind - 1],
        option == ':' ? "needs a value" : "is not an option", argv[0]);
}

void add_to_jitsym_variable(const char *defaults, const char *required)
{
    const char *users = getenv("JITSYM");
    users = users ? users : "";
    char *all = format_text("%s%s%s%s%s", defaults, *defaults ? "," : "", users, *users ? "," : "",
                            required);
    require_memory(setenv("JITSYM", all, 1) == 0);
    free(all);
}

const char *program_from(const char *variable, const char *usual)
{
    const char *program = getenv(variable);
    return program && *program ? program : usual;
}

const char *temporary_folder(void)
{
    const char *folder = program_from("TMPDIR", "/tmp");
    return access(folder, W_OK | X_OK) == 0 ? folder : "/tmp";
}

/* In the program's build tree, or in its prefix, wherever that has been moved. */
char *find_script(const char *name)
{
    static const char *const folders[] = {"../python", "../share/libjitsym"};
    char *self = realpath("/proc/self/exe", NULL);
    const char *own_folder = self ? dirname(self) : "/";
    char *script = NULL;
    for (size_t i = 0; !script && i < COUNT_OF(folders); i++) {
        char *path = format_text("%s/%s/%s", own_folder, folders[i], name);
        if (access(path, R_OK) == 0)
            script = path;
        else
            free(path);
    }
    free(self);
    script = script ? script : format_text("%s/%s", SCRIPT_FOLDER, name);
    if (access(script, R_OK) != 0)
        die(EXIT_FAILURE, "the helper script is missing: %s: %s", script, strerror(errno));
    return script;
}

void run_quietly(char **command, const char *folder)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    pid_t pid;
    if (posix_spawnp(&pid, command[0], &actions, NULL, command, environ) == 0)
        waitpid(pid, NULL, 0);
    posix_spawn_file_actions_destroy(&actions);
}

void die_of_exec(const char *program, int error, const char *package)
{
    if (error == ENOENT)
        die(EXIT_NOT_FOUND, "%s is not installed, or not on PATH (Debian: apt install %s)", program,
            package);
    die(EXIT_CANNOT_RUN, "cannot run %s: %s", program, strerror(error));
}
