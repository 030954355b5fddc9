/* What linkers' maps share. They name sections, but do not say which hold code. */
#ifndef JITSYM_GUEST_FORMATS_TEXT_SECTIONS_H
#define JITSYM_GUEST_FORMATS_TEXT_SECTIONS_H

#include "guest/formats/text/overlay_check.h"

/* By the first word. Firmware gives its code any name, so only the usual names of data are not. */
bool jitsym__sections_is_code(const char *name);

/* Whether a symbol is only a section's own name, or a mark of the assembler's. */
bool jitsym__sections_is_label(const char *name);

/* Follows the input sections of a map. All zero at first. */
struct map_sections {
    struct range current; /* empty unless it has code or data */
    bool is_in_code;
    struct overlay_parts code;
};

void jitsym__sections_enter(struct map_sections *sections, const char *name, uint64_t address,
                            uint64_t size);

/* Whether it is a function or a variable of the current section, and not the linker script's. */
bool jitsym__sections_has_symbol(const struct map_sections *sections, struct list_item item);

/* Passes over any other symbol. */
int jitsym__sections_add_symbol(const struct map_sections *sections, struct text_file *file,
                                const struct text_line *line, struct list_item item);

/* Takes the result so far, frees the sections, and finishes the list. Warns of overlays. */
int jitsym__sections_finish(struct map_sections *sections, struct text_file *file, int error);

#endif
