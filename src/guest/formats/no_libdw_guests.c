/* Takes the place of the folder elf/ under --without-libdw. */
#include "guest/formats/format.h"
#include "guest/formats/object.h"

#include <errno.h>

int jitsym__elf_module_read(struct guest_load *load)
{
    if (jitsym__other_binaries_refuse(load))
        return -ENOTSUP;
    return LOG_FAILURE(load->options->log, -ENOTSUP,
                       "cannot load the guest %s: libjitsym was built without libdw",
                       load->module->path);
}

int jitsym__object_read(const struct object_request *request, struct object **out)
{
    (void)out;
    return REFUSE_OBJECT(request->log, -ENOTSUP, "libjitsym was built without libdw");
}
