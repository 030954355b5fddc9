#include "guest/module.h"

struct module *jitsym__module_new(const char *path)
{
    path = path ? path : "(without a path)";
    size_t path_size = strlen(path) + 1;
    struct module *module = calloc(1, sizeof *module + path_size);
    if (module) {
        module->path = memcpy(module + 1, path, path_size);
        module->references = 1;
    }
    return module;
}

void jitsym__module_release(struct module *module)
{
    if (!module || --module->references)
        return;
    jitsym__symbols_free(&module->symbols);
    vector_free(&module->code);
    free(module->file);
    if (module->source)
        module->source->free(module->source);
    free(module);
}
