/*
 * The readers of guests' files. Each fills the load's module, logs every error but -ENOMEM, and
 * holds no lock.
 */
#ifndef JITSYM_GUEST_FORMATS_FORMAT_H
#define JITSYM_GUEST_FORMATS_FORMAT_H

#include "guest/guest_options.h"
#include "guest/guest_set.h"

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
int jitsym__text_module_read(struct guest_load *load);

/* For a path that a user gave: picks one of the two by the file's first bytes. */
int jitsym__user_file_read(struct guest_load *load);

/* Cuts "@0xBIAS" off such a path, and returns whether it was there. */
bool jitsym__user_file_take_bias(char *path, uint64_t *bias);

/* Its module is NULL without memory. */
static inline struct guest_load begin_guest_load(const struct jitsym_guest *request,
                                                 const struct guest_options *options,
                                                 const struct guest_set *set)
{
    return (struct guest_load){request, options, set, jitsym__module_new(request->path),
                               .placement = {request->space, request->bias, {0, UINT64_MAX}}};
}

/* other_binaries.c: the executables of other systems, which the library does not read. */

/* If the file is one, logs how to make a list of its symbols, and returns true. */
bool jitsym__other_binaries_refuse(const struct guest_load *load);

#endif
