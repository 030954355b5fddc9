/* The calls that load and unload guests, and the guests' way into the debugger's catalog. */
#include "core/call.h"
#include "core/check.h"
#include "core/outputs.h"
#include "core/process.h"
#include "guest/resolve.h"

#include <errno.h>

static void publish_catalog(struct jitsym *js, struct guest *guest)
{
    struct outline outline = {0};
    int error = jitsym__outline(guest, &js->settings, &outline);
    if (!error) {
        jitsym__lock(LOCK_OUTPUTS);
        error = jitsym__outputs_add_catalog(js, guest, &outline);
        jitsym__unlock(LOCK_OUTPUTS);
    }
    if (error)
        jitsym__log(&js->settings.log, JITSYM_LOG_WARNING,
                    "%s: no catalog, so line breakpoints are exact on translated code only: %s",
                    guest->path, strerror(-error));
    jitsym__outline_free(&outline);
}

static void publish_catalogs_locked(struct jitsym *js)
{
    if (!jitsym__outputs_want_catalog(js))
        return;
    for (struct guest *guest = js->guests.newest; guest; guest = guest->older) {
        if (!guest->in_catalog)
            publish_catalog(js, guest);
        guest->in_catalog = true;
    }
    js->lacks_catalog = false;
}

void jitsym__publish_catalogs(struct jitsym *js)
{
    if (!js->lacks_catalog || !jitsym__outputs_want_catalog(js))
        return;
    jitsym__lock(LOCK_GUESTS_EXCLUSIVE);
    publish_catalogs_locked(js);
    jitsym__unlock(LOCK_GUESTS_EXCLUSIVE);
}

/* With the guest lock. */
static void unload(struct jitsym *js, struct guest **link)
{
    struct guest *guest = *link;
    *link = guest->older;
    if (guest->in_catalog) {
        jitsym__lock(LOCK_OUTPUTS);
        jitsym__outputs_drop_catalog(js, guest);
        jitsym__unlock(LOCK_OUTPUTS);
    }
    jitsym__guest_free(guest);
}

static bool is_in_space(const struct guest *guest, uint32_t space)
{
    return guest->space == space || space == JITSYM_ALL_SPACES;
}

static void unload_hidden_by(struct jitsym *js, struct guest *newer)
{
    for (struct guest **link = &newer->older; *link;) {
        if (is_in_space(*link, newer->space) &&
            jitsym__ranges_contain(&newer->code, &(*link)->code, (*link)->bias - newer->bias))
            unload(js, link);
        else
            link = &(*link)->older;
    }
}

/* Takes the guest, which may be NULL for lack of memory, and the result of reading it. */
static int keep_guest(struct jitsym *js, struct guest *guest, int error)
{
    if (error == -ENOMEM)
        jitsym__log(&js->settings.log, JITSYM_LOG_ERROR, "cannot load a guest: %s",
                    strerror(ENOMEM));
    if (error || !guest->code.items.size) {
        if (guest)
            jitsym__guest_free(guest);
        return error;
    }
    jitsym__lock(LOCK_GUESTS_EXCLUSIVE);
    guest->older = js->guests.newest;
    js->guests.newest = guest;
    js->lacks_catalog = true;
    /* The new catalog first, so that breakpoints never lose their last location. */
    publish_catalogs_locked(js);
    if (!guest->is_list)
        unload_hidden_by(js, guest);
    jitsym__unlock(LOCK_GUESTS_EXCLUSIVE);
    return 0;
}

static int load_guest(struct jitsym *js, const struct jitsym_guest *given)
{
    struct jitsym_guest request;
    int error = jitsym__take_guest(&request, given, &js->settings.log);
    if (error)
        return error;
    struct guest *guest = jitsym__guest_new(&request);
    if (!guest)
        error = -ENOMEM;
    else if (request.flags & JITSYM_GUEST_TEXT)
        error = jitsym__read_text_guest(guest, &request, &js->settings.log);
    else
        error = jitsym__read_elf_guest(guest, &request, &js->settings);
    return keep_guest(js, guest, error);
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
        struct guest *guest = jitsym__guest_new(&(struct jitsym_guest){.space = space});
        error = keep_guest(js, guest,
                           guest ? jitsym__read_listed_guest(guest, symbols, count) : -ENOMEM);
    }
    return leave_call(call, error);
}

PUBLIC int jitsym_unload(struct jitsym *js, uint32_t space, uint64_t address, uint64_t size)
{
    if (!outputs_of(js))
        return 0;
    struct call call = enter_call();
    jitsym__lock(LOCK_GUESTS_EXCLUSIVE);
    for (struct guest **link = &js->guests.newest; *link;) {
        if (is_in_space(*link, space) &&
            jitsym__ranges_overlap(&(*link)->code, address - (*link)->bias, size))
            unload(js, link);
        else
            link = &(*link)->older;
    }
    jitsym__unlock(LOCK_GUESTS_EXCLUSIVE);
    return leave_call(call, 0);
}
