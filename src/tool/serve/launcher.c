#include "tool/serve/launcher.h"

#include "tool/common/tool.h"
#include "tool/serve/start.h"
#include "util/hash.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

void texts_clear(text_vector *texts)
{
    FOR_EACH (text, texts)
        free(*text);
    vector_free(texts);
}

/* A path must still lead to the program after `set cwd`. */
void launcher_set_command(struct launcher *launcher, char *const *words)
{
    char *folder = strchr(*words, '/') && **words != '/' ? getcwd(NULL, 0) : NULL;
    free(launcher->program);
    launcher->program =
        folder ? format_text("%s/%s", folder, *words + (strncmp(*words, "./", 2) == 0 ? 2 : 0))
               : format_text("%s", *words);
    free(folder);
    while (*++words) {
        append(&launcher->first_arguments, format_text("%s", *words));
        append(&launcher->arguments, format_text("%s", *words));
    }
}

static uint64_t hash_texts(uint64_t hash, const text_vector *texts)
{
    FOR_EACH (text, texts)
        hash = hash_text(hash, *text);
    return hash_bytes(hash, &texts->count, sizeof texts->count);
}

static bool are_same(const text_vector *a, const text_vector *b)
{
    return hash_texts(EMPTY_HASH, a) == hash_texts(EMPTY_HASH, b);
}

/*
 * gdb splits the arguments itself, and drops their quotes. A shell can have them as they were typed
 * only if they were set before the `run`. Those of our own command line have been through one.
 */
static const char *arguments_for_shell(const struct launcher *launcher)
{
    return !launcher->avoids_shell && are_same(&launcher->arguments, &launcher->typed_words) &&
                   !are_same(&launcher->arguments, &launcher->first_arguments)
               ? launcher->typed_arguments
               : NULL;
}

static uint64_t hash_settings(const struct launcher *launcher)
{
    const char *const texts[] = {arguments_for_shell(launcher), launcher->folder,
                                 launcher->terminal_path};
    uint64_t hash = hash_texts(hash_texts(EMPTY_HASH, &launcher->arguments), &launcher->variables);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash = hash_text(hash, texts[i] ? texts[i] : "");
    return hash + launcher->has_random_addresses;
}

static bool is_older_than(const char *path, struct timespec time)
{
    struct stat status;
    return path && stat(path, &status) == 0 &&
           (status.st_ctim.tv_sec != time.tv_sec ? status.st_ctim.tv_sec < time.tv_sec
                                                 : status.st_ctim.tv_nsec <= time.tv_nsec);
}

bool launcher_would_repeat(const struct launcher *launcher, struct target *target)
{
    bool is_same =
        launcher->settings_hash == hash_settings(launcher) &&
        (!strchr(launcher->program, '/') || is_older_than(launcher->program, launcher->time));
    FOR_EACH (guest, &target->files.context->guests)
        is_same = is_same && (!guest->path || is_older_than(guest->path, launcher->time));
    return is_same;
}

static bool has_name(const char *variable, const char *other)
{
    size_t length = strcspn(other, "=");
    return strncmp(variable, other, length) == 0 && (variable[length] == '=' || !variable[length]);
}

static void change_variable(text_vector *environment, const char *change)
{
    for (size_t i = environment->count; i--;) {
        if (has_name(environment->items[i], change)) {
            free(environment->items[i]);
            vector_remove(environment, i);
        }
    }
    if (strchr(change, '='))
        append(environment, format_text("%s", change));
}

static void make_environment(const struct launcher *launcher, text_vector *environment)
{
    for (char **variable = environ; *variable; variable++)
        append(environment, format_text("%s", *variable));
    FOR_EACH (change, &launcher->variables)
        change_variable(environment, *change);
    const char *users = "";
    FOR_EACH (variable, environment)
        users = strncmp(*variable, "JITSYM=", strlen("JITSYM=")) == 0
                    ? *variable + strlen("JITSYM=")
                    : users;
    char *words = format_text("JITSYM=%s%srecords", users, *users ? "," : "");
    change_variable(environment, words);
    free(words);
    append(environment, NULL);
}

static void put_quoted(struct buffer *out, const char *text)
{
    put_u8(out, '\'');
    for (; *text; text++)
        put_text(out, *text == '\'' ? "'\\''" : (char[]){*text, 0});
    put_u8(out, '\'');
}

/*
 * Without its quotes, a redirection can only be told by its looks: an operator alone, or before a
 * plain file name. Returns the operator's length, or 0.
 */
