/* The statements in a line of a linker script, of splat's list or of decomp-toolkit's. */
#ifndef JITSYM_GUEST_FORMATS_TEXT_SCRIPT_LINE_H
#define JITSYM_GUEST_FORMATS_TEXT_SCRIPT_LINE_H

#include <stdbool.h>
#include <stdint.h>

/* NAME = [SECTION:][BASE +] VALUE; */
struct script_statement {
    const char *name;    /* NULL for a command that defines nothing, such as ENTRY(main) */
    const char *section; /* decomp-toolkit's; may be NULL */
    const char *base;    /* another symbol's name; may be NULL */
    uint64_t value;
    bool is_provided; /* only a default, which any other definition overrides */
};

/* Whether the line begins as "NAME = NUMBER" does, perhaps in PROVIDE(). */
bool jitsym__script_line_is_assignment(const char *text);

/*
 * Blanks out the block comments, which may span lines, and cuts off a // comment. Returns the text
 * of that, which is empty if there is none.
 */
char *jitsym__script_line_cut_comments(char *text, bool *is_in_comment);

/* Reads a number as C does, but no octal one. Returns what follows it, or NULL. */
char *jitsym__script_line_take_number(const char *text, uint64_t *value);

/* Cuts the next statement out of the text, and moves on. Returns NULL, or what is wrong with it. */
const char *jitsym__script_line_take(char **text, struct script_statement *statement);

#endif
