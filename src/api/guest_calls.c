/* The calls that load and unload guests. */
#include "api/internal_calls.h"

#include "api/call.h"
#include "api/check.h"
#include "api/context.h"
#include "guest/formats/format.h"
#include "guest/formats/list.h"
#include "guest/formats/list_addresses.h"
#include "output/server_notices.h"
#include "util/locks.h"

#include <errno.h>

static struct guest_options options_for_load(const struct jitsym *js)
{
    struct guest_options options = js->settings.guest;
    options.elf_machine = js->guests.elf_machine;
    return options;
}

/* Takes the result of reading the module. */
static int end_load(struct jitsym *js, const struct guest_load *load, int error)
{
    if (!error) {
        jitsym__locks_take(LOCK_GUESTS_EXCLUSIVE);
        error =
            jitsym__guest_set_map(&js->guests, load->module, load->placement, &js->settings.log);
        jitsym__context_tell_modules(js);
        jitsym__server_notices_give(
            (struct notice){.kind = load->module->is_list ? NOTICE_NAMES : NOTICE_FILES});
        jitsym__locks_release(LOCK_GUESTS_EXCLUSIVE);
    }
    if (error == -ENOMEM)
        jitsym__log(&js->settings.log, JITSYM_LOG_ERROR, "cannot load a guest: %s",
                    strerror(ENOMEM));
    jitsym__module_release(load->module);
    return error;
}

static int load_guest(struct jitsym *js, const struct jitsym_guest *given)
{
    struct jitsym_guest request;
    int error = jitsym__check_guest(&request, given, &js->settings.log);
    if (error)
        return error;
    const struct guest_options options = options_for_load(js);
    struct guest_load load = begin_guest_load(&request, &options, &js->guests);
    if (!load.module)
        error = -ENOMEM;
    else if (request.flags & JITSYM_GUEST_TEXT)
        error = jitsym__text_module_read(&load);
    else
        error = jitsym__elf_module_read(&load);
    return end_load(js, &load, error);
}

static void read_users_files(struct jitsym *js, const struct logger *log)
{
    FOR_EACH (file, &js->settings.users_files) {
        const struct jitsym_guest request = {.path = file->path, .bias = file->bias};
        struct guest_options options = options_for_load(js);
        options.log = log;
        struct guest_load load = begin_guest_load(&request, &options, &js->guests);
        load.placement.space = USERS_SPACE;
        end_load(js, &load, load.module ? jitsym__user_file_read(&load) : -ENOMEM);
    }
}

/* Whether the list was read before the architecture was known, and has kept mode bits. */
static bool has_kept_mode_bits(const struct module *module)
{
    return module->is_list && !module->elf_machine &&
           jitsym__list_has_odd_address(&module->symbols);
}

static bool unmap_misread_users_files(struct jitsym *js)
{
    if (!js->settings.users_files.count || !machine_has_mode_bit(js->guests.elf_machine))
        return false;
    bool is_misread = false;
    jitsym__locks_take(LOCK_GUESTS_EXCLUSIVE);
    const struct space *space = guest_set_space(&js->guests, USERS_SPACE);
    for (size_t i = 0; space && i < space->mappings.count; i++)
        is_misread |= has_kept_mode_bits(space->mappings.items[i]->module);
    if (is_misread) {
        jitsym__guest_set_unmap_users(&js->guests, &js->settings.log);
        jitsym__context_tell_modules(js);
    }
    jitsym__locks_release(LOCK_GUESTS_EXCLUSIVE);
    return is_misread;
}

void jitsym__guest_calls_load_users(struct jitsym *js)
{
    if (!outputs_of(js))
        return;
    if (!atomic_exchange(&js->has_users_guests, true))
        read_users_files(js, &js->settings.log);
    if (unmap_misread_users_files(js))
        read_users_files(js, &(const struct logger){0}); /* their faults are logged by now */
}

PUBLIC int jitsym_load_guest(struct jitsym *js, const struct jitsym_guest *guest)
{
    if (!outputs_of(js))
        return 0;
    struct call call = enter_call();
    uint16_t machine = js->guests.elf_machine;
    int error = load_guest(js, guest);
    if (machine != js->guests.elf_machine)
        jitsym__guest_calls_load_users(js);
    return leave_call(call, error);
}

PUBLIC int jitsym_load_elf(struct jitsym *js, const char *path, uint64_t bias)
{
    const struct jitsym_guest guest = {.struct_size = sizeof guest, .path = path, .bias = bias};
    return jitsym_load_guest(js, &guest);
}

PUBLIC int jitsym_add_symbols(struct jitsym *js, uint32_t space,
                              const struct jitsym_symbol *symbols, size_t count)
{
    if (!outputs_of(js))
        return 0;
    struct call call = enter_call();
    int error = jitsym__check_symbols(symbols, count, &js->settings.log);
    if (!error) {
        const struct jitsym_guest request = {.space = space};
        const struct guest_options options = options_for_load(js);
        struct guest_load load = begin_guest_load(&request, &options, &js->guests);
        error = end_load(
            js, &load,
            load.module ? jitsym__list_read(load.module, load.options->elf_machine, symbols, count)
                        : -ENOMEM);
    }
    return leave_call(call, error);
}

PUBLIC int jitsym_unload(struct jitsym *js, uint32_t space, uint64_t address, uint64_t size)
{
    if (!outputs_of(js))
        return 0;
    struct call call = enter_call();
    jitsym__locks_take(LOCK_GUESTS_EXCLUSIVE);
    unsigned kinds = jitsym__guest_set_unmap(&js->guests, space, address, size, &js->settings.log);
    if (kinds)
        jitsym__server_notices_give(
            (struct notice){.kind = kinds == UNMAPPED_LIST ? NOTICE_NAMES : NOTICE_FILES});
    jitsym__context_tell_modules(js);
    jitsym__locks_release(LOCK_GUESTS_EXCLUSIVE);
    return leave_call(call, 0);
}
