#include "unwind/unwinders.h"

#include "util/host.h"

#include <dlfcn.h>
#include <stdbool.h>

static void add_unwinder_of(struct unwinders *unwinders, void *library)
{
    const struct unwinder found = {dlsym(library, "__register_frame"),
                                   dlsym(library, "__deregister_frame"),
                                   dlsym(library, "_Unwind_Find_FDE")};
    if (!found.register_frame || !found.deregister_frame || !found.find_fde)
        return;
    /* The caller may have named this one, without its look-up. */
    bool is_first = unwinders->count && unwinders->all->register_frame == found.register_frame;
    unwinders->all[is_first ? 0 : unwinders->count++] = found;
}

/* Never closed. A static program loads nothing, and its link would warn of a direct call. */
static void *open_library(const char *name, int flags)
{
    void *(*open_by_name)(const char *, int) = dlsym(RTLD_DEFAULT, "dlopen");
    return open_by_name ? open_by_name(name, RTLD_NOW | flags) : NULL;
}

const char *jitsym__unwinders_find(struct unwinders *unwinders, struct unwinder callers)
{
    const struct host *host = jitsym__host();
    if (!host || !host->kept[0])
        return "this host's unwinders cannot be given blocks";
    unwinders->count = 0;
    if (callers.register_frame)
        unwinders->all[unwinders->count++] = callers;
    void *libgcc = open_library("libgcc_s.so.1", 0);
    void *llvm = open_library("libunwind.so.1", RTLD_NOLOAD);
    add_unwinder_of(unwinders, RTLD_DEFAULT);
    if (libgcc)
        add_unwinder_of(unwinders, libgcc);
    if (llvm)
        add_unwinder_of(unwinders, llvm);
    dlerror(); /* our misses are not the caller's */
    /* It takes no expression for a floating-point register. */
    if (llvm && !host->pushed_by_call)
        return "on this host, LLVM's libunwind cannot be given blocks";
    return unwinders->count ? NULL : "the process has no unwinder, and libgcc_s.so.1 is missing";
}

void jitsym__unwinders_tell(struct unwinders *unwinders, void *fde, uint64_t covered_address)
{
    size_t kept = 0;
    for (size_t i = 0; i < unwinders->count; i++) {
        const struct unwinder unwinder = unwinders->all[i];
        void *bases[3]; /* struct dwarf_eh_bases */
        if (unwinder.find_fde &&
            unwinder.find_fde((void *)(uintptr_t)covered_address, bases) == fde)
            continue;
        unwinder.register_frame(fde);
        unwinders->all[kept++] = unwinder;
    }
    unwinders->count = kept;
}

void jitsym__unwinders_retract(const struct unwinders *unwinders, void *fde)
{
    for (size_t i = 0; i < unwinders->count; i++)
        unwinders->all[i].deregister_frame(fde);
}
