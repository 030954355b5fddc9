#include "api/describe/describe.h"

#include <errno.h>

/* The file of the latest line. While it is that, we hold one use of it beside those of the rows. */
struct line_file {
    const char *given;
    struct file_name *name; /* NULL for a line without a file */
};

static inline int change_file(struct file_names *names, struct line_file *file, const char *given)
{
    if (file->name)
        file_names_release(names, file->name);
    *file = (struct line_file){given, NULL};
    if (given && names->latest && strcmp(given, names->latest->text) == 0) {
        file->name = names->latest;
        file->name->uses++;
        return 0;
    }
    size_t length = given ? strnlen(given, LIMIT_NAME_LENGTH + 1) : 0;
    if (!length || length > LIMIT_NAME_LENGTH)
        return length ? NOT_PLAIN : 0;
    file->name = jitsym__file_names_take(names, given, length + 1);
    return file->name ? 0 : -ENOMEM;
}

/* Each row is a statement, so only one without a line can say nothing new. */
static int write_rows(struct file_names *names, struct block *block,
                      const struct jitsym_block *given)
{
    struct row *const first = (struct row *)block_rows(block);
    struct row *row = first;
    struct line_file file = {0};
    const struct jitsym_line *line = given->lines;
    const struct jitsym_line *end = line ? line + given->line_count : NULL;
    int error = 0;
    for (uint32_t size = block->size; line < end; line++) {
        const struct jitsym_line own = *line;
        uint32_t next = line + 1 < end ? line[1].host_offset : size;
        if (own.host_offset > next)
            error = NOT_PLAIN;
        else if (own.file != file.given)
            error = change_file(names, &file, own.file);
        if (error)
            break;
        if (own.host_offset == next) /* it has no code */
            continue;
        if (own.line && file.name) {
            *row++ = (struct row){own.host_offset, own.line, file.name->number, true};
            file.name->uses++;
        } else if (row > first && row[-1].line) {
            *row++ = (struct row){.offset = own.host_offset};
        }
    }
    if (file.name)
        file_names_release(names, file.name);
    block->row_count = row - first;
    return error;
}

int jitsym__plain_block_store(struct store *store, const struct jitsym_block *given,
                              const struct block_outline *outline, struct block **record)
{
    const uint32_t name = 1; /* after the empty string */
    size_t name_size = strnlen(given->name, LARGEST_IN_ARENA) + 1;
    size_t steps_size = outline->head.step_count * sizeof *outline->steps;
    size_t size = sizeof(struct block) + sizeof(struct scope) +
                  given->line_count * sizeof(struct row) + steps_size + name + name_size;
    if (size > LARGEST_IN_ARENA || outline->head.entry_point >= outline->head.size)
        return NOT_PLAIN;
    struct block *block = store_allocate(store, size);
    if (!block)
        return -ENOMEM;
    *block = outline->head;
    block->flags |= BLOCK_STORED;
    block->scope_count = 1;
    *(struct scope *)block_scopes(block) = (struct scope){
        0, block->size, name, .flags = block->flags & BLOCK_CONTINUES ? SCOPE_CONTINUES : 0};
    int error = write_rows(&store->files, block, given);
    if (error) {
        jitsym__store_release(store, block);
        return error;
    }
    unsigned char *at = (unsigned char *)block_steps(block);
    if (steps_size)
        at = store_bytes(at, outline->steps, steps_size);
    block->strings = at - (unsigned char *)block;
    *at = '\0';
    stpcpy((char *)at + name, given->name);
    *record = block;
    return 0;
}
