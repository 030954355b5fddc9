/*
 * One guest file, or one list of symbols, at link-time addresses. Every load of the same contents
 * shares it.
 */
#ifndef JITSYM_GUEST_MODULE_H
#define JITSYM_GUEST_MODULE_H

#include "guest/symbols.h"
#include "guest/unit.h"
#include "util/digest.h"
#include "util/log.h"
#include "util/ranges.h"

struct module;

/* What a module's symbols point into, and where its lines come from. */
struct module_source {
    /* May be NULL. Decodes a unit on first use; *out is NULL where there is none. Thread-safe. */
    int (*find_unit)(struct module_source *source, uint64_t address, const struct logger *log,
                     const struct unit **out);
    /* May be NULL. Fills in the module's `contents`, unless its file has changed or gone. */
    void (*read_code)(struct module *module);
    void (*free)(struct module_source *source);
};

struct data_symbol {
    uint64_t start, end;
    const char *name; /* the source's */
};

/* A section of code, as its file has it. */
struct code_bytes {
    uint64_t start, end;
    unsigned char *bytes; /* owned */
};

struct module {
    const char *path;     /* of its first load, for messages */
    const char *name;     /* of its file, without folders */
    const char *format;   /* as the user is told */
    struct digest digest; /* of its file and debug files; all zero if it is not to be shared */
    /* By which a debugger finds its ELF file again: an absolute path, or else a copy. Owned. */
    char *file;
    const char *image; /* the source's */
    size_t image_size;
    struct digest file_digest;
    uint64_t label_id; /* as in `struct module_label`; 0 for a list that came from no file */
    bool has_path;
    bool is_list; /* of symbols, which hides older guests but replaces none */
    /* 0: unknown. A list starts with what its load knows, and its reader may find out more. */
    uint16_t elf_machine;
    uint8_t address_bits; /* 32 or 64; 0: its file does not say */
    struct ranges code;
    struct symbols symbols;
    VECTOR(struct data_symbol) data; /* by address; only a debugger reads it */
    range_vector unnamed_functions;  /* that .eh_frame bounds and no symbol covers; sorted */
    struct module_source *source;
    _Atomic size_t references;
    _Atomic bool has_named_code;

    /* Its sections that share their addresses, each as a module, with one reference. */
    VECTOR(struct module *) overlays;
    struct ranges overlaid;             /* their code, which `code` has too */
    uint32_t section;                   /* of an overlay: its number in the file; otherwise 0 */
    const char *section_name;           /* the source's */
    VECTOR(struct code_bytes) contents; /* by address; only where it has to be recognised */

    /* While a set holds it. */
    uint32_t id; /* from 1 */
    size_t mapping_count;
    uint32_t told_outputs; /* the bits of the outputs that have heard of it */
    struct module *older, *newer;
};

/* With one reference. NULL without memory. */
struct module *jitsym__module_new(const char *path);

/* Gives it its label's id, from its build id unless that has a size of 0. */
void jitsym__module_identify(struct module *module, const void *build_id, size_t size);

/* Frees it with its last reference. Takes NULL too. */
void jitsym__module_release(struct module *module);

/*
 * For a reader without guest memory: the overlay whose function there has that name, or else the
 * only one with code there. Otherwise the module itself, which names nothing among its overlays.
 */
struct module *jitsym__module_part_at(struct module *module, uint64_t address,
                                      const char *function);

/* Returns 0 or -ENOMEM. *out is NULL where no unit covers the address. Needs a guest lock. */
static inline int module_find_unit(const struct module *module, uint64_t address,
                                   const struct logger *log, const struct unit **out)
{
    *out = NULL;
    struct module_source *source = module->source;
    return source->find_unit ? source->find_unit(source, address, log, out) : 0;
}

#endif
