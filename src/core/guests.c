/* The calls that load guests, and the guests' way into the debugger's catalog. */
#include "core/outputs.h"
#include "core/process.h"
#include "guest/resolve.h"

#include <errno.h>

static void publish_catalog(struct jitsym *js, struct guest *guest)
{
    struct outline outline = {0};
    int error = jitsym__outline(guest, &js->settings.owner, &outline, &js->settings.log);
    if (!error) {
        jitsym__lock();
        error = jitsym__outputs_add_catalog(js, &outline);
        jitsym__unlock();
    }
    if (error)
        jitsym__log(&js->settings.log, JITSYM_LOG_WARNING,
                    "%s: no catalog, so line breakpoints are exact on translated code only: %s",
                    guest->path, strerror(-error));
    jitsym__outline_free(&outline);
}

void jitsym__publish_catalogs(struct jitsym *js)
{
    if (!js->lacks_catalog || !jitsym__outputs_want_catalog(js))
        return;
    jitsym__write_guests();
    for (struct guest *guest = js->guests.newest; guest; guest = guest->older) {
        if (!guest->in_catalog)
            publish_catalog(js, guest);
        guest->in_catalog = true;
    }
    js->lacks_catalog = false;
    jitsym__release_guests();
}

static int load_elf(struct jitsym *js, const char *path, uint64_t bias)
{
    if (!path)
        return LOG_FAILURE(&js->settings.log, -EINVAL, "jitsym_load_elf: path is NULL");
    struct guest *guest;
    int error = jitsym__guest_from_elf(path, bias, &js->settings.log, &guest);
    if (error)
        return error;

    jitsym__write_guests();
    jitsym__guests_add(&js->guests, guest);
    js->lacks_catalog = true;
    jitsym__release_guests();
    jitsym__publish_catalogs(js);
    return 0;
}

PUBLIC int jitsym_load_elf(struct jitsym *js, const char *path, uint64_t bias)
{
    if (!outputs_of(js))
        return 0;
    struct call call = jitsym__enter();
    return jitsym__leave(call, load_elf(js, path, bias));
}
