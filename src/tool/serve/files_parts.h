/* What the files behind files.h share. files.c calls the others. */
#ifndef JITSYM_TOOL_SERVE_FILES_PARTS_H
#define JITSYM_TOOL_SERVE_FILES_PARTS_H

#include "tool/serve/shown_files.h"

static inline struct range hull_of(const struct files *files, const struct ranges *code)
{
    if (!code->count)
        return (struct range){0};
    uint64_t start = model_address(files->model, code->items->start);
    return (struct range){start, start + (vector_last(code).end - code->items->start)};
}

static inline bool overlap(struct range a, struct range b)
{
    return a.start < b.end && b.start < a.end && a.start < a.end && b.start < b.end;
}

/* program.c */

/* NULL if the home has no ELF file that can be the program. */
const struct remote_guest *program_choose(const struct files *files);

/* Each takes that choice. The second sets `files->program`. */
struct elf_identity program_identify(const struct files *files, const struct remote_guest *program);
void program_show(struct files *files, const struct remote_guest *guest);

/* With an overlay, that alone. Without one, all of the file but its overlays. */
struct shown_file program_show_guest(const struct files *files, const struct remote_guest *guest,
                                     const struct remote_overlay *overlay);

/* turns.c */

bool turns_is_of(const struct files *files, const struct remote_context *context,
                 uint32_t module_id);

/* After the guests have changed. */
void turns_find_contested_keys(struct files *files);

/* names.c */

/* The lists, and the ELF files that cannot be had, which the home sees. */
void names_collect(const struct files *files, bool only_users, named_range_vector *names);
void names_free(named_range_vector *names);
uint64_t names_key(const named_range_vector *names);

/* Keeps `names_file` and `rules_file` current. Returns whether either has changed. */
bool names_update_file(struct files *files);
bool names_update_rules(struct files *files, const struct noted_cpu *cpu);

#endif
