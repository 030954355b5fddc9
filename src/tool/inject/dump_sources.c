#include "tool/inject/dump_sources.h"

#include "tool/common/safe_files.h"
#include "tool/common/tool.h"
#include "util/hash.h"
#include "util/sorted.h"

struct source_version {
    uint64_t place; /* the address of its first part */
    VECTOR(struct cursor) parts;
    uint64_t size;
    char *path;
};

struct source_name {
    VECTOR(struct source_version) versions;
};

static struct source_name *find_name(const struct dump_sources *sources, const char *name)
{
    uint64_t found = jitsym__map_get(&sources->by_name, hash_text(EMPTY_HASH, name));
    return found ? &sources->names.items[found - 1] : NULL;
}

void add_source_part(struct dump_sources *sources, const struct source_part *part)
{
    uint64_t key = hash_text(EMPTY_HASH, part->name);
    if (!jitsym__map_get(&sources->by_name, key)) {
        append(&sources->names, (struct source_name){0});
        require_memory(jitsym__map_set(&sources->by_name, key, sources->names.count));
    }
    struct source_name *name = find_name(sources, part->name);
    if (!part->offset)
        append(&name->versions, (struct source_version){.place = (uintptr_t)part->text.at});
    struct source_version *latest = name->versions.count ? &vector_last(&name->versions) : NULL;
    if (latest && latest->size == part->offset) {
        append(&latest->parts, part->text);
        latest->size += bytes_left(&part->text);
    }
}

static char *write_version(const struct source_version *version, const char *name,
                           const char *folder)
{
    struct output_file output = begin_output(folder);
    uint64_t hash = hash_text(EMPTY_HASH, name);
    FOR_EACH (part, &version->parts) {
        hash = hash_bytes(hash, part->at, bytes_left(part));
        fwrite(part->at, 1, bytes_left(part), output.stream);
    }
    char *path = path_in_own_folder(folder, "jit-source", hash, name);
    commit_output(&output, path);
    return path;
}

const char *path_of_source(struct dump_sources *sources, const char *name,
                           const unsigned char *place)
{
    const struct source_name *found = sources->names.count ? find_name(sources, name) : NULL;
    struct source_version *version =
        found ? vector_last_at_or_below(&found->versions, (uintptr_t)place) : NULL;
    if (version && !version->path)
        version->path = write_version(version, name, sources->folder);
    return version ? version->path : name;
}
