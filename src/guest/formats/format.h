/*
 * The readers of guests' files. Each fills the load's module, logs every error but -ENOMEM, and
 * holds no lock.
 */
#ifndef JITSYM_GUEST_FORMATS_FORMAT_H
#define JITSYM_GUEST_FORMATS_FORMAT_H

#include "guest/options.h"
#include "guest/set.h"

struct guest_load {
    const struct jitsym_guest *request;
    const struct guest_options *options;
    const struct guest_set *set;
    struct module *module;            /* one reference, which the caller releases */
    struct guest_placement placement; /* a reader may change the bias and narrow the bounds */
};

/*
 * A reader calls this once it has the digest of its files, before it parses them. If the set has
 * their module already, that replaces the load's, and the reader is done.
 */
static inline bool share_module(struct guest_load *load)
{
    struct module *known = jitsym__guest_set_find_module(load->set, &load->module->digest);
    if (known) {
        jitsym__module_release(load->module);
        load->module = known;
    }
    return known;
}

int jitsym__elf_module_read(struct guest_load *load);
int jitsym__text_read(struct guest_load *load);

#endif
