#include "guest/formats/text/words.h"

static char *skip_field_padding(char *text, char separator)
{
    while (is_blank(*text) && *text != separator)
        text++;
    return text;
}

/*
 * Ghidra puts a backslash before a quote or a comma, but none before a backslash. Since no bare
 * comma is inside a field, a quote before one is the field's end. Spreadsheets double a quote.
 */
static bool is_escape(const char *text, bool is_quoted, char separator)
{
    if (text[0] == '\\' && text[1] == ',')
        return is_quoted || separator != ',';
    if (text[0] == '\\' && text[1] == '"')
        return is_quoted && text[2] && text[2] != separator;
    return is_quoted && text[0] == '"' && text[1] == '"';
}

char *jitsym__csv_take_field(char **text, char separator)
{
    char *field = skip_field_padding(*text, separator);
    bool is_quoted = *field == '"';
    char *in = field + is_quoted;
    char *out = field;
    for (; *in; in++) {
        if (is_escape(in, is_quoted, separator))
            in++;
        else if (*in == (is_quoted ? '"' : separator))
            break;
        *out++ = *in;
    }
    if (is_quoted && !*in)
        return NULL;
    in = skip_field_padding(in + is_quoted, separator);
    if (*in && *in != separator)
        return NULL;
    *text = *in ? in + 1 : NULL;
    jitsym__words_cut(field, out);
    return field + strspn(field, BLANKS);
}
