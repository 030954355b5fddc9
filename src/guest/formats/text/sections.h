/* What linkers' maps share. They name sections, but do not say which hold code. */
#ifndef JITSYM_GUEST_FORMATS_TEXT_SECTIONS_H
#define JITSYM_GUEST_FORMATS_TEXT_SECTIONS_H

#include "guest/formats/text/text_file.h"

/* By the first word. Firmware gives its code any name, so only the usual names of data are not. */
bool jitsym__sections_is_code(const char *name);

/* Whether a symbol is only a section's own name, or a mark of the assembler's. */
bool jitsym__sections_is_label(const char *name);

/* Follows the input sections of a map. All zero at first. */
struct map_sections {
    struct range current; /* empty unless it has code */
    struct ranges code;
    uint64_t code_size;
};

void jitsym__sections_enter(struct map_sections *sections, const char *name, uint64_t address,
                            uint64_t size);

/* Passes over a symbol that is no function of the current section. */
int jitsym__sections_add_symbol(const struct map_sections *sections, struct text_file *file,
                                const struct text_line *line, uint64_t address, uint64_t size,
                                const char *name);

/* Takes the result so far, frees the sections, and finishes the list. Warns of overlays. */
int jitsym__sections_finish(struct map_sections *sections, struct text_file *file, int error);

#endif
