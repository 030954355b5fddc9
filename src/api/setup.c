#include "api/setup.h"

#include "api/check.h"
#include "api/fields.h"
#include "api/variable.h"
#include "block/machine_code.h"
#include "guest/formats/format.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* For the caller to free. NULL without memory. */
static char *absolute_path_of(const char *given)
{
    char current[PATH_MAX];
    struct buffer path = {0};
    if (*given != '/' && getcwd(current, sizeof current)) {
        put_text(&path, current);
        if (strcmp(given, ".") == 0)
            given = "";
        else
            put_u8(&path, '/');
    }
    put_string(&path, given);
    if (path.failed)
        buffer_free(&path);
    return (char *)path.data;
}

static int set_dir(struct settings *settings, const char *dir)
{
    if (!dir || !*dir)
        dir = secure_getenv("JITDUMPDIR");
    settings->dir = absolute_path_of(dir && *dir ? dir : ".");
    return settings->dir ? 0 : -ENOMEM;
}

static int set_users_files(struct settings *settings, const path_vector *paths)
{
    if (paths->failed || !vector_reserve(&settings->users_files, paths->count))
        return -ENOMEM;
    FOR_EACH (path, paths) {
        struct users_file file = {0};
        jitsym__user_file_take_bias(*path, &file.bias);
        file.path = absolute_path_of(*path);
        if (!file.path)
            return -ENOMEM;
        settings->users_files.items[settings->users_files.count++] = file;
    }
    return 0;
}

static int copy_text(char **copy, const char *text)
{
    if (!text || !*text)
        return 0;
    *copy = strdup(text);
    return *copy ? 0 : -ENOMEM;
}

static int copy_frame(struct settings *settings, const struct jitsym_frame *frame)
{
    step_vector steps = {0};
    settings->has_frame = frame;
    if (frame && frame->step_count)
        steps.failed = !vector_splice(&steps, 0, 0, frame->steps, frame->step_count);
    if (settings->flags & JITSYM_FRAME_POINTER)
        jitsym__machine_code_finished_frame(&steps);
    settings->owner.frame = (struct frame){steps.items, steps.count};
    return steps.failed ? -ENOMEM : 0;
}

/* One allocation holds the registers and their names. */
static int copy_registers(struct block_owner *owner, const struct jitsym_register *registers,
                          size_t count)
{
    if (!count)
        return 0;
    size_t size = count * sizeof *registers;
    for (size_t i = 0; i < count; i++)
        size += strlen(registers[i].name) + 1;
    struct jitsym_register *copies = malloc(size);
    if (!copies)
        return -ENOMEM;

    char *name = (char *)(copies + count);
    for (size_t i = 0; i < count; i++) {
        copies[i] = registers[i];
        copies[i].name = name;
        name = stpcpy(name, registers[i].name) + 1;
    }
    owner->registers = copies;
    owner->register_count = count;
    return 0;
}

int jitsym__setup_read_settings(struct settings *settings, const struct jitsym_options *given,
                                const struct jitsym_machine **machine)
{
    const char *variable = secure_getenv("JITSYM");
    settings->guest.log = &settings->log;
    settings->log.to_stderr = variable && *variable;

    struct jitsym_options options = {0};
    int error = given ? jitsym__check_options(&options, given, &settings->log) : 0;
    if (error)
        return error;
    if (options.flags & JITSYM_IGNORE_ENV)
        variable = NULL;

    char *words = NULL;
    path_vector symbol_files = {0};
    if (variable) {
        words = strdup(variable);
        if (!words)
            return -ENOMEM;
        jitsym__variable_apply(&options, &symbol_files, words, &settings->log);
    }
    settings->outputs = options.outputs;
    settings->flags = options.flags;
    settings->max_file_size = options.max_file_size;
    settings->guest.resolve = options.resolve;
    settings->guest.resolve_data = options.resolve_data;
    settings->guest.shows_listing = options.flags & JITSYM_LISTING;
    settings->guest.disassemble = options.disassemble;
    settings->guest.disassemble_data = options.disassemble_data;
    if (options.observer) /* cannot fail, since it has been checked */
        jitsym__fields_take(&settings->observer, sizeof settings->observer, SMALLEST_OBSERVER,
                            options.observer, "options.observer", &settings->log);
    error = set_dir(settings, options.dir);
    if (!error)
        error = copy_text(&settings->guest.sysroot, options.sysroot);
    if (!error)
        error = set_users_files(settings, &symbol_files);
    vector_free(&symbol_files);
    free(words);

    if (!error)
        error = copy_text(&settings->guest.prefix, options.prefix);
    if (!error)
        error = copy_frame(settings, options.frame);
    *machine = options.machine;
    return error ? error
                 : copy_registers(&settings->owner, options.registers, options.register_count);
}

void jitsym__setup_free_settings(struct settings *settings)
{
    FOR_EACH (file, &settings->users_files)
        free(file->path);
    vector_free(&settings->users_files);
    free(settings->dir);
    free(settings->guest.prefix);
    free(settings->guest.sysroot);
    free((void *)settings->owner.frame.steps);
    free((void *)settings->owner.registers);
    free(settings->machine.numbers);
}
