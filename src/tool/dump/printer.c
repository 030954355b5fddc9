#include "tool/dump/printer.h"

#include "tool/common/tool.h"

#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

static bool json;
static bool needs_separator;
static int list_depth;

void use_json(void)
{
    json = true;
    setlocale(LC_CTYPE, "C.UTF-8");
}

static void print_name(const char *name)
{
    if (json)
        printf("%s%s%s%s", needs_separator ? ", " : "", name ? "\"" : "", name ? name : "",
               name ? "\": " : "");
    else if (needs_separator)
        printf(" %s=", name);
    else
        printf("%s%s=", list_depth > 1 ? "    " : "", name);
    needs_separator = true;
}

static void open_group(const char *name, const char *bracket)
{
    if (json) {
        print_name(name);
        printf("%s%s", !name && list_depth == 1 ? "\n" : "", bracket);
    } else if (needs_separator) {
        putchar('\n');
    }
    needs_separator = false;
}

static void close_group(const char *bracket)
{
    if (json)
        fputs(bracket, stdout);
    else if (needs_separator)
        putchar('\n');
    needs_separator = json;
}

void open_object(const char *name)
{
    open_group(name, "{");
}

void close_object(void)
{
    close_group("}");
}

void open_list(const char *name)
{
    open_group(name, "[");
    list_depth++;
}

void close_list(void)
{
    list_depth--;
    close_group("]");
}

void print_number(const char *name, uint64_t value)
{
    print_name(name);
    printf("%" PRIu64, value);
}

void print_address(const char *name, uint64_t value)
{
    print_name(name);
    printf(json ? "\"0x%" PRIx64 "\"" : "0x%" PRIx64, value);
}

/* Bytes that are not UTF-8 become U+FFFD. */
static void print_json_string(const char *text, size_t length)
{
    putchar('"');
    for (size_t size; length; text += size, length -= size) {
        wchar_t character = 0;
        size = mbrtowc(&character, text, length, &(mbstate_t){0});
        bool valid = size && size <= length && character <= 0x10ffff;
        if (!valid || character < ' ' || (character >= 0x7f && character < 0xa0))
            printf("\\u%04x", valid ? (unsigned)character : 0xfffd);
        else
            printf("%s%.*s", *text == '"' || *text == '\\' ? "\\" : "", (int)size, text);
        size = valid ? size : 1;
    }
    putchar('"');
}

void print_text(const char *name, const char *text, size_t length)
{
    print_name(name);
    if (json) {
        print_json_string(text, length);
        return;
    }
    char *copy = format_text("%.*s", (int)length, text);
    fputs(printable(copy), stdout);
    free(copy);
}

void print_string(const char *name, const char *text)
{
    print_text(name, text, strlen(text));
}
