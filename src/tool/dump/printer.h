/* Prints named values as text, one record a line, or as JSON objects. */
#ifndef JITSYM_TOOL_DUMP_PRINTER_H
#define JITSYM_TOOL_DUMP_PRINTER_H

#include "tool/dump/dump_reader.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void use_json(void);

/* The name is NULL inside a list. Text ends a line when it leaves an object. */
void open_object(const char *name);
void close_object(void);
void open_list(const char *name);
void close_list(void);

void print_number(const char *name, uint64_t value);
void print_address(const char *name, uint64_t value); /* a string in JSON, to keep all 64 bits */
void print_text(const char *name, const char *text, size_t length);
void print_string(const char *name, const char *text);

/* summary.c: jitsym dump --summary */

/* Reads the rest of the dump, and returns how many blocks have bad lines. */
size_t print_summary(struct dump_reader *reader, bool json);

#endif
