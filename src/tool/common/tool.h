/* What the parts of the jitsym command share. */
#ifndef JITSYM_TOOL_COMMON_TOOL_H
#define JITSYM_TOOL_COMMON_TOOL_H

#include "util/vector.h"

enum {
    EXIT_BAD_INPUT = 1,
    EXIT_USAGE = 2,
    EXIT_UNUSABLE_DUMP = 3,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

/* Each takes the arguments from its own name on, and returns the exit status. */
int command_dump(int argc, char **argv);
int command_inject(int argc, char **argv);
int command_record(int argc, char **argv);
int command_report(int argc, char **argv);
int command_symbols(int argc, char **argv);
int command_gdb(int argc, char **argv);
int command_debug(int argc, char **argv);
int command_serve(int argc, char **argv);

/* One line on stderr, with control characters escaped. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void die(int status, const char *format, ...) __attribute__((format(printf, 2, 3), noreturn));

/* These exit without memory. */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
void require_memory(bool available);

void *allocate(size_t count, size_t size); /* zeroed */
#define append(vector, ...) (vector_push(vector, __VA_ARGS__), require_memory(!(vector)->failed))
void append_bytes(struct buffer *buffer, const void *bytes, size_t size);
void put_format(struct buffer *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A command line, for exec. */
typedef VECTOR(const char *) word_vector;

/* With control characters escaped. Valid until the next call. */
const char *printable(const char *text);

/* Exits with a message about the option that getopt_long() has just refused. */
void die_of_option(char **argv, int option) __attribute__((noreturn));

/* The user's own words can undo `defaults`, but not `required`. */
void add_to_jitsym_variable(const char *defaults, const char *required);

/* The program that an environment variable names, or the usual one. */
const char *program_from(const char *variable, const char *usual);

/* TMPDIR if files can be made there, or else /tmp. */
const char *temporary_folder(void);

/* One of the scripts that gdb runs for us, or exits. */
char *find_script(const char *name);

/* Runs a command in a folder, and waits for it. Its output and its failure are ignored. */
void run_quietly(char **command, const char *folder);

/* Exits with the shell's status for a program that did not start. */
void die_of_exec(const char *program, int error, const char *package) __attribute__((noreturn));

#endif
