/* How a line of a block becomes a row of its record. */
#ifndef JITSYM_BLOCK_ROWS_H
#define JITSYM_BLOCK_ROWS_H

#include "block/block.h"

/* Lines without a file count as no line. */
static inline struct row row_of(uint32_t offset, uint32_t line, uint32_t file, bool statement)
{
    return file && line ? (struct row){offset, line, file, statement}
                        : (struct row){.offset = offset};
}

static inline bool rows_have_same_line(const struct row *a, const struct row *b)
{
    return a->line == b->line && a->file == b->file;
}

/*
 * Adds a row to those of a block, which have room for one more, and returns their new count. It
 * replaces a last row that would be left without code, and is dropped if it says nothing new.
 */
static inline size_t rows_add(struct row *rows, size_t count, struct row row,
                              uint32_t stretch_start)
{
    if (count && rows[count - 1].offset >= row.offset) {
        const struct row *empty = &rows[--count];
        row.statement |= rows_have_same_line(empty, &row) && empty->statement;
    }
    bool says_nothing = count && rows[count - 1].offset >= stretch_start
                            ? !row.statement && rows_have_same_line(&rows[count - 1], &row)
                            : !row.line;
    rows[count] = row;
    return count + !says_nothing;
}

#endif
