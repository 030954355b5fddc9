/* The fields in a line of CSV, as Ghidra writes it or as a spreadsheet saves it again. */
#ifndef JITSYM_GUEST_FORMATS_TEXT_CSV_H
#define JITSYM_GUEST_FORMATS_TEXT_CSV_H

/*
 * Cuts the next field out of the text, without its quotes, escapes and outer blanks, and moves on.
 * After the last field *text is NULL. Returns NULL if the field's quotes do not pair up.
 */
char *jitsym__csv_take_field(char **text, char separator);

#endif
