/* The calls that load and unload guests. */
#include "api/guests.h"

#include "api/call.h"
#include "api/check.h"
#include "api/context.h"
#include "guest/formats/format.h"
#include "guest/formats/list.h"
#include "util/locks.h"

#include <errno.h>

/* Takes the result of reading the module. */
static int end_load(struct jitsym *js, const struct guest_load *load, int error)
{
    if (!error) {
        jitsym__locks_take(LOCK_GUESTS_EXCLUSIVE);
        error =
            jitsym__guest_set_map(&js->guests, load->module, load->placement, &js->settings.log);
        jitsym__context_tell_modules(js);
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
    struct guest_load load = begin_guest_load(&request, &js->settings.guest, &js->guests);
    if (!load.module)
        error = -ENOMEM;
    else if (request.flags & JITSYM_GUEST_TEXT)
        error = jitsym__text_module_read(&load);
    else
        error = jitsym__elf_module_read(&load);
    return end_load(js, &load, error);
}

void jitsym__guests_load_users(struct jitsym *js)
{
    if (!outputs_of(js) || atomic_exchange(&js->has_users_guests, true))
        return;
    FOR_EACH (file, &js->settings.users_files) {
        const struct jitsym_guest request = {.path = file->path, .bias = file->bias};
        struct guest_load load = begin_guest_load(&request, &js->settings.guest, &js->guests);
        load.placement.space = USERS_SPACE;
        end_load(js, &load, load.module ? jitsym__user_file_read(&load) : -ENOMEM);
    }
}

PUBLIC int jitsym_load_guest(struct jitsym *js, const struct jitsym_guest *guest)
{
    if (!outputs_of(js))
        return 0;
    struct call call = enter_call();
    return leave_call(call, load_guest(js, guest));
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
        struct guest_load load = begin_guest_load(&request, &js->settings.guest, &js->guests);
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
    jitsym__guest_set_unmap(&js->guests, space, address, size, &js->settings.log);
    jitsym__context_tell_modules(js);
    jitsym__locks_release(LOCK_GUESTS_EXCLUSIVE);
    return leave_call(call, 0);
}
