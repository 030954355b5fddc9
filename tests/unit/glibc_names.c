/*
 * Debian builds cmocka, libdw and libgcc for glibc alone. With these few of its names, the unit
 * tests can use them under musl. The library itself needs none.
 */
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Declares a function under a name that C reserves for the C library, and begins its definition. */
#define CHECKED(type, name, parameters)                                                            \
    type checked_##name parameters __asm__("__" #name "_chk");                                     \
    type checked_##name parameters

/* The body of a function whose last parameter is `format`. */
#define RETURN_WITH_ARGUMENTS(call)                                                                \
    (void)level;                                                                                   \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    int length = call;                                                                             \
    va_end(arguments);                                                                             \
    return length

CHECKED(int, printf, (int level, const char *format, ...))
{
    RETURN_WITH_ARGUMENTS(vprintf(format, arguments));
}

CHECKED(int, fprintf, (FILE * file, int level, const char *format, ...))
{
    RETURN_WITH_ARGUMENTS(vfprintf(file, format, arguments));
}

CHECKED(int, sprintf, (char *out, int level, size_t room, const char *format, ...))
{
    RETURN_WITH_ARGUMENTS(vsnprintf(out, room < INT_MAX ? room : INT_MAX, format, arguments));
}

CHECKED(int, snprintf, (char *out, size_t size, int level, size_t room, const char *format, ...))
{
    RETURN_WITH_ARGUMENTS(vsnprintf(out, size < room ? size : room, format, arguments));
}

CHECKED(int, vsnprintf,
        (char *out, size_t size, int level, size_t room, const char *format, va_list arguments))
{
    (void)level;
    return vsnprintf(out, size < room ? size : room, format, arguments);
}

CHECKED(int, asprintf, (char **out, int level, const char *format, ...))
{
    RETURN_WITH_ARGUMENTS(vasprintf(out, format, arguments));
}

CHECKED(char *, stpcpy, (char *out, const char *text, size_t room))
{
    return strlen(text) < room ? stpcpy(out, text) : (abort(), NULL);
}

CHECKED(char *, strcpy, (char *out, const char *text, size_t room))
{
    checked_stpcpy(out, text, room);
    return out;
}

CHECKED(char *, strcat, (char *out, const char *text, size_t room))
{
    checked_stpcpy(out + strlen(out), text, room - strlen(out));
    return out;
}

CHECKED(void, longjmp, (sigjmp_buf place, int value))
{
    siglongjmp(place, value);
}

/* See musl-root.sh. */
#define UNFAILING(type, name, parameters, arguments)                                               \
    type unfailing_##name parameters;                                                              \
    type unfailing_##name parameters                                                               \
    {                                                                                              \
        return name arguments;                                                                     \
    }

UNFAILING(void *, malloc, (size_t size), (size))
UNFAILING(void *, calloc, (size_t count, size_t size), (count, size))
UNFAILING(void *, realloc, (void *old, size_t size), (old, size))
UNFAILING(char *, strdup, (const char *text), (text))

/* libgcc asks this only for code that was not registered, which the unit tests never unwind. */
int find_object(void *address, void *object) __asm__("_dl_find_object");
int find_object(void *address, void *object)
{
    (void)address;
    (void)object;
    return -1;
}

/* libgcc keeps these for old programs, under symbol versions that musl's loader passes over. */
int cpu_model[4] __asm__("__cpu_model");
void note_cpu_model(void) __asm__("__cpu_indicator_init");
void note_cpu_model(void)
{
}

/* libdw calls it only to end the program. */
void error(int status, int number, const char *format, ...)
{
    fprintf(stderr, "%s: %s\n", format, strerror(number));
    exit(status);
}

void *find_byte(const void *bytes, int wanted) __asm__("rawmemchr");
void *find_byte(const void *bytes, int wanted)
{
    const unsigned char *byte = bytes;
    while (*byte != (unsigned char)wanted)
        byte++;
    return (void *)byte;
}
