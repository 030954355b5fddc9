/* Takes the place of the folder elf/ under --without-libdw. */
#include "guest/formats/format.h"

#include <errno.h>

int jitsym__elf_module_read(struct guest_load *load)
{
    if (jitsym__other_binaries_refuse(load))
        return -ENOTSUP;
    return LOG_FAILURE(load->options->log, -ENOTSUP,
                       "cannot load the guest %s: libjitsym was built without libdw",
                       load->module->path);
}
