#include "guest/module.h"

#include "block/block.h"
#include "util/hash.h"
#include "util/text.h"

struct module *jitsym__module_new(const char *path)
{
    bool has_path = path;
    path = has_path ? path : "(without a path)";
    size_t path_size = strlen(path) + 1;
    struct module *module = calloc(1, sizeof *module + path_size);
    if (module) {
        module->path = memcpy(module + 1, path, path_size);
        module->name = has_path ? last_part_of(module->path) : "anonymous";
        module->has_path = has_path;
        module->references = 1;
    }
    return module;
}

void jitsym__module_identify(struct module *module, const void *build_id, size_t size)
{
    const struct digest *contents = module->is_list ? &module->digest : &module->file_digest;
    module->label_id = size ? hash_bytes(EMPTY_HASH, build_id, size) | MODULE_ID_IS_BUILD_ID
                            : hash_bytes(EMPTY_HASH, contents, sizeof *contents) << 1;
}

struct module *jitsym__module_part_at(struct module *module, uint64_t address, const char *function)
{
    struct module *found = module;
    size_t count = 0;
    FOR_EACH (overlay, &module->overlays) {
        if (!jitsym__ranges_find(&(*overlay)->code, address))
            continue;
        struct symbol *symbol = jitsym__symbols_find(&(*overlay)->symbols, address);
        const char *name = symbol ? jitsym__name_readable(&symbol->name) : NULL;
        if (name && strcmp(name, function) == 0)
            return *overlay;
        found = count++ ? module : *overlay;
    }
    return found;
}

static void free_module(struct module *module)
{
    jitsym__symbols_free(&module->symbols);
    vector_free(&module->code);
    vector_free(&module->data);
    vector_free(&module->overlays);
    vector_free(&module->overlaid);
    FOR_EACH (section, &module->contents)
        free(section->bytes);
    vector_free(&module->contents);
    vector_free(&module->unnamed_functions);
    free(module->file);
    if (module->source)
        module->source->free(module->source);
    free(module);
}

void jitsym__module_release(struct module *module)
{
    if (!module || --module->references)
        return;
    FOR_EACH (overlay, &module->overlays) {
        if (!--(*overlay)->references)
            free_module(*overlay);
    }
    free_module(module);
}
