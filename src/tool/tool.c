#include "tool/tool.h"

#include "core/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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

__attribute__((format(printf, 1, 0))) static void say_list(const char *format, va_list list)
{
    char *text = format_list(format, list);
    struct buffer line = {0};
    jitsym__put_printable(&line, text);
    put_u8(&line, 0);
    require_memory(!line.failed);
    fflush(stdout);
    fprintf(stderr, "jitsym: %s\n", line.data);
    jitsym__buffer_free(&line);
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

void add_to_jitsym_variable(const char *words)
{
    const char *users = getenv("JITSYM");
    char *all = users && *users ? format_text("%s,%s", users, words) : format_text("%s", words);
    require_memory(setenv("JITSYM", all, 1) == 0);
    free(all);
}

const char *program_from(const char *variable, const char *usual)
{
    const char *program = getenv(variable);
    return program && *program ? program : usual;
}

void die_of_exec(const char *program, int error, const char *package)
{
    if (error == ENOENT)
        die(EXIT_NOT_FOUND, "%s is not installed, or not on PATH (Debian: apt install %s)", program,
            package);
    die(EXIT_CANNOT_RUN, "cannot run %s: %s", program, strerror(error));
}