static size_t measure_redirection(const char *word)
{
    static const char *const operators[] = {"2>&1", ">&2", "2>>", "2>", ">>", ">", "<"};
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        size_t length = strlen(operators[i]);
        if (strncmp(word, operators[i], length) == 0)
            return word[length + strcspn(word + length, "<>&|; \t\n")] ? 0 : length;
    }
    return 0;
}

static bool is_first_argument(const struct launcher *launcher, const char *word)
{
    FOR_EACH (first, &launcher->first_arguments) {
        if (strcmp(*first, word) == 0)
            return true;
    }
    return false;
}

static size_t measure_in_arguments(const struct launcher *launcher, const char *word)
{
    return launcher->avoids_shell || is_first_argument(launcher, word) ? 0
                                                                       : measure_redirection(word);
}

/* A file that would be emptied on no more than a guess, or NULL. */
static const char *file_at_risk(const struct launcher *launcher)
{
    const text_vector *words = &launcher->arguments;
    for (size_t i = 0; i < words->count && !arguments_for_shell(launcher); i++) {
        const char *word = words->items[i];
        size_t length = measure_in_arguments(launcher, word);
        if (!length || word[length - 1] != '>' || strstr(word, ">>"))
            continue;
        const char *name =
            word[length] || i + 1 == words->count ? word + length : words->items[i + 1];
        char *path = format_text("%s/%s",
                                 *name == '/'       ? ""
                                 : launcher->folder ? launcher->folder
                                                    : ".",
                                 name);
        struct stat status;
        bool has_contents = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size;
        free(path);
        if (has_contents)
            return name;
    }
    return NULL;
}

/* NULL if it needs no shell. */
static char *make_shell_command(const struct launcher *launcher)
{
    const char *typed = arguments_for_shell(launcher);
    struct buffer command = {0};
    bool needs_shell = typed;
    put_text(&command, "exec ");
    put_quoted(&command, launcher->program);
    put_u8(&command, ' ');
    put_text(&command, typed ? typed : "");
    for (size_t i = 0; !typed && i < launcher->arguments.count; i++) {
        const char *word = launcher->arguments.items[i];
        size_t length = measure_in_arguments(launcher, word);
        needs_shell |= length;
        put_bytes(&command, word, length);
        if (!length || word[length])
            put_quoted(&command, word + length);
        put_u8(&command, ' ');
    }
    put_u8(&command, 0);
    require_memory(!command.failed);
    if (!needs_shell)
        buffer_free(&command);
    return (char *)command.data;
}

char *launcher_start(struct launcher *launcher, struct target *target, struct stop *stop)
{
    struct launch launch = {.folder = launcher->folder,
                            .has_random_addresses = launcher->has_random_addresses};
    if (!launcher->program)
        return format_text("a core has no command line to run again");
    if (file_at_risk(launcher))
        return format_text(
            "gdb has dropped the quotes of the arguments, so it is not clear that %s is to be "
            "overwritten; type `run` alone, which takes them as they were typed",
            file_at_risk(launcher));
    if (!terminal_open_streams(&launcher->terminal, launcher->terminal_path, launch.streams))
        return format_text("cannot open %s for the emulator: %s",
                           launcher->terminal_path ? launcher->terminal_path
                                                   : "the standard streams",
                           strerror(errno));
    text_vector words = {0};
    text_vector environment = {0};
    char *shell_command = make_shell_command(launcher);
    append(&words, shell_command ? "/bin/sh" : launcher->program);
    if (shell_command)
        require_memory(vector_splice(&words, 1, 0, ((char *[]){"-c", shell_command}), 2));
    else
        require_memory(
            vector_splice(&words, 1, 0, launcher->arguments.items, launcher->arguments.count));
    append(&words, NULL);
    make_environment(launcher, &environment);
    launch.words = words.items;
    launch.environment = environment.items;

    launcher->settings_hash = hash_settings(launcher);
    clock_gettime(CLOCK_REALTIME, &launcher->time);
    launcher->terminal.has_emulators_modes = false;
    terminal_lend(&launcher->terminal);
    char *cause = start_by_launch(target, &launch, stop);
    terminal_take_back(&launcher->terminal);

    for (size_t i = 0; i < COUNT_OF(launch.streams); i++)
        close(launch.streams[i]);
    free(shell_command);
    vector_free(&words);
    texts_clear(&environment);
    return cause;
}
