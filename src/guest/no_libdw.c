/* Takes the place of elf_guest.c, and all that it uses, under --without-libdw. */
#include "guest/guest.h"

#include <errno.h>

int jitsym__read_elf_guest(struct guest *guest, const struct jitsym_guest *request,
                           const struct settings *settings)
{
    (void)request;
    return LOG_FAILURE(&settings->log, -ENOTSUP,
                       "cannot load the guest %s: libjitsym was built without libdw", guest->path);
}
